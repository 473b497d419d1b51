#pragma once

#include <wick/dispatch/operator.h>

#include "kernels/cpu/tiles.h"

namespace wick::cpu::WICK_SIMD {

/// An input of a loop: consecutive elements of the compute type, or a single element that is broadcast.
struct Stream {
  const void* data;
  bool repeats;
};

/// Computes `count` consecutive elements. `out` may be one of the inputs.
using Loop = void (*)(void* out, const Stream* inputs, int64_t count);

/// Rows shorter than this are packed end to end, since a call of the loop would cost more than moving them.
inline constexpr int64_t kShortRow = 24;

/// The loop of a built-in pointwise primitive.
Loop find_loop(const Operator& op, ScalarType type);

/// Runs a loop that computes in `type` over tensors of any dtypes and strides, on as many threads as are worthwhile.
void run_pointwise(Loop loop, ScalarType type, const Tensor& out, ArrayRef<const Tensor*> inputs);

}  // namespace wick::cpu::WICK_SIMD
