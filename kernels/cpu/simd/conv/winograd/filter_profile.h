#pragma once

#include <array>
#include <optional>

#include "kernels/cpu/simd/conv/operands.h"

namespace wick::cpu::WICK_SIMD::winograd {

/// Weights under this share of their filter's typical size count as small. More would suit dense sources, and less
/// sparse ones; this lets most pixels of a trained ResNet through.
inline constexpr float kSmallWeight = 0.17F;

/// What Note [Checking outputs] needs of one group's filters. Each number is the greatest among the filters, after each
/// has been scaled to a typical size of 1. That is a mean of order 1/2 over the sources, so that a few large ones do
/// not make all the others small.
struct FilterProfile {
  /// The 2-norm, over the sources, of the sum of the squares of their taps.
  float energy = 0;
  /// The greatest square of a running sum over the sources, added up over the taps and divided by the sources squared.
  float drift = 0;
  /// The 2-norm of what the weights lack to `kSmallWeight`, over the rows and columns of the window that two sets of
  /// three bits name.
  std::array<std::array<float, 8>, 8> shortfall{};
};

/// Empty if the filters must be applied directly, because one of them
///  - has whole numbers or one sign, as those have that count and average, whose sums should be exact and even;
///  - is about zero in a tap, as a causal one is, so that not even a rounding may depend on that pixel;
///  - is zero in so many weights that few pixels would pass the output check; or
///  - is not finite, or so large or small that the transforms could overflow or underflow.
/// `flipped` reads the taps in reverse.
std::optional<FilterProfile> profile_filters(const Filters<float>& weight, int64_t sources, int64_t targets,
                                             bool flipped, int64_t threads);

}  // namespace wick::cpu::WICK_SIMD::winograd
