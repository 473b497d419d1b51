#pragma once

#include "kernels/cpu/simd/gemm/part.h"

namespace wick::cpu::WICK_SIMD {

/// The most rows and columns of a small B.
inline constexpr int kSmallSide = 6;

/// The strides from one product of a batch to the next.
struct BatchSteps {
  int64_t a;
  int64_t b;
  int64_t out;
};

/// Whether a product has so little to sum, or so few sums, that a tile would spend its time on getting ready.
template <class T>
bool is_small_product(const Part<T>& part) {
  const bool is_dot = part.rows * part.columns == 1 && part.a.column_stride == 1 && part.b.row_stride == 1;
  return is_dot || (part.depth <= kSmallSide && part.columns <= kSmallSide);
}

/// Computes `count` such products. Their rows of `out` are contiguous.
template <class T>
void multiply_small(Part<T> part, int64_t count, BatchSteps steps);

}  // namespace wick::cpu::WICK_SIMD
