#pragma once

#include <wick/tensor.h>

// Helpers for writing an operator's rule. The dispatcher adds the operator's name to any error that they throw.

namespace wick {

/// The dtype to which the operands are promoted. Tensors with dimensions have priority over 0-dim tensors, and those
/// over C++ numbers. An operand of lower priority counts only if its category is higher (bool, integer, floating,
/// complex).
WICK_API ScalarType promoted_type(ArrayRef<const Tensor*> operands);

/// The sizes to which both broadcast.
WICK_API Dims broadcast_sizes(IntArrayRef a, IntArrayRef b);

/// A dense result with the operands' broadcast sizes. Its dimensions have the same order in memory as the operands' do.
WICK_API TensorSpec pointwise_spec(ArrayRef<const Tensor*> operands, ScalarType dtype);

/// `dim` as a position in [0, rank), counting a negative one from the end. Rank 0 accepts 0 and -1.
WICK_API int64_t wrap_dim(int64_t dim, int64_t rank);

/// `wrap_dim` for each of `dims`, none of which may repeat.
WICK_API Dims wrap_dims(IntArrayRef dims, int64_t rank);

/// A 0-dim CPU tensor that stands for a C++ number among a pointwise operator's operands.
WICK_API Tensor wrap_number(const Scalar& number);

}  // namespace wick
