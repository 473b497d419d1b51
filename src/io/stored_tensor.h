#pragma once

#include "src/io/byte_range.h"
#include "src/io/elements.h"

#include <map>

namespace wick::io {

/// A tensor that is still in its file: a view of a storage of `count` elements, which start at `start` in the range.
/// Tensors with the same range and element type share that storage.
struct StoredTensor {
  ByteRangePtr range;
  uint64_t start;
  const ElementType* type;
  std::endian order;
  int64_t count;
  TensorSpec spec;
  bool requires_grad = false;
  /// The GPU that it was saved from, if any.
  optional<DeviceIndex> gpu{};

  /// Whether each element of the storage is one of the tensor's.
  bool fills_storage() const { return spec.offset == 0 && spec.numel() == count && spec.is_dense(); }

  using StorageKey = std::pair<const ByteRange*, const ElementType*>;
  StorageKey storage_key() const { return {range.get(), type}; }

  /// The new memory that `read_storage` takes.
  uint64_t memory_needed() const;
  /// The storage as a vector: in the source's mapping if it can be used there, and otherwise in new memory.
  Tensor read_storage() const;
  /// The tensor as a view of the storage that `read_storage` returned. It does not require grad.
  Tensor view_in(const Tensor& storage) const;
  /// For a contiguous tensor that fills its storage: copies it to a contiguous `target` of any dtype and device, a
  /// piece at a time.
  void stream_to(const Tensor& target) const;
};
using StoredTensorPtr = std::shared_ptr<const StoredTensor>;

using Storages = std::map<StoredTensor::StorageKey, Tensor>;
/// `read_storage` for all of these tensors, on all threads.
Storages read_storages(ArrayRef<const StoredTensor*> tensors);

/// Throws unless a tensor lies inside a storage of `available` elements.
void require_inside(const TensorSpec& spec, int64_t available);

/// A contiguous tensor with a storage of its own. Throws if the range is too short.
StoredTensor dense_tensor(ByteRangePtr range, uint64_t start, const ElementType& type, std::endian order,
                          IntArrayRef sizes);

}  // namespace wick::io
