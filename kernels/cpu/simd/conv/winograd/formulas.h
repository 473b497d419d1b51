#pragma once

#include <numbers>

#include "kernels/cpu/simd/vec.h"

// Note [Winograd]: F(4x4, 3x3), after Lavin and Gray, "Fast algorithms for convolutional neural networks" (2016). A
// tile of 4 x 4 outputs reads 6 x 6 inputs d through 3 x 3 weights g, and equals A^T [(G g G^T) * (B^T d B)] A: 36
// products in place of 144. Summed over the channels, each of the 36 is a matrix product on a plane of its own. The
// weight's gradient runs the same three maps backwards: G^T [(A y A^T) * (B^T d B)] G, for the output's gradient y.
//
// The polynomials are evaluated at 0, +-a, +-b and infinity. With a = 1 / b = sqrt(1/2) no coefficient is far from 1,
// which rounds less than the customary 1 and 2 do, for the same arithmetic.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::winograd {

using V = Vec<float>;

/// One row or column of a tile.
template <size_t Size>
using Line = std::array<V, Size>;

inline constexpr double kB = std::numbers::sqrt2;
inline constexpr double kA = 1 / kB;
inline constexpr double kA2 = 0.5;
inline constexpr double kB2 = 2;
// The Lagrange weights of +-a and +-b.
inline constexpr double kAtA = 1 / (2 * kA2 * (kA2 - kB2));
inline constexpr double kAtB = 1 / (2 * kB2 * (kB2 - kA2));

/// B^T d
HWY_INLINE Line<6> spread_inputs(const V* d) {
  const V even_a = mul_add(d[2], -kB2, d[4]);
  const V odd_a = mul_add(d[1], -kB2, d[3]);
  const V even_b = mul_add(d[2], -kA2, d[4]);
  const V odd_b = mul_add(d[1], -kA2, d[3]);
  return {mul_add(d[2], -(kA2 + kB2), d[0] + d[4]),
          mul_add(odd_a, kA, even_a),
          mul_add(odd_a, -kA, even_a),
          mul_add(odd_b, kB, even_b),
          mul_add(odd_b, -kB, even_b),
          mul_add(d[3], -(kA2 + kB2), d[1] + d[5])};
}

/// G g
HWY_INLINE Line<6> spread_weights(const V* g) {
  const V even_a = mul_add(g[2], kAtA * kA2, g[0] * kAtA);
  const V even_b = mul_add(g[2], kAtB * kB2, g[0] * kAtB);
  return {g[0],
          mul_add(g[1], kAtA * kA, even_a),
          mul_add(g[1], -kAtA * kA, even_a),
          mul_add(g[1], kAtB * kB, even_b),
          mul_add(g[1], -kAtB * kB, even_b),
          g[2]};
}

/// G^T u
HWY_INLINE Line<3> gather_weights(const V* u) {
  const V sum_a = u[1] + u[2];
  const V sum_b = u[3] + u[4];
  return {mul_add(sum_a, kAtA, mul_add(sum_b, kAtB, u[0])),
          mul_add(u[1] - u[2], kAtA * kA, (u[3] - u[4]) * (kAtB * kB)),
          mul_add(sum_a, kAtA * kA2, mul_add(sum_b, kAtB * kB2, u[5]))};
}

/// A y
HWY_INLINE Line<6> spread_outputs(const V* y) {
  const V even_a = mul_add(y[2], kA2, y[0]);
  const V odd_a = mul_add(y[3], kA2, y[1]);
  const V even_b = mul_add(y[2], kB2, y[0]);
  const V odd_b = mul_add(y[3], kB2, y[1]);
  return {y[0],
          mul_add(odd_a, kA, even_a),
          mul_add(odd_a, -kA, even_a),
          mul_add(odd_b, kB, even_b),
          mul_add(odd_b, -kB, even_b),
          y[3]};
}

/// A^T m
HWY_INLINE Line<4> gather_outputs(const V* m) {
  const V sum_a = m[1] + m[2];
  const V sum_b = m[3] + m[4];
  const V gap_a = m[1] - m[2];
  const V gap_b = m[3] - m[4];
  return {m[0] + sum_a + sum_b, mul_add(gap_a, kA, gap_b * kB), mul_add(sum_a, kA2, sum_b * kB2),
          mul_add(gap_a, kA * kA2, mul_add(gap_b, kB * kB2, m[5]))};
}

/// Where the vectors of a square lie.
struct Square {
  float* data;
  int64_t row_stride;
  int64_t column_stride;
};

/// Applies `Map` along both axes of `from`, and stores `finish(value, place)` in each place of `to`.
template <size_t In, size_t Out, Line<Out> (*Map)(const V*), class Finish>
HWY_INLINE void map_square(Square from, Square to, const Finish& finish) {
  V columns[Out][In];
#pragma GCC unroll 6
  for (size_t i = 0; i < In; ++i, from.data += from.row_stride) {
    V row[In];
#pragma GCC unroll 6
    for (size_t j = 0; j < In; ++j) row[j] = load(from.data + (static_cast<int64_t>(j) * from.column_stride));
    const Line<Out> mapped = Map(row);
#pragma GCC unroll 6
    for (size_t j = 0; j < Out; ++j) columns[j][i] = mapped[j];
  }
#pragma GCC unroll 6
  for (size_t j = 0; j < Out; ++j, to.data += to.column_stride) {
    const Line<Out> mapped = Map(columns[j]);
#pragma GCC unroll 6
    for (size_t i = 0; i < Out; ++i) {
      float* const place = to.data + (static_cast<int64_t>(i) * to.row_stride);
      store(finish(mapped[i], place), place);
    }
  }
}

}  // namespace wick::cpu::WICK_SIMD::winograd
HWY_AFTER_NAMESPACE();
