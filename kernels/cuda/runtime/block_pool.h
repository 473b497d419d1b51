#pragma once

#include "kernels/cuda/runtime/streams.h"

#include <list>
#include <map>
#include <mutex>
#include <vector>

namespace wick::gpu {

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

  void empty_cache();
  cuda::MemoryStats stats() const;
  void reset_peaks();

 private:
  struct Block {
    char* data;
    size_t size;
    StreamId owner;
    std::vector<StreamId> other_users;
  };

  struct WaitingBlock {
    Block block;
    std::list<Event> events;
  };

  StreamId current_owner() const;
  char* take_cached(StreamId owner, size_t& size);
  char* take_from_driver(size_t size);
  char* try_driver(size_t size) const;
  void retire(Block block);
  void collect_finished();
  void free_cached();
  [[noreturn]] void reject_size(size_t size) const;

  Device place_;
  mutable std::mutex mutex_;
  /// By address, the highest first, so that `lower_bound` finds the block around one.
  std::map<const void*, Block, std::greater<>> in_use_;
  std::list<WaitingBlock> waiting_;
  /// By owner and size.
  std::multimap<std::pair<StreamId, size_t>, char*> cached_;
  cuda::MemoryStats stats_;
};

BlockPool& device_pool(DeviceIndex device);
BlockPool& pinned_pool();

}  // namespace wick::gpu
