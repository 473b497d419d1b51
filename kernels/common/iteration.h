#pragma once

#include <wick/tensor.h>

namespace wick {

/// The nested loops that visit an output and the inputs that broadcast to it, like ATen's TensorIterator. Dimensions
/// are merged where the strides allow, and ordered by the output's strides, the innermost first. There are always at
/// least two loops.
struct Iteration {
  static constexpr size_t kMaxOperands = 5;

  struct Operand {
    char* data = nullptr;
    ScalarType dtype = ScalarType::Undefined;
    /// In elements; 0 where the operand is broadcast or the size is 1.
    Dims strides;
  };

  /// `skipped`, if given, has a flag for each dimension. Those whose flag is set stay at index 0.
  Iteration(const Tensor& out, ArrayRef<const Tensor*> inputs, IntArrayRef skipped = {});

  Dims sizes;
  /// The output, then the inputs.
  std::array<Operand, kMaxOperands> operands;
  size_t operand_count;
};

}  // namespace wick
