#pragma once

#include <wick/tensor.h>

// Pieces from which an operator's rule is built. The dispatcher adds the operator's name to what they throw.

namespace wick {

/// The dtype in which the operands meet. Tensors with dimensions outrank 0-dim ones, which outrank C++ numbers, and a
/// lower rank counts only if it is of a higher kind (bool, integer, floating).
WICK_API ScalarType promoted_type(ArrayRef<const Tensor*> operands);

/// The sizes to which both broadcast.
WICK_API Dims broadcast_sizes(IntArrayRef a, IntArrayRef b);

/// A dense result of the operands' broadcast sizes, whose dimensions lie in memory in the order that theirs do.
WICK_API TensorSpec pointwise_spec(ArrayRef<const Tensor*> operands, ScalarType dtype);

/// `dim` as a position in [0, rank), counting a negative one from the end. Rank 0 accepts 0 and -1.
WICK_API int64_t wrap_dim(int64_t dim, int64_t rank);

/// `wrap_dim` for each of `dims`, none of which may repeat.
WICK_API Dims wrap_dims(IntArrayRef dims, int64_t rank);

/// A 0-dim CPU tensor that stands for a C++ number among a pointwise operator's operands.
WICK_API Tensor wrap_number(const Scalar& number);

}  // namespace wick
