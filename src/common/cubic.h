#pragma once

// The cubic filter of Keys, "Cubic convolution interpolation for digital image processing" (1981). `a` is its slope one
// pixel from the centre, and `x` lies within two pixels.

namespace wick {

inline constexpr double kSharpCubic = -0.75;
/// What antialiasing uses.
inline constexpr double kSmoothCubic = -0.5;

template <class T>
constexpr T cubic_weight(T x, T a) {
  const T d = x < 0 ? -x : x;
  return d <= 1 ? ((((a + 2) * d) - (a + 3)) * d * d) + 1 : a * (d - 1) * (d - 2) * (d - 2);
}

template <class T>
constexpr T cubic_slope(T x, T a) {
  const T d = x < 0 ? -x : x;
  const T outward = d <= 1 ? ((3 * (a + 2) * d) - (2 * (a + 3))) * d : a * (d - 2) * ((3 * d) - 4);
  return x < 0 ? -outward : outward;
}

/// The derivative of order 2 or 3. At a knot it is that on the right.
template <class T>
constexpr T cubic_curvature(T x, T a, bool is_third) {
  const T sign = x < 0 ? -1 : 1;
  const bool is_inner = x >= -1 && x < 1;
  const T third = 6 * sign * (is_inner ? a + 2 : a);
  return is_third ? third : (third * x) - (is_inner ? 2 * (a + 3) : 10 * a);
}

}  // namespace wick
