#include "kernels/cuda/runtime/heap.h"

#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/status.h"
#include "kernels/cuda/runtime/virtual_memory.h"

#include <algorithm>
#include <utility>

namespace wick::gpu {
namespace {

/// A segment is returned whole or not at all, so this bounds what one small tensor can hold back.
constexpr size_t kLargestMapping = size_t{32} << 20;
/// A heap grows by at least this part of itself, so that slowly growing tensors seldom call the driver.
constexpr size_t kGrowthDivisor = 32;
/// A range has this many times the device's size, since the gaps that `shrink` leaves are not mapped again.
constexpr size_t kDevicesInARange = 2;

size_t whole_pages(size_t nbytes, size_t page) { return (nbytes + page - 1) / page * page; }

/// Pinned memory needs no particular device, and uses whichever context the thread has.
std::optional<DeviceScope> scope_of(Device place) {
  if (place.is_cpu()) return std::nullopt;
  return std::optional<DeviceScope>(std::in_place, place.index());
}

}  // namespace

Heap::Heap(Device place, bool is_expandable) : place_(place), users_{place.index()} {
  if (!is_expandable) return;
  const DeviceScope scope(place.index());
  size_t free = 0;
  require_success(cudaMemGetInfo(&free, &device_bytes_), "measure the free memory");
  page_size_ = page_size(place.index());
}

std::optional<Extent> Heap::grow(size_t size, size_t segment_size) {
  const auto scope = scope_of(place_);
  if (page_size_ == 0 || size > device_bytes_ || !make_room_for(size)) {
    char* const data = allocate_segment(segment_size);
    return data == nullptr ? std::nullopt : std::optional(Extent{data, size, data});
  }
  const Extent tail = free_tail();
  const size_t missing = whole_pages(size - std::min(size, tail.size), page_size_);
  const size_t ample =
      std::min<size_t>(reserved_ / kGrowthDivisor / page_size_ * page_size_, ranges_.back().end() - tail.end());
  const bool has_grown = (ample > missing && map_segments(ample)) || map_segments(missing);
  if (!has_grown) return std::nullopt;
  return Extent{tail.data, size, tail.region};
}

char* Heap::allocate_segment(size_t size) {
  void* address = nullptr;
  const cudaError_t status =
      place_.is_cpu() ? cudaHostAlloc(&address, size, cudaHostAllocPortable) : cudaMalloc(&address, size);
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    return nullptr;
  }
  require_success(status, "allocate memory");
  auto* const data = static_cast<char*>(address);
  add_segment({data, size, data});
  return data;
}

/// Starts a new range unless the last has addresses for `size` bytes. False if there are none to be had.
bool Heap::make_room_for(size_t size) {
  if (!ranges_.empty() && std::cmp_less_equal(size, ranges_.back().end() - free_tail().data)) return true;
  const size_t nbytes = whole_pages(kDevicesInARange * device_bytes_, page_size_);
  char* const start = reserve_addresses(nbytes);
  if (start != nullptr) ranges_.push_back({start, nbytes, start});
  return start != nullptr;
}

/// The free bytes, perhaps none, with which the mapped part of the last range ends.
Extent Heap::free_tail() const {
  const Extent& range = ranges_.back();
  const auto beyond = segments_.lower_bound(range.end());
  const bool is_empty = beyond == segments_.lower_bound(range.data);
  char* const end = is_empty ? range.data : std::prev(beyond)->second.end();
  const size_t size = free_.size_before(end, range.region);
  return {end - size, size, range.region};
}

bool Heap::map_segments(size_t nbytes) {
  const size_t largest = whole_pages(kLargestMapping, page_size_);
  std::vector<size_t> sizes(nbytes / largest, largest);
  if (nbytes % largest != 0) sizes.push_back(nbytes % largest);
  char* start = free_tail().end();
  if (!map_memory(place_.index(), start, sizes, users_)) return false;
  for (const size_t size : sizes) add_segment({std::exchange(start, start + size), size, ranges_.back().region});
  return true;
}

void Heap::add_segment(Extent segment) {
  segments_.emplace(segment.data, segment);
  free_.give(segment);
  reserved_ += segment.size;
}

std::vector<Extent> Heap::unused_segments() const {
  std::vector<Extent> unused;
  for (const Extent& free : free_.extents()) {
    for (auto each = segments_.lower_bound(free.data); each != segments_.end() && each->second.end() <= free.end();
         ++each)
      unused.push_back(each->second);
  }
  return unused;
}

void Heap::shrink() {
  const auto scope = scope_of(place_);
  for (const Extent& segment : unused_segments()) {
    free_.take_exactly(segment);
    segments_.erase(segment.data);
    reserved_ -= segment.size;
    if (is_mapped(segment)) {
      unmap_memory(segment.data, segment.size);
    } else {
      require_success(place_.is_cpu() ? cudaFreeHost(segment.data) : cudaFree(segment.data), "free memory");
    }
  }
  free_empty_ranges();
}

void Heap::free_empty_ranges() {
  std::erase_if(ranges_, [this](const Extent& range) {
    const bool is_empty = segments_.lower_bound(range.data) == segments_.lower_bound(range.end());
    if (is_empty) free_addresses(range.data, range.size);
    return is_empty;
  });
}

bool Heap::is_mapped(const Extent& segment) const {
  return std::ranges::count(ranges_, segment.region, &Extent::region) > 0;
}

void Heap::open_to(DeviceIndex peer) {
  const auto scope = scope_of(place_);
  users_.push_back(peer);
  // `enable_peer_access` covers the others.
  for (const auto& [start, segment] : segments_) {
    if (is_mapped(segment)) grant_access(peer, start, segment.size);
  }
}

}  // namespace wick::gpu
