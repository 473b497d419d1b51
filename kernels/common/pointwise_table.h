#pragma once

#include <cstdint>
#include <numbers>

namespace wick {

/// The types for which a formula is instantiated. A `Division` takes any, but no integer divisor of zero.
enum class Domain : int8_t { Floating, Integer, Any, Division };

/// The approximation of GELU is x * sigmoid(x * (kGeluLinear + kGeluCubic * x^2)), as tanh(u) is 2 sigmoid(2 u) - 1.
inline constexpr double kGeluLinear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
inline constexpr double kGeluCubic = 0.044715 * kGeluLinear;
/// The standard normal density at 0.
inline constexpr double kNormalPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

}  // namespace wick

/// Calls `ROW(name, Domain)` for each pointwise primitive. Its function in kernels/common/formulas.h has its name.
// clang-format off
#define WICK_FOR_EACH_POINTWISE(ROW)                                                                                 \
  ROW(abs, Any) ROW(neg, Any) ROW(sign, Any) ROW(square, Any) ROW(reciprocal, Floating)                              \
  ROW(sqrt, Floating) ROW(rsqrt, Floating) ROW(exp, Floating) ROW(exp2, Floating) ROW(expm1, Floating)               \
  ROW(log, Floating) ROW(log2, Floating) ROW(log10, Floating) ROW(log1p, Floating)                                   \
  ROW(sin, Floating) ROW(cos, Floating) ROW(tan, Floating) ROW(asin, Floating) ROW(acos, Floating)                   \
  ROW(atan, Floating) ROW(sinh, Floating) ROW(cosh, Floating) ROW(tanh, Floating) ROW(erf, Floating)                 \
  ROW(floor, Any) ROW(ceil, Any) ROW(round, Any) ROW(trunc, Any)                                                     \
  ROW(isnan, Any) ROW(isinf, Any) ROW(isfinite, Any) ROW(nan_to_num, Any)                                            \
  ROW(add, Any) ROW(sub, Any) ROW(add_scaled, Any) ROW(mul, Any) ROW(div, Floating)                                  \
  ROW(trunc_divide, Division) ROW(floor_divide, Division) ROW(remainder, Division) ROW(fmod, Division)               \
  ROW(pow, Any) ROW(atan2, Floating) ROW(maximum, Any) ROW(minimum, Any)                                             \
  ROW(bitwise_not, Integer) ROW(bitwise_and, Integer) ROW(bitwise_or, Integer) ROW(bitwise_xor, Integer)             \
  ROW(eq, Any) ROW(ne, Any) ROW(lt, Any) ROW(le, Any) ROW(gt, Any) ROW(ge, Any)                                      \
  ROW(logical_not, Any) ROW(logical_and, Any) ROW(logical_or, Any) ROW(logical_xor, Any)                             \
  ROW(where, Any) ROW(masked_scale, Floating)                                                                        \
  ROW(clamp, Any) ROW(clamp_min, Any) ROW(clamp_max, Any)                                                            \
  ROW(lerp, Floating) ROW(addcmul, Any) ROW(addcdiv, Floating)                                                       \
  ROW(huber, Floating) ROW(binary_cross_entropy, Floating)                                                           \
  ROW(relu, Any) ROW(relu_backward, Floating) ROW(leaky_relu, Floating) ROW(leaky_relu_backward, Floating)           \
  ROW(gelu, Floating) ROW(gelu_backward, Floating) ROW(gelu_tanh, Floating) ROW(gelu_tanh_backward, Floating)        \
  ROW(silu, Floating) ROW(silu_backward, Floating) ROW(elu, Floating) ROW(softplus, Floating)                        \
  ROW(hardsigmoid, Floating) ROW(hardswish, Floating) ROW(log_sigmoid, Floating)                                     \
  ROW(sigmoid, Floating) ROW(sigmoid_backward, Floating) ROW(tanh_backward, Floating)
// clang-format on
