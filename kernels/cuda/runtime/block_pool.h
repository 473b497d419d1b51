#pragma once

#include "kernels/cuda/runtime/graph_pool.h"
#include "kernels/cuda/runtime/heap.h"
#include "kernels/cuda/runtime/streams.h"

#include <list>
#include <map>
#include <mutex>
#include <vector>

namespace wick::gpu {

class GraphMemory;

/// The caching allocator for one GPU's memory, or for pinned host memory. Allocating from the driver is slow, and
/// freeing to it synchronises the device.
///
/// A freed block may still be in use by queued work. The stream that allocated it can reuse it at once, since a stream
/// runs in order. If other streams used it too, it is not reused until an event on each of them has completed. Pinned
/// blocks belong to the host, so every stream that used one counts as another stream.
class BlockPool {
 public:
  /// `place` is a GPU, or the CPU for pinned memory.
  explicit BlockPool(Device place) : place_(place) {}

  void* allocate(size_t nbytes);
  void release(void* data) noexcept;

  /// Whether `address` lies in a block that is in use.
  bool contains(const void* address) const;
  /// Notes that `stream` has work on the block around `address`, if there is one.
  void note_use(const void* address, StreamId stream);
  /// Lets another GPU reach this one's memory directly, if the hardware can.
  void open_to(DeviceIndex peer);

  /// It waits for another thread's capture to end: see Note [Captures and waits].
  void empty_cache();
  cuda::MemoryStats stats() const;
  void reset_peaks();

 private:
  friend GraphMemory;

  /// One stream's memory. Small blocks lie apart, since one that lasts would keep large ones from merging.
  struct Arena {
    Heap small;
    Heap large;
    GraphPool graphs;
  };

  struct Block {
    Extent extent;
    StreamId owner;
    /// The heap that it returns to, or null for the arena's graph pool.
    Heap* heap;
    std::vector<StreamId> other_users;
  };

  struct WaitingBlock {
    Block block;
    std::list<Event> events;
  };

  Arena& arena_of(StreamId owner);
  void* try_to_allocate(size_t size);
  std::optional<Extent> grow(Heap& heap, size_t size);
  void count_allocated(size_t nbytes);
  void retire(Block block);
  void collect_finished();
  void repay(Arena& arena, const GraphPool::Claims& claims);
  void free_cached();
  [[noreturn]] void reject_size(size_t size) const;

  Device place_;
  mutable std::mutex mutex_;
  /// By the number of the stream.
  std::array<std::unique_ptr<Arena>, kStreamsPerDevice> arenas_;
  /// By address, the highest first, so that `lower_bound` finds the block around one.
  std::map<const void*, Block, std::greater<>> in_use_;
  std::list<WaitingBlock> waiting_;
  /// Whether each GPU that `open_to` was called for can reach this one.
  std::map<DeviceIndex, bool> peers_;
  cuda::MemoryStats stats_;
};

/// What a graph needs of the allocator. No tensor gets its memory for as long as it exists.
class GraphMemory {
 public:
  explicit GraphMemory(StreamId stream) : stream_(stream) {}
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  /// Call it for each launch, which must be on the graph's own stream.
  void note_launch() const;

 private:
  friend BlockPool;

  StreamId stream_;
  GraphPool::Claims claims_;
  /// The blocks that were freed during the capture, and that are not the graph pool's.
  std::vector<std::pair<BlockPool*, void*>> kept_;
  /// The addresses that it uses in the blocks of other streams.
  std::set<const void*> foreign_;
};

BlockPool& device_pool(DeviceIndex device);
BlockPool& pinned_pool();

}  // namespace wick::gpu
