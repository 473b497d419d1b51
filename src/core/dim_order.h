#pragma once

#include <wick/core/tensor_spec.h>

namespace wick {

/// The dimensions of `sizes` from the innermost in memory to the outermost, as operands with these strides have them.
/// The first operand that tells two dimensions apart decides; a stride of 0 tells nothing.
Dims dims_by_stride(IntArrayRef sizes, ArrayRef<Dims> operand_strides);

/// A tensor with no gaps whose dimensions lie in memory in `order`, innermost first.
TensorSpec dense_in_order(IntArrayRef sizes, IntArrayRef order, ScalarType dtype);

/// The strides with which `spec` is read when broadcast to `sizes`.
Dims broadcast_strides(const TensorSpec& spec, IntArrayRef sizes);

}  // namespace wick
