#pragma once

// Note [Winograd's error]: an element may be off by 1e-4 of the sum of the sizes of its own terms. Winograd's algorithm
// rounds at the size of everything in a tile, which may be any amount larger. So a result is kept only if a lower bound
// on that sum is at least 1e4 times the error to be expected, and is computed directly otherwise.
//
// The lower bounds are strict. The error is modelled as usual, by roundings that are independent: its variance is their
// number, times that of one, times the sum of the squares of the products in the planes. The Cauchy-Schwarz inequality
// splits that last sum into a factor for each operand, which is cheap to measure. A bound that let every rounding push
// the same way would refuse all data.
//
// Note [Screening] applies this to the output and the input's gradient, and Note [Auditing] to the weight's gradient.

namespace wick::cpu::WICK_SIMD::winograd {

inline constexpr float kTolerance = 1e-4F;
/// The standard deviation of one rounding to float, as a share of the value.
inline constexpr float kRounding = 0.43F * 0x1p-24F;
/// The roundings on the way into the planes and out of them.
inline constexpr float kTransformRoundings = 16;

}  // namespace wick::cpu::WICK_SIMD::winograd
