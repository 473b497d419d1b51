#pragma once

// Note [Winograd's error]: the error allowed in an element is 1e-4 times the sum of the magnitudes of its own terms.
// The rounding error of Winograd's algorithm is proportional to everything in a tile, which may be arbitrarily larger.
// So a result is kept only if a lower bound on that sum is at least 1e4 times the expected error, and is computed
// directly otherwise. In this folder, the "size" of a number is its magnitude, and "energy" is a sum of squares.
//
// The lower bounds are strict. The error follows the usual model of independent roundings: its variance is the number
// of roundings, times the variance of one, times the sum of the squares of the products in the planes. The
// Cauchy-Schwarz inequality splits that last sum into a factor for each operand, which is cheap to measure. A
// worst-case bound, in which every rounding errs in the same direction, would reject all data.
//
// Note [Checking outputs] applies this to the output and the input's gradient, and Note [Checking gradients] to the
// weight's gradient.

namespace wick::cpu::WICK_SIMD::winograd {

inline constexpr float kTolerance = 1e-4F;
/// The standard deviation of one rounding to float, as a share of the value.
inline constexpr float kRounding = 0.43F * 0x1p-24F;
/// The number of roundings in the transforms to and from the planes.
inline constexpr float kTransformRoundings = 16;

}  // namespace wick::cpu::WICK_SIMD::winograd
