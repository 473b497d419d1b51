#pragma once

#include <wick/core/tensor_spec.h>

#include "src/core/arithmetic.h"

namespace wick {

/// The dimensions of `sizes` from the innermost in memory to the outermost, judged by the operands' strides.
/// For each pair of dimensions, the first operand whose strides differ decides. A stride of 0 is ignored.
Dims dims_by_stride(IntArrayRef sizes, ArrayRef<Dims> operand_strides);

/// In a dense tensor where `dim` has `stride`, the stride of the next outer dimension.
inline int64_t stride_beyond(int64_t stride, IntArrayRef sizes, size_t dim) {
  require(sizes[dim] >= 0, "sizes {} include a negative one; use 0 or more", sizes);
  return checked_mul(stride, sizes[dim] > 0 ? sizes[dim] : 1);
}

/// A tensor with no gaps whose dimensions lie in memory in `order`, innermost first.
TensorSpec dense_in_order(IntArrayRef sizes, IntArrayRef order, ScalarType dtype);

/// The strides with which `spec` is read when broadcast to `sizes`.
Dims broadcast_strides(const TensorSpec& spec, IntArrayRef sizes);

/// The number of elements, if the strides are exactly those of a contiguous tensor that has any, and otherwise 0.
/// This is the fast path: most tensors are contiguous, and one pass then gives their count, extent and contiguity.
inline int64_t row_major_count(const TensorSpec& spec) {
  if (spec.sizes.size() != spec.strides.size()) return 0;
  int64_t count = 1;
  for (size_t dim = spec.sizes.size(); dim-- > 0;) {
    if (spec.strides[dim] != count || spec.sizes[dim] <= 0 || __builtin_mul_overflow(count, spec.sizes[dim], &count))
      return 0;
  }
  return count;
}

}  // namespace wick
