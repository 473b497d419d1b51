#pragma once

#include <wick/dispatch/op.h>

namespace wick::ops {

/// Sums over `dims` (all, if empty), after converting each element to `dtype`.
extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef dims, bool keepdim, ScalarType dtype)> sum;

}  // namespace wick::ops
