#include "kernels/cuda/runtime/block_pool.h"

#include "kernels/cuda/runtime/capture_lock.h"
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
/// The driver's own granularity.
constexpr size_t kBlockStep = 512;
constexpr size_t kLargestSmallBlock = size_t{1} << 20;
/// The GPU's page.
constexpr size_t kSmallSegment = size_t{2} << 20;

bool is_switched_on(const char* variable) {
  const char* setting = std::getenv(variable);
  return setting == nullptr || std::string_view(setting) != "0";
}

/// WICK_CUDA_CACHE=0 gives each tensor an allocation of its exact size, so that memory checkers see its bounds.
bool is_caching() {
  static const bool caching = is_switched_on("WICK_CUDA_CACHE");
  return caching;
}

/// A size that would overflow stays as it is, and is refused later.
size_t rounded_up(size_t nbytes, size_t step) { return std::max(nbytes, (nbytes + step - 1) / step * step); }

/// The segment to allocate for a block. Sizes rise in steps of at most an eighth, so that a similar block fits later.
size_t segment_size(size_t block_size) {
  constexpr size_t kLargestStep = size_t{32} << 20;
  if (block_size <= kLargestSmallBlock) return kSmallSegment;
  return rounded_up(block_size, std::min(std::bit_floor(block_size) / 8, kLargestStep));
}

std::string in_mebibytes(size_t bytes) { return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20)); }

template <class Blocks>
auto* block_around(Blocks& blocks, const void* address) {
  const auto found = blocks.lower_bound(address);
  const bool is_inside = found != blocks.end() && std::less<>()(address, found->second.extent.end());
  return is_inside ? &found->second : nullptr;
}

}  // namespace

void* BlockPool::allocate(size_t nbytes) {
  const size_t size = is_caching() ? rounded_up(nbytes, kBlockStep) : nbytes;
  {
    const std::scoped_lock lock(mutex_);
    collect_finished();
    if (void* data = try_to_allocate(size)) return data;
  }
  const WaitLock turn(place_);
  const std::scoped_lock lock(mutex_);
  ++stats_.retries;
  free_cached();
  void* const data = try_to_allocate(size);
  if (data == nullptr) reject_size(size);
  return data;
}

void BlockPool::release(void* data) noexcept {
  try {
    const std::scoped_lock lock(mutex_);
    const auto found = in_use_.find(data);
    Block& block = found->second;
    GraphMemory* const graph = capturing_memory();
    // The graph may use the block at each launch, and no event can be recorded for it now.
    if (graph != nullptr && (block.heap != nullptr || block.owner != graph->stream_ || !block.other_users.empty())) {
      graph->kept_.emplace_back(this, data);
      return;
    }
    if (block.heap != nullptr) stats_.allocated -= block.extent.size;
    retire(std::move(in_use_.extract(found).mapped()));
    if (is_caching()) return;
    if (const WaitLock turn(place_, std::try_to_lock); turn) free_cached();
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
  if (GraphMemory* const graph = capturing_memory()) graph->foreign_.insert(address);
  if (std::ranges::count(block->other_users, stream) == 0) block->other_users.push_back(stream);
}

void BlockPool::open_to(DeviceIndex peer) {
  const std::scoped_lock lock(mutex_);
  if (peers_.contains(peer)) return;
  int is_possible = 0;
  require_success(cudaDeviceCanAccessPeer(&is_possible, peer, place_.index()), "describe the GPU");
  peers_[peer] = is_possible != 0;
  for (const auto& arena : arenas_) {
    if (arena && is_possible != 0) arena->large.open_to(peer);
  }
}

void BlockPool::empty_cache() {
  const WaitLock turn(place_);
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

BlockPool::Arena& BlockPool::arena_of(StreamId owner) {
  std::unique_ptr<Arena>& arena = arenas_[owner.number];
  if (arena) return *arena;
  const bool expands = !place_.is_cpu() && is_caching() && is_switched_on("WICK_CUDA_EXPANDABLE_SEGMENTS");
  arena = std::make_unique<Arena>(Arena{{place_, false}, {place_, expands}, {}});
  for (const auto& [peer, can_reach] : peers_) {
    if (can_reach) arena->large.open_to(peer);
  }
  return *arena;
}

/// Null if the driver has no room.
void* BlockPool::try_to_allocate(size_t size) {
  const StreamId owner = place_.is_cpu() ? kHost : current_stream(place_.index());
  Arena& arena = arena_of(owner);
  Heap& heap = size <= kLargestSmallBlock ? arena.small : arena.large;
  GraphMemory* const graph = capturing_memory();
  const bool is_for_graph = graph != nullptr && graph->stream_ == owner && is_caching();
  std::optional<Extent> extent;
  if (is_for_graph) {
    const size_t borrowed = arena.graphs.borrowed();
    extent = arena.graphs.take(size, heap.free_list(), graph->claims_);
    if (!extent && grow(heap, size)) extent = arena.graphs.take(size, heap.free_list(), graph->claims_);
    count_allocated(arena.graphs.borrowed() - borrowed);
  } else {
    if (is_caching()) extent = heap.free_list().take(size);
    if (!extent) {
      extent = grow(heap, size);
      if (extent) heap.free_list().take_exactly(*extent);
    }
    if (extent) count_allocated(size);
  }
  if (!extent) return nullptr;
  in_use_.emplace(extent->data, Block{*extent, owner, is_for_graph ? nullptr : &heap, {}});
  return extent->data;
}

/// A free extent of `size` bytes that is at least partly new.
std::optional<Extent> BlockPool::grow(Heap& heap, size_t size) {
  const size_t reserved = heap.reserved();
  std::optional<Extent> extent = heap.grow(size, is_caching() ? segment_size(size) : size);
  if (!extent) return std::nullopt;
  ++stats_.driver_allocations;
  stats_.reserved += heap.reserved() - reserved;
  stats_.max_reserved = std::max(stats_.max_reserved, stats_.reserved);
  return extent;
}

void BlockPool::count_allocated(size_t nbytes) {
  stats_.allocated += nbytes;
  stats_.max_allocated = std::max(stats_.max_allocated, stats_.allocated);
}

void BlockPool::retire(Block block) {
  if (block.other_users.empty()) {
    if (block.heap == nullptr) return arena_of(block.owner).graphs.give(block.extent);
    return block.heap->free_list().give(block.extent);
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

void BlockPool::repay(Arena& arena, const GraphPool::Claims& claims) {
  const size_t borrowed = arena.graphs.borrowed();
  arena.graphs.repay(claims);
  stats_.allocated -= borrowed - arena.graphs.borrowed();
}

/// The caller has a `WaitLock`.
void BlockPool::free_cached() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    for (const Event& event : waiting_.front().events) event.wait();
    retire(std::move(waiting_.front().block));
  }
  bool is_idle = place_.is_cpu();
  for (const auto& arena : arenas_) {
    if (!arena) continue;
    repay(*arena, {});
    for (Heap* heap : {&arena->small, &arena->large}) {
      if (heap->unused_segments().empty()) continue;
      // The driver does not promise to wait for the work of a block's own stream.
      if (!std::exchange(is_idle, true)) {
        const DeviceScope scope(place_.index());
        require_success(cudaDeviceSynchronize(), "finish the GPU's work");
      }
      const size_t reserved = heap->reserved();
      heap->shrink();
      stats_.reserved -= reserved - heap->reserved();
    }
  }
}

void BlockPool::reject_size(size_t size) const {
  require_as(Error::Kind::OutOfMemory, !place_.is_cpu(),
             "out of memory: cannot pin {} more, with {} pinned already; pin fewer or smaller tensors",
             in_mebibytes(size), in_mebibytes(stats_.allocated));
  const DeviceScope scope(place_.index());
  size_t free = 0;
  size_t total = 0;
  require_success(cudaMemGetInfo(&free, &total), "measure the free memory");
  reject_as(
      Error::Kind::OutOfMemory,
      "out of memory on {}: cannot allocate {} with {} of {} free, while Wick's tensors hold {} and the gaps between "
      "them {}; use a smaller batch, or release tensors",
      place_, in_mebibytes(size), in_mebibytes(free), in_mebibytes(total), in_mebibytes(stats_.allocated),
      in_mebibytes(stats_.reserved - stats_.allocated));
}

GraphMemory::~GraphMemory() {
  for (const auto& [pool, data] : kept_) pool->release(data);
  if (claims_.empty()) return;
  BlockPool& pool = device_pool(stream_.device);
  const std::scoped_lock lock(pool.mutex_);
  pool.repay(*pool.arenas_[stream_.number], claims_);
}

void GraphMemory::note_launch() const {
  // The block at an address may be another than at the capture.
  for (const void* address : foreign_) device_pool(stream_.device).note_use(address, stream_);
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
