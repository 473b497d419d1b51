#pragma once

#include <wick/tensor.h>

#include "kernels/cpu/correlation.h"

namespace wick::cpu {

/// Adds the convolution that `forward` describes to `out`, by plain loops on int64 tensors. The sums wrap around, which
/// leaves the low bits of a narrower type right.
void add_integer_convolution(const Tensor& out, const Tensor& input, const Tensor& weight, const Correlation& forward);

}  // namespace wick::cpu
