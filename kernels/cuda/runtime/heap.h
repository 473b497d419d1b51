#pragma once

#include <wick/core/device.h>

#include "kernels/cuda/runtime/free_list.h"

#include <vector>

namespace wick::gpu {

/// Segments of memory from the driver, and their free parts.
///
/// An expandable heap maps its segments one after the other in a range of addresses. So all that is freed can merge,
/// and a request that is larger than any before it needs only the difference. Otherwise each segment is an allocation
/// of its own, and one that has become too small for a growing tensor can only serve smaller ones.
class Heap {
 public:
  /// `place` is a GPU, or the CPU for pinned memory.
  Heap(Device place, bool is_expandable);

  FreeList& free_list() { return free_; }
  /// The size of all its segments.
  size_t reserved() const { return reserved_; }

  /// Adds segments, and returns a free extent of `size` bytes, unless the driver has no room. A heap that cannot
  /// expand adds one of `segment_size`.
  std::optional<Extent> grow(size_t size, size_t segment_size);
  /// The segments that are wholly free.
  std::vector<Extent> unused_segments() const;
  /// Returns those to the driver. No queued work may use them, and the caller needs a `WaitLock`.
  void shrink();
  /// Lets another GPU, which must be able to, reach the memory directly.
  void open_to(DeviceIndex peer);

 private:
  char* allocate_segment(size_t size);
  bool make_room_for(size_t size);
  Extent free_tail() const;
  bool map_segments(size_t nbytes);
  void add_segment(Extent segment);
  void free_empty_ranges();
  bool is_mapped(const Extent& segment) const;

  Device place_;
  /// It is 0 unless the heap is expandable.
  size_t page_size_ = 0;
  size_t device_bytes_ = 0;
  /// The GPUs that may use the mapped segments.
  std::vector<DeviceIndex> users_;
  /// The reserved addresses. New segments go into the last range.
  std::vector<Extent> ranges_;
  std::map<char*, Extent> segments_;
  FreeList free_;
  size_t reserved_ = 0;
};

}  // namespace wick::gpu
