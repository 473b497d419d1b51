#pragma once

#include <wick/tensor.h>

namespace wick::cpu::WICK_SIMD {

/// Adds alpha * a b to a contiguous `out`. All three are int32, or all are int64, and the sums wrap around.
void add_integer_product(const Tensor& out, const Tensor& a, const Tensor& b, int64_t alpha);

}  // namespace wick::cpu::WICK_SIMD
