#pragma once

#include "kernels/cpu/simd/gemm/part.h"

// Products of a few rows with a large B, such as a step of a language model has. Their time is that of reading B, so
// they read it once, where it lies, and widen 16-bit floats in registers. The rows of A and of the result are
// contiguous.

namespace wick::cpu::WICK_SIMD {

/// For a B with contiguous columns. The result may have any strides.
template <class In>
void multiply_by_dots(const Part<In, Widened<In>>& part);

/// For a B with contiguous rows: each row of the result is a weighted sum of them.
template <class In>
void multiply_by_sums_of_rows(const Part<In, Widened<In>>& part);

}  // namespace wick::cpu::WICK_SIMD
