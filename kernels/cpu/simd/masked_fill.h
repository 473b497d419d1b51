#pragma once

#include <wick/tensor.h>

namespace wick::cpu::WICK_SIMD {

void masked_fill_kernel(const Tensor& out, const Tensor& self, const Tensor& mask, const Tensor& value);

}  // namespace wick::cpu::WICK_SIMD
