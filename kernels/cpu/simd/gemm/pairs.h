#pragma once

#include "kernels/cpu/simd/gemm/part.h"

// Products of bfloat16 by AVX-512's instruction for them, which multiplies two adjacent terms in each 32-bit lane. Such
// a pair moves as one float, so the product is one of floats with half the depth, and only its micro-kernel differs.

namespace wick::cpu::WICK_SIMD {

/// Whether this processor has the instruction, and the product is large enough to gain from it.
bool repays_pairs(const Part<BFloat16>& part);

/// `algorithm` is `Swapped` or `Packed`.
void multiply_in_pairs(const Part<BFloat16>& part, Algorithm algorithm);

}  // namespace wick::cpu::WICK_SIMD
