#pragma once

#include <wick/tensor.h>

#include "kernels/cpu/correlation.h"

// Products of int64 tensors, by plain loops. They wrap around, which leaves the low bits of a narrower type right.

namespace wick::cpu {

/// Adds alpha * matmul(a, b) to the contiguous `out`.
void add_integer_product(const Tensor& out, const Tensor& a, const Tensor& b, int64_t alpha);

/// Adds the convolution that `forward` describes to `out`.
void add_integer_convolution(const Tensor& out, const Tensor& input, const Tensor& weight, const Correlation& forward);

}  // namespace wick::cpu
