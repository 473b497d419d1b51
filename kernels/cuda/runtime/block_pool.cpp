#include "kernels/cuda/runtime/block_pool.h"

#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/recording.h"
#include "kernels/cuda/runtime/status.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <deque>
#include <optional>
#include <utility>

namespace wick::gpu {
namespace {

constexpr StreamId kHost{-1, 0};

/// WICK_CUDA_CACHE=0 gives each tensor an allocation of its exact size, so that memory checkers see its bounds.
bool is_caching() {
  static const bool caching = [] {
    const char* setting = std::getenv("WICK_CUDA_CACHE");
    return setting == nullptr || std::string_view(setting) != "0";
  }();
  return caching;
}

/// Sizes rise in steps of at most an eighth, so that tensors of similar sizes share blocks.
size_t size_class(size_t nbytes) {
  // The driver's own granularity, and the most that a large block may waste.
  constexpr size_t kSmallestStep = 512;
  constexpr size_t kLargestStep = size_t{32} << 20;
  const size_t step = std::clamp(std::bit_floor(nbytes) / 8, kSmallestStep, kLargestStep);
  return std::max(nbytes, (nbytes + step - 1) / step * step);
}

/// Pinned memory needs no particular device, and uses whichever context the thread has.
std::optional<DeviceScope> scope_of(Device place) {
  if (place.is_cpu()) return std::nullopt;
  return std::optional<DeviceScope>(std::in_place, place.index());
}

std::string in_mebibytes(size_t bytes) { return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20)); }

template <class Blocks>
auto* block_around(Blocks& blocks, const void* address) {
  const auto found = blocks.lower_bound(address);
  const bool is_inside = found != blocks.end() && std::less<>()(address, found->second.data + found->second.size);
  return is_inside ? &found->second : nullptr;
}

}  // namespace

void* BlockPool::allocate(size_t nbytes) {
  const StreamId owner = current_owner();
  size_t size = is_caching() ? size_class(nbytes) : nbytes;
  const std::scoped_lock lock(mutex_);
  collect_finished();
  char* data = take_cached(owner, size);
  if (data == nullptr) data = take_from_driver(size);
  in_use_.emplace(data, Block{data, size, owner, {}});
  stats_.allocated += size;
  stats_.max_allocated = std::max(stats_.max_allocated, stats_.allocated);
  return data;
}

void BlockPool::release(void* data) noexcept {
  try {
    if (keep_for_recording(data, place_.index())) return;
    const std::scoped_lock lock(mutex_);
    Block block = std::move(in_use_.extract(data).mapped());
    stats_.allocated -= block.size;
    retire(std::move(block));
    if (!is_caching()) free_cached();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the context is gone, and its memory with it
  }
}

bool BlockPool::contains(const void* address) const {
  const std::scoped_lock lock(mutex_);
  return block_around(in_use_, address) != nullptr;
}

void BlockPool::note_use(const void* address, StreamId stream) {
  const std::scoped_lock lock(mutex_);
  Block* block = block_around(in_use_, address);
  if (block == nullptr || block->owner == stream) return;
  if (std::ranges::count(block->other_users, stream) == 0) block->other_users.push_back(stream);
}

void BlockPool::empty_cache() {
  const std::scoped_lock lock(mutex_);
  free_cached();
}

cuda::MemoryStats BlockPool::stats() const {
  const std::scoped_lock lock(mutex_);
  return stats_;
}

void BlockPool::reset_peaks() {
  const std::scoped_lock lock(mutex_);
  stats_.max_allocated = stats_.allocated;
  stats_.max_reserved = stats_.reserved;
}

StreamId BlockPool::current_owner() const { return place_.is_cpu() ? kHost : current_stream(place_.index()); }

/// The smallest block of at least `size` that wastes no more than a third of itself, or null. Updates `size`.
char* BlockPool::take_cached(StreamId owner, size_t& size) {
  const auto found = cached_.lower_bound({owner, size});
  if (found == cached_.end() || found->first.first != owner || found->first.second - size > size / 2) return nullptr;
  size = found->first.second;
  return cached_.extract(found).mapped();
}

char* BlockPool::take_from_driver(size_t size) {
  char* data = try_driver(size);
  if (data == nullptr) {
    ++stats_.retries;
    free_cached();
    data = try_driver(size);
  }
  if (data == nullptr) reject_size(size);
  ++stats_.driver_allocations;
  stats_.reserved += size;
  stats_.max_reserved = std::max(stats_.max_reserved, stats_.reserved);
  return data;
}

char* BlockPool::try_driver(size_t size) const {
  const auto scope = scope_of(place_);
  void* data = nullptr;
  const cudaError_t status =
      place_.is_cpu() ? cudaHostAlloc(&data, size, cudaHostAllocPortable) : cudaMalloc(&data, size);
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    return nullptr;
  }
  require_success(status, "allocate memory");
  return static_cast<char*>(data);
}

void BlockPool::retire(Block block) {
  if (block.other_users.empty()) {
    cached_.emplace(std::pair(block.owner, block.size), block.data);
    return;
  }
  std::list<Event> events;
  for (const StreamId user : std::exchange(block.other_users, {})) events.emplace_back(user);
  waiting_.push_back({std::move(block), std::move(events)});
}

void BlockPool::collect_finished() {
  // Blocks become free roughly in order, and each query is a call into the driver. So the search ends at the first busy
  // block, which moves to the back so that it does not hold up the blocks of other streams.
  while (!waiting_.empty()) {
    if (!std::ranges::all_of(waiting_.front().events, &Event::is_done)) {
      return waiting_.splice(waiting_.end(), waiting_, waiting_.begin());
    }
    retire(std::move(waiting_.front().block));
    waiting_.pop_front();
  }
}

void BlockPool::free_cached() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    for (const Event& event : waiting_.front().events) event.wait();
    retire(std::move(waiting_.front().block));
  }
  if (cached_.empty()) return;
  const auto scope = scope_of(place_);
  // cudaFree does not promise to wait for the work of a block's own stream.
  if (!place_.is_cpu()) require_success(cudaDeviceSynchronize(), "finish the GPU's work");
  while (!cached_.empty()) {
    const auto block = cached_.extract(cached_.begin());
    stats_.reserved -= block.key().second;
    require_success(place_.is_cpu() ? cudaFreeHost(block.mapped()) : cudaFree(block.mapped()), "free memory");
  }
}

void BlockPool::reject_size(size_t size) const {
  require(!place_.is_cpu(), "out of memory: cannot pin {} more, with {} pinned already; pin fewer or smaller tensors",
          in_mebibytes(size), in_mebibytes(stats_.allocated));
  const DeviceScope scope(place_.index());
  size_t free = 0;
  size_t total = 0;
  require_success(cudaMemGetInfo(&free, &total), "measure the free memory");
  reject(
      "out of memory on {}: cannot allocate {} with {} of {} free, while Wick's tensors hold {} and its cache is "
      "empty; use a smaller batch, or release tensors",
      place_, in_mebibytes(size), in_mebibytes(free), in_mebibytes(total), in_mebibytes(stats_.allocated));
}

// The pools are never destroyed: tensors in static variables may outlive them, and the driver may be gone by then.

BlockPool& device_pool(DeviceIndex device) {
  static auto* const pools = [] {
    auto* all = new std::deque<BlockPool>;
    for (int index = 0; index < device_count(); ++index)
      all->emplace_back(Device(kCUDA, static_cast<DeviceIndex>(index)));
    return all;
  }();
  return (*pools)[device];
}

BlockPool& pinned_pool() {
  static auto* const pool = new BlockPool(kCPU);
  return *pool;
}

}  // namespace wick::gpu
