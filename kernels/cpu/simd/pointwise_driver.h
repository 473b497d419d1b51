#pragma once

#include "kernels/cpu/tiles.h"

namespace wick::cpu::WICK_SIMD {

/// An input of a loop: consecutive elements of the compute type, or one that stands for them all.
struct Stream {
  const void* data;
  bool repeats;
};

/// Computes `count` consecutive elements. `out` may be one of the inputs.
using Loop = void (*)(void* out, const Stream* inputs, int64_t count);

/// Runs a loop that computes in `type` over tensors of any dtypes and strides, on as many threads as repay.
void run_pointwise(Loop loop, ScalarType type, const Tensor& out, ArrayRef<const Tensor*> inputs);

}  // namespace wick::cpu::WICK_SIMD
