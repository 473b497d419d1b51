#pragma once

/// Calls `ROW(name)` for each function of <cmath> that a formula may call. The CPU, CUDA, NVRTC and the simulation all
/// define theirs from this one list. It has every function of C that maps real numbers to a real number, except `round`
/// and `remainder`, since Wick's operators of those names compute something else.
// clang-format off
#define WICK_FOR_EACH_MATH_FUNCTION(ROW)                                                                        \
  ROW(sqrt) ROW(cbrt) ROW(hypot) ROW(pow) ROW(exp) ROW(exp2) ROW(expm1)                                         \
  ROW(log) ROW(log2) ROW(log10) ROW(log1p) ROW(logb)                                                            \
  ROW(sin) ROW(cos) ROW(tan) ROW(asin) ROW(acos) ROW(atan) ROW(atan2)                                           \
  ROW(sinh) ROW(cosh) ROW(tanh) ROW(asinh) ROW(acosh) ROW(atanh)                                                \
  ROW(erf) ROW(erfc) ROW(lgamma) ROW(tgamma)                                                                    \
  ROW(floor) ROW(ceil) ROW(trunc) ROW(nearbyint) ROW(rint) ROW(fmod)                                            \
  ROW(fabs) ROW(copysign) ROW(nextafter) ROW(fdim) ROW(fmax) ROW(fmin) ROW(fma)
// clang-format on
