#pragma once

#include <numbers>

// The constants of GELU, which its kernels and its second derivative share.

namespace wick {

/// The tanh approximation is x * sigmoid(x * (kGeluLinear + kGeluCubic * x^2)), as tanh(u) is 2 sigmoid(2 u) - 1.
inline constexpr double kGeluLinear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
inline constexpr double kGeluCubic = 0.044715 * kGeluLinear;
/// The standard normal density at 0.
inline constexpr double kNormalPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

}  // namespace wick
