#pragma once

// What each pointwise operator computes, written once for every device. `V` is a vector or a scalar of float, double,
// int32 or int64. A comparison's result is 1 or 0 in that type.
//
// The file that includes this one first defines WICK_FORMULA and WICK_LONG_FORMULA, which give the functions their
// attributes (a long one is not inlined), and the vocabulary that formulas are written in: `V::Element`, arithmetic,
// comparisons, `select`, `mul_add`, `is_nan`, `abs`, `maximum`, `minimum`, `trunc_divide`, `all_of`, `per_lane`, and
// the functions that kernels/common/math_functions.h lists.

#include "kernels/common/integer_math.h"
#include "kernels/common/special_formulas.h"
#include "src/common/gelu.h"

#include <cstdint>

/// Calls `ROW(name, Domain)` for each pointwise primitive, which gives `ops::name` its kernel on every device and lets
/// `compile` fuse it. The kernel applies the formula of that name below or, if there is none, the vocabulary's
/// function.
// clang-format off
#define WICK_FOR_EACH_POINTWISE(ROW)                                                                                 \
  ROW(abs, Any) ROW(neg, Any) ROW(sign, Any) ROW(square, Any) ROW(reciprocal, Floating)                              \
  ROW(cube, Floating) ROW(inverse_square, Floating)                                                                  \
  ROW(sqrt, Floating) ROW(rsqrt, Floating) ROW(exp, Floating) ROW(exp2, Floating) ROW(expm1, Floating)               \
  ROW(log, Floating) ROW(log2, Floating) ROW(log10, Floating) ROW(log1p, Floating)                                   \
  ROW(sin, Floating) ROW(cos, Floating) ROW(tan, Floating) ROW(asin, Floating) ROW(acos, Floating)                   \
  ROW(atan, Floating) ROW(sinh, Floating) ROW(cosh, Floating) ROW(tanh, Floating) ROW(erf, Floating)                 \
  ROW(floor, Any) ROW(ceil, Any) ROW(round, Any) ROW(trunc, Any)                                                     \
  ROW(isnan, Any) ROW(isinf, Any) ROW(isfinite, Any) ROW(nan_to_num, Any)                                            \
  ROW(add, Any) ROW(sub, Any) ROW(add_scaled, Any) ROW(mul, Any) ROW(div, Floating)                                  \
  ROW(trunc_divide, Division) ROW(floor_divide, Division) ROW(remainder, Division) ROW(fmod, Division)               \
  ROW(pow, Any) ROW(atan2, Floating) ROW(hypot, Floating) ROW(maximum, Any) ROW(minimum, Any)                        \
  ROW(bitwise_not, Integer) ROW(bitwise_and, Integer) ROW(bitwise_or, Integer) ROW(bitwise_xor, Integer)             \
  ROW(eq, Any) ROW(ne, Any) ROW(lt, Any) ROW(le, Any) ROW(gt, Any) ROW(ge, Any)                                      \
  ROW(logical_not, Any) ROW(logical_and, Any) ROW(logical_or, Any) ROW(logical_xor, Any)                             \
  ROW(where, Any) ROW(masked_scale, Floating)                                                                        \
  ROW(clamp, Any) ROW(clamp_min, Any) ROW(clamp_max, Any) ROW(clamp_backward, Floating)                              \
  ROW(lerp, Floating) ROW(addcmul, Any) ROW(addcdiv, Floating)                                                       \
  ROW(huber, Floating) ROW(binary_cross_entropy, Floating)                                                           \
  ROW(relu, Any) ROW(relu_backward, Floating) ROW(leaky_relu, Floating) ROW(leaky_relu_backward, Floating)           \
  ROW(gelu, Floating) ROW(gelu_backward, Floating) ROW(gelu_tanh, Floating) ROW(gelu_tanh_backward, Floating)        \
  ROW(silu, Floating) ROW(silu_backward, Floating) ROW(elu, Floating) ROW(softplus, Floating)                        \
  ROW(hardsigmoid, Floating) ROW(hardswish, Floating) ROW(hardswish_backward, Floating) ROW(log_sigmoid, Floating)   \
  ROW(sigmoid, Floating) ROW(sigmoid_backward, Floating) ROW(tanh_backward, Floating)                                \
  ROW(asinh, Floating) ROW(acosh, Floating) ROW(atanh, Floating) ROW(logb, Floating)                                 \
  ROW(frac, Floating) ROW(signbit, Any) ROW(copysign, Floating) ROW(nextafter, Floating) ROW(heaviside, Any)         \
  ROW(max_number, Any) ROW(min_number, Any) ROW(logaddexp, Floating) ROW(logaddexp2, Floating)                       \
  ROW(gcd, WideInteger) ROW(lcm, WideInteger) ROW(shift_left, WideInteger) ROW(shift_right, WideInteger)             \
  ROW(logit, Floating) ROW(sinc, Floating) ROW(xlogy, Floating) ROW(xlog1py, Floating) ROW(entr, Floating)           \
  ROW(complementary_erf, Floating) ROW(erfcx, Floating) ROW(erfinv, Floating)                                        \
  ROW(ndtri, Floating) ROW(log_ndtr, Floating) ROW(log_gamma, Floating) ROW(digamma, Floating) ROW(trigamma, Floating) \
  ROW(zeta, Floating) ROW(igamma, Floating) ROW(igammac, Floating)                                                   \
  ROW(i0, Floating) ROW(i0e, Floating) ROW(i1, Floating) ROW(i1e, Floating)                                          \
  ROW(mish, Floating) ROW(mish_backward, Floating) ROW(glu, Floating) ROW(prelu, Floating) ROW(threshold, Any)       \
  ROW(hardshrink, Floating) ROW(softshrink, Floating) ROW(elu_slope, Floating) ROW(glu_backward, Floating)
// clang-format on

namespace wick {

/// The types for which a formula is compiled. `Division` is `Any`, but throws for an integer divisor of zero.
/// `Integer` may compute in unsigned bytes, and `WideInteger` never does.
enum class Domain : int8_t { Floating, Integer, WideInteger, Any, Division };

}  // namespace wick

namespace wick::formulas {

// clang-format off
template <class V, class M> WICK_FORMULA V one_if(M condition) { return select(condition, V(1), V(0)); }

template <class V> WICK_FORMULA V neg(V x) { return -x; }
template <class V> WICK_FORMULA V sign(V x) { return one_if<V>(x > 0) - one_if<V>(x < 0); }
template <class V> WICK_FORMULA V reciprocal(V x) { return 1 / x; }
template <class V> WICK_FORMULA V square(V x) { return x * x; }
template <class V> WICK_FORMULA V cube(V x) { return x * x * x; }
template <class V> WICK_FORMULA V rsqrt(V x) { return 1 / sqrt(x); }
template <class V> WICK_FORMULA V round(V x) { return nearbyint(x); }
template <class V> WICK_FORMULA V sigmoid(V x) { return 1 / (1 + exp(-x)); }
template <class V> WICK_FORMULA V relu(V x) { return select(x < 0, V(0), x); }

// x * 0 is 0 for a finite x, and NaN for any other.
template <class V> WICK_FORMULA V isnan(V x) { return one_if<V>(is_nan(x)); }
template <class V> WICK_FORMULA V isfinite(V x) { return one_if<V>(x * 0 == 0); }
template <class V> WICK_FORMULA V isinf(V x) { return one_if<V>(is_nan(x * 0) & !is_nan(x)); }

template <class V> WICK_FORMULA V add(V a, V b) { return a + b; }
template <class V> WICK_FORMULA V sub(V a, V b) { return a - b; }
template <class V> WICK_FORMULA V mul(V a, V b) { return a * b; }
template <class V> WICK_FORMULA V div(V a, V b) { return a / b; }
template <class V> WICK_FORMULA V add_scaled(V a, V b, V alpha) { return mul_add(b, alpha, a); }

template <class V> WICK_FORMULA V bitwise_not(V x) { return x ^ -1; }
template <class V> WICK_FORMULA V bitwise_and(V a, V b) { return a & b; }
template <class V> WICK_FORMULA V bitwise_or(V a, V b) { return a | b; }
template <class V> WICK_FORMULA V bitwise_xor(V a, V b) { return a ^ b; }

template <class V> WICK_FORMULA V eq(V a, V b) { return one_if<V>(a == b); }
template <class V> WICK_FORMULA V ne(V a, V b) { return one_if<V>(a != b); }
template <class V> WICK_FORMULA V lt(V a, V b) { return one_if<V>(a < b); }
template <class V> WICK_FORMULA V le(V a, V b) { return one_if<V>(a <= b); }
template <class V> WICK_FORMULA V gt(V a, V b) { return one_if<V>(a > b); }
template <class V> WICK_FORMULA V ge(V a, V b) { return one_if<V>(a >= b); }

template <class V> WICK_FORMULA V logical_not(V x) { return one_if<V>(x == 0); }
template <class V> WICK_FORMULA V logical_and(V a, V b) { return one_if<V>((a != 0) & (b != 0)); }
template <class V> WICK_FORMULA V logical_or(V a, V b) { return one_if<V>((a != 0) | (b != 0)); }
template <class V> WICK_FORMULA V logical_xor(V a, V b) { return one_if<V>((a != 0) ^ (b != 0)); }

template <class V> WICK_FORMULA V where(V condition, V yes, V no) { return select(condition != 0, yes, no); }
template <class V> WICK_FORMULA V masked_scale(V x, V mask, V scale) { return x * (mask * scale); }

template <class V> WICK_FORMULA V relu_backward(V grad, V y) { return select(y <= 0, V(0), grad); }
template <class V> WICK_FORMULA V sigmoid_backward(V grad, V y) { return grad * (1 - y) * y; }
template <class V> WICK_FORMULA V tanh_backward(V grad, V y) { return grad * mul_add(-y, y, V(1)); }

template <class V> WICK_FORMULA V clamp_min(V x, V low) { return maximum(x, low); }
template <class V> WICK_FORMULA V clamp_max(V x, V high) { return minimum(x, high); }
template <class V> WICK_FORMULA V clamp(V x, V low, V high) { return minimum(maximum(x, low), high); }
template <class V> WICK_FORMULA V clamp_backward(V grad, V x, V low, V high) { return select((x > low) & (x < high), grad, V(0)); }
template <class V> WICK_FORMULA V addcmul(V x, V a, V b, V value) { return mul_add(value * a, b, x); }
template <class V> WICK_FORMULA V addcdiv(V x, V a, V b, V value) { return x + (value * a / b); }

template <class V> WICK_FORMULA V leaky_relu(V x, V slope) { return select(x > 0, x, x * slope); }
template <class V> WICK_FORMULA V leaky_relu_backward(V grad, V x, V slope) { return select(x > 0, grad, grad * slope); }
template <class V> WICK_FORMULA V hardsigmoid(V x) { return clamp(x + 3, V(0), V(6)) / 6; }
template <class V> WICK_FORMULA V hardswish(V x) { return x * hardsigmoid(x); }
template <class V> WICK_FORMULA V hardswish_backward(V grad, V x) { return select(x <= -3, V(0), select(x < 3, grad * mul_add(x, V(1.0 / 3), V(0.5)), grad)); }
template <class V> WICK_FORMULA V log_sigmoid(V x) { return minimum(x, V(0)) - log1p(exp(-abs(x))); }
template <class V> WICK_FORMULA V silu(V x) { return x / (1 + exp(-x)); }
template <class V> WICK_FORMULA V normal_cdf(V x) { return mul_add(erf(x * (1 / std::numbers::sqrt2)), V(0.5), V(0.5)); }
template <class V> WICK_FORMULA V gelu(V x) { return x * normal_cdf(x); }
template <class V> WICK_FORMULA V gelu_gate(V x) { return sigmoid(x * mul_add(x * x, V(kGeluCubic), V(kGeluLinear))); }
template <class V> WICK_FORMULA V gelu_tanh(V x) { return x * gelu_gate(x); }
template <class V> WICK_FORMULA V prelu(V x, V slope) { return leaky_relu(x, slope); }
template <class V> WICK_FORMULA V glu(V x, V gate) { return x * sigmoid(gate); }
template <class V> WICK_FORMULA V glu_backward(V grad, V x, V gate) { return sigmoid_backward(grad * x, sigmoid(gate)); }
template <class V> WICK_FORMULA V threshold(V x, V limit, V value) { return select(x <= limit, value, x); }
template <class V> WICK_FORMULA V hardshrink(V x, V limit) { return select(abs(x) <= limit, V(0), x); }
template <class V> WICK_FORMULA V softshrink(V x, V limit) { return select(abs(x) <= limit, V(0), x - copysign(limit, x)); }

template <class V> WICK_FORMULA V frac(V x) { return x - trunc(x); }
template <class V> WICK_FORMULA V heaviside(V x, V at_zero) { return select(x == 0, at_zero, one_if<V>(x > 0)); }
template <class V> WICK_FORMULA V max_number(V a, V b) { return select((a > b) | is_nan(b), a, b); }
template <class V> WICK_FORMULA V min_number(V a, V b) { return select((a < b) | is_nan(b), a, b); }
template <class V> WICK_FORMULA V gcd(V a, V b) { return per_lane(integer::Gcd(), a, b); }
template <class V> WICK_FORMULA V lcm(V a, V b) { return abs(trunc_divide(a, gcd(a, b)) * b); }
template <class V> WICK_FORMULA V shift_left(V x, V bits) { return per_lane(integer::ShiftLeft(), x, bits); }
template <class V> WICK_FORMULA V shift_right(V x, V bits) { return per_lane(integer::ShiftRight(), x, bits); }
// clang-format on

/// A large number is scaled down first, since its square may overflow where the result is still subnormal.
template <class V>
WICK_FORMULA V inverse_square(V x) {
  const V scale = select(abs(x) > 0x1p60, V(0x1p-60), V(1));
  return square(scale) / square(x * scale);
}

template <class V>
WICK_FORMULA V nan_to_num(V x, V nan, V posinf, V neginf) {
  return select(x * 0 == 0, x, select(is_nan(x), nan, select(x > 0, posinf, neginf)));
}

/// Interpolates from the nearer end, so that weights of 0 and 1 give exact results.
template <class V>
WICK_FORMULA V lerp(V start, V end, V weight) {
  const auto is_near_start = abs(weight) < 0.5;
  return mul_add(select(is_near_start, weight, weight - 1), end - start, select(is_near_start, start, end));
}

template <class V>
WICK_FORMULA V elu(V x, V alpha, V scale, V input_scale) {
  return scale * select(x > 0, x, alpha * expm1(select(x > 0, V(0), x) * input_scale));
}

template <class V>
WICK_FORMULA V elu_slope(V x, V alpha, V scale, V input_scale) {
  return scale * select(x > 0, V(1), alpha * input_scale * exp(select(x > 0, V(0), x) * input_scale));
}

template <class V>
WICK_FORMULA V softplus(V x, V beta, V threshold) {
  return select(x * beta > threshold, x, -log_sigmoid(-x * beta) / beta);
}

template <class V>
WICK_FORMULA V silu_backward(V grad, V x) {
  const V gate = sigmoid(x);
  return grad * gate * mul_add(x, 1 - gate, V(1));
}

template <class V>
WICK_FORMULA V gelu_backward(V grad, V x) {
  return grad * mul_add(x * kNormalPeak, exp(x * x * -0.5), normal_cdf(x));
}

template <class V>
WICK_FORMULA V gelu_tanh_backward(V grad, V x) {
  const V gate = gelu_gate(x);
  return grad * mul_add(x * gate * (1 - gate), mul_add(x * x, V(3 * kGeluCubic), V(kGeluLinear)), gate);
}

/// tanh(softplus(x)), from one exponential. It rounds to 1 before x reaches 20.
template <class V>
WICK_FORMULA V mish_gate(V x) {
  const V grown = exp(minimum(x, V(20)));
  return grown * (grown + 2) / mul_add(grown, grown + 2, V(2));
}

template <class V>
WICK_LONG_FORMULA V mish(V x) {
  return x * mish_gate(x);
}

template <class V>
WICK_LONG_FORMULA V mish_backward(V grad, V x) {
  const V gate = mish_gate(x);
  return grad * mul_add(x * sigmoid(x), mul_add(-gate, gate, V(1)), gate);
}

template <class V>
WICK_FORMULA V signbit(V x) {
  if constexpr (std::is_floating_point_v<typename V::Element>) {
    return one_if<V>(copysign(V(1), x) < 0);
  } else {
    return one_if<V>(x < 0);
  }
}

template <class V>
WICK_FORMULA V huber(V x, V target, V delta) {
  const V distance = abs(x - target);
  return select(distance < delta, 0.5 * distance * distance, delta * (distance - (0.5 * delta)));
}

template <class V>
WICK_FORMULA V binary_cross_entropy(V x, V target) {
  const V least = -100;
  return ((target - 1) * maximum(log1p(-x), least)) - (target * maximum(log(x), least));
}

/// Whether a division that truncated toward zero, and left the remainder `rest`, gave more than the exact quotient.
template <class V>
WICK_FORMULA auto rounded_up(V rest, V divisor) {
  return (rest != 0) & ((rest < 0) ^ (divisor < 0));
}

template <class V>
WICK_FORMULA V remainder(V a, V b) {
  const V rest = fmod(a, b);
  return select(rounded_up(rest, b), rest + b, rest);
}

template <class V>
WICK_FORMULA V floor_divide(V a, V b) {
  if constexpr (std::is_floating_point_v<typename V::Element>) {
    const V rest = fmod(a, b);
    // floor(a / b) is one too high where the division rounds up to an integer, as 1 / 0.1 does.
    const V whole = nearbyint((a - rest) / b) - one_if<V>(rounded_up(rest, b));
    return select(b == 0, a / b, select(whole == 0, copysign(V(0), a / b), whole));
  } else {
    const V quotient = trunc_divide(a, b);
    return quotient - one_if<V>(rounded_up(a - (quotient * b), b));
  }
}

namespace {

// A function template cannot be a template argument, so each formula is wrapped in a type.
#define WICK_DEFINE_FUNCTOR(name, domain)         \
  struct name##_functor {                         \
    template <class... V>                         \
    static WICK_FORMULA auto apply(V... values) { \
      return name(values...);                     \
    }                                             \
  };
WICK_FOR_EACH_POINTWISE(WICK_DEFINE_FUNCTOR)
#undef WICK_DEFINE_FUNCTOR

}  // namespace
}  // namespace wick::formulas
