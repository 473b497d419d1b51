#pragma once

#include <wick/core/dims.h>
#include <wick/core/tensor_options.h>

namespace wick {

/// A tensor's metadata: everything but its data and its device. Strides and the offset count elements, and are never
/// negative.
struct WICK_API TensorSpec {
  Dims sizes;
  Dims strides;
  ScalarType dtype = ScalarType::Undefined;
  int64_t offset = 0;

  /// A tensor with no gaps, laid out as `format` says. Throws if a size is negative or the count overflows.
  static TensorSpec dense(IntArrayRef sizes, ScalarType dtype, MemoryFormat format = MemoryFormat::Contiguous);

  /// A tensor with no gaps whose dimensions lie in memory in the same order as this one's.
  TensorSpec dense_like(ScalarType new_dtype) const;

  int64_t dim() const { return static_cast<int64_t>(sizes.size()); }
  int64_t numel() const;
  /// The number of storage elements from the first element to the last, both included.
  int64_t extent() const;

  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  /// Whether the elements fill a block of memory exactly once, in any order of dimensions.
  bool is_dense() const;
  /// Whether two elements may share an address. It may be true for some layouts in which none do.
  bool may_overlap_itself() const;
  /// Whether the sizes are equal, and so are the strides of all dimensions with more than one element.
  bool same_layout(const TensorSpec& other) const;
  /// `ChannelsLast` or `ChannelsLast3d` if the strides are in that order, and otherwise `Contiguous`.
  MemoryFormat suggest_memory_format() const;
};

}  // namespace wick
