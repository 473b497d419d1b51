#pragma once

// The math functions on vectors that formulas are written in. Each of Highway's functions is accurate only within a
// range, and does not propagate NaN. These are right for every input, and a lane's result never depends on the other
// lanes.

#include "kernels/common/integer_math.h"
#include "kernels/common/math_functions.h"
#include "kernels/cpu/simd/vec.h"

#include <hwy/contrib/math/math-inl.h>

#include <cmath>
#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

template <class T>
inline constexpr T kInfinity = std::numeric_limits<T>::infinity();

// By default a math function calls the C library for each lane. The vectorised overloads below take precedence.
#define WICK_PER_LANE(name)                                                                 \
  template <class T, class... Others>                                                       \
  HWY_INLINE Vec<T> name(Vec<T> x, Others... others) {                                      \
    static_assert(std::is_floating_point_v<T>, #name " needs the domain Floating");         \
    return per_lane([](auto... lane) { return std::name(lane...); }, x, Vec<T>(others)...); \
  }
WICK_FOR_EACH_MATH_FUNCTION(WICK_PER_LANE)
#undef WICK_PER_LANE

/// `std::lgamma` writes the sign to a global variable, on which threads would race.
template <class T>
HWY_INLINE Vec<T> lgamma(Vec<T> x) {
  int sign = 0;
  return per_lane([&sign](T v) { return static_cast<T>(::lgamma_r(v, &sign)); }, x);
}

template <class T>
HWY_INLINE Mask<T> is_nan(Vec<T> x) {
  return x != x;  // NOLINT(misc-redundant-expression): NaN alone differs from itself
}

template <class T>
HWY_INLINE Vec<T> abs(Vec<T> x) {
  if constexpr (std::is_floating_point_v<T>) {
    return hn::Abs(x.raw);
  } else {
    return select(x < 0, -x, x);
  }
}

template <class T>
HWY_INLINE Vec<T> copysign(Vec<T> magnitude, Vec<T> sign) {
  return hn::CopySign(magnitude.raw, sign.raw);
}

/// NaN if either is.
template <class T>
HWY_INLINE Vec<T> maximum(Vec<T> a, std::type_identity_t<Vec<T>> b) {
  if constexpr (std::is_floating_point_v<T> && !kIsX86) return select((a > b) | is_nan(a), a, b);
  return select(a == a, hn::Max(a.raw, b.raw), a);  // NOLINT(misc-redundant-expression): see `is_nan`
}

template <class T>
HWY_INLINE Vec<T> minimum(Vec<T> a, std::type_identity_t<Vec<T>> b) {
  if constexpr (std::is_floating_point_v<T> && !kIsX86) return select((a < b) | is_nan(a), a, b);
  return select(a == a, hn::Min(a.raw, b.raw), a);  // NOLINT(misc-redundant-expression): see `is_nan`
}

template <class T>
HWY_INLINE Vec<T> sqrt(Vec<T> x) {
  return hn::Sqrt(x.raw);
}

// Highway's roundings pass through an integer on the one-lane target, which loses the sign of zero.
#define WICK_ROUNDING(name, Highway)                        \
  template <class T>                                        \
  HWY_INLINE Vec<T> name(Vec<T> x) {                        \
    if constexpr (!std::is_floating_point_v<T>) {           \
      return x;                                             \
    } else if constexpr (kLanes<T> == 1) {                  \
      return per_lane([](T v) { return std::name(v); }, x); \
    } else {                                                \
      return hn::Highway(x.raw);                            \
    }                                                       \
  }
WICK_ROUNDING(floor, Floor)
WICK_ROUNDING(ceil, Ceil)
WICK_ROUNDING(trunc, Trunc)
WICK_ROUNDING(nearbyint, Round)
#undef WICK_ROUNDING

/// Gives `fast` in the lanes where `holds` is true, and the result of the C library's `exact` in the others.
template <class T, class Exact, class... Arguments>
HWY_INLINE Vec<T> guarded(Mask<T> holds, std::type_identity_t<Vec<T>> fast, Exact exact, Arguments... arguments) {
  if (HWY_LIKELY(all_of(holds))) return fast;
  return select(holds, fast, per_lane(exact, arguments...));
}

// Lanes outside `range` are replaced by 1, which every function accepts, before Highway is called. Some of its
// functions turn -0 into 0, which `mends_zero` corrects.
#define WICK_GUARDED(name, Highway, range, mends_zero)                                                         \
  template <class T>                                                                                           \
  HWY_INLINE Vec<T> name(Vec<T> x) {                                                                           \
    const Mask<T> holds = range;                                                                               \
    const Vec<T> fast = hn::Highway(Tag<T>(), select(holds, x, 1).raw);                                        \
    return guarded(holds, (mends_zero) ? select(x == 0, x, fast) : fast, [](T v) { return std::name(v); }, x); \
  }
WICK_GUARDED(log, Log, (x > 0) & (x < kInfinity<T>), false)
WICK_GUARDED(log1p, Log1p, (x > -1) & (x < kInfinity<T>), false)
WICK_GUARDED(expm1, Expm1, abs(x) < 80, true)
WICK_GUARDED(sinh, Sinh, abs(x) < 80, false)
WICK_GUARDED(sin, Sin, abs(x) < 39000, true)
WICK_GUARDED(cos, Cos, abs(x) < 39000, false)
WICK_GUARDED(asin, Asin, abs(x) <= 1, false)
WICK_GUARDED(acos, Acos, abs(x) <= 1, false)
WICK_GUARDED(atanh, Atanh, abs(x) < 1, true)
WICK_GUARDED(atan, Atan, !is_nan(x), false)
WICK_GUARDED(tanh, Tanh, !is_nan(x), false)
#undef WICK_GUARDED

template <class T>
HWY_INLINE Vec<T> exp(Vec<T> x) {
  // Past both overflow and underflow, but within what Highway can scale by.
  constexpr T kLimit = sizeof(T) == 4 ? 105 : 750;
  const Vec<T> tame = select(abs(x) < kLimit, x, copysign(Vec<T>(kLimit), x));
  return select(is_nan(x), x, hn::Exp(Tag<T>(), tame.raw));
}

template <class T>
using Bits = hn::RebindToSigned<Tag<T>>;

template <class T>
inline constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;

/// Exact at the integers.
template <class T>
HWY_INLINE Vec<T> exp2(Vec<T> x) {
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  const Mask<T> holds = abs(x) < kBias - 1;
  const Vec<T> tame = select(holds, x, 0);
  const Vec<T> whole = nearbyint(tame);
  const auto power = hn::ShiftLeft<kMantissaBits<T>>(hn::ConvertTo(Bits<T>(), (whole + kBias).raw));
  const Vec<T> rest = hn::Exp(Tag<T>(), ((tame - whole) * std::numbers::ln2).raw);
  return guarded(holds, rest * hn::BitCast(Tag<T>(), power), [](T v) { return std::exp2(v); }, x);
}

/// Exact at the powers of two.
template <class T>
HWY_INLINE Vec<T> log2(Vec<T> x) {
  const Mask<T> holds = (x >= std::numeric_limits<T>::min()) & (x < kInfinity<T>);
  // x = 2^exponent * mantissa, with the mantissa between sqrt(1/2) and sqrt(2).
  const auto bits = hn::BitCast(Bits<T>(), select(holds, x, 1).raw);
  const auto least = hn::BitCast(Bits<T>(), Vec<T>(std::numbers::sqrt2 / 2).raw);
  const auto exponent = hn::ShiftRight<kMantissaBits<T>>(hn::Sub(bits, least));
  const auto mantissa = hn::BitCast(Tag<T>(), hn::Sub(bits, hn::ShiftLeft<kMantissaBits<T>>(exponent)));
  const Vec<T> fraction = hn::Log(Tag<T>(), mantissa);
  const Vec<T> sum = mul_add(fraction, std::numbers::log2e, hn::ConvertTo(Tag<T>(), exponent));
  return guarded(holds, sum, [](T v) { return std::log2(v); }, x);
}

/// Exact at the powers of ten, which programs count digits with.
template <class T>
HWY_INLINE Vec<T> log10(Vec<T> x) {
  const Vec<T> scaled = log(x) * std::numbers::log10e;
  return guarded(abs(scaled - nearbyint(scaled)) > 1e-4, scaled, [](T v) { return std::log10(v); }, x);
}

template <class T>
HWY_INLINE Vec<T> tan(Vec<T> x) {
  return sin(x) / cos(x);
}

template <class T>
HWY_INLINE Vec<T> cosh(Vec<T> x) {
  const Vec<T> grown = exp(abs(x));
  return guarded(abs(x) < 80, (0.5 * grown) + (0.5 / grown), [](T v) { return std::cosh(v); }, x);
}

// From 1e8 on, the root in these two equals x, and its square may overflow.

template <class T>
HWY_INLINE Vec<T> asinh(Vec<T> x) {
  const Vec<T> size = select(abs(x) < 1e8, abs(x), 0);
  const Vec<T> fast = log1p(size + (size * size / (1 + sqrt(mul_add(size, size, 1)))));
  return guarded(abs(x) < 1e8, copysign(fast, x), [](T v) { return std::asinh(v); }, x);
}

template <class T>
HWY_INLINE Vec<T> acosh(Vec<T> x) {
  const Mask<T> holds = (x >= 1) & (x < 1e8);
  const Vec<T> excess = select(holds, x - 1, 0);
  return guarded(holds, log1p(excess + sqrt(excess * (excess + 2))), [](T v) { return std::acosh(v); }, x);
}

/// Horner's rule, from the highest power down.
template <class T, size_t N>
HWY_INLINE Vec<T> polynomial(Vec<T> x, const std::array<T, N>& coefficients) {
  Vec<T> sum = coefficients[0];
  for (size_t i = 1; i < N; ++i) sum = mul_add(sum, x, coefficients[i]);
  return sum;
}

// Adding this rounds to an integer, and leaves its biased exponent in the lowest bits.
inline constexpr float kExponentRounder = 0x1.8p23F + 127;

/// 2^n, from n + `kExponentRounder`.
HWY_INLINE Vec<float> power_of_rounded(Vec<float> rounded) {
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<kMantissaBits<float>>(bits_of(rounded)));
}

/// Computes exp(x) as power * (1 + excess), where `power` is a power of 2. It is valid for |x| < 87, and a NaN
/// propagates to `excess`.
struct SplitExp {
  /// `power` is 2^`shift` times as large as it should be, which moves the valid range.
  HWY_INLINE explicit SplitExp(Vec<float> x, Vec<float> shift = -0.0F) {
    // The first part of log(2) is so short that its products are exact.
    constexpr float kLn2Head = 0.693359375F;
    constexpr std::array kTaylor{1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2};
    const Vec<float> rounded = mul_add(x, std::numbers::log2e, kExponentRounder);
    const Vec<float> whole = rounded - kExponentRounder;
    const Vec<float> rest = mul_add(whole, kLn2Head - std::numbers::ln2, mul_add(whole, -kLn2Head, x));
    power = power_of_rounded(rounded + shift);
    excess = mul_add(rest * rest, polynomial(rest, kTaylor), rest);
  }

  Vec<float> power;
  Vec<float> excess;
};

HWY_INLINE Vec<float> exp(Vec<float> x) {
  const auto [power, excess] = SplitExp(x);
  const Vec<float> usual = mul_add(power, excess, power);
  const Mask<float> holds = abs(x) < 87;
  if (HWY_LIKELY(all_of(holds))) return usual;
  // Below -104 the result rounds to 0, as it does for masked scores.
  if (all_of(holds | (x < -104))) return select(holds, usual, 0);
  const auto [shifted, rest] = SplitExp(bounded(x, -105, 105), select(x < 0, 64, -64));
  return select(holds, usual, mul_add(shifted, rest, shifted) * select(x < 0, 0x1p-64F, 0x1p64F));
}

HWY_INLINE Vec<float> expm1(Vec<float> x) {
  const auto [power, excess] = SplitExp(x);
  return guarded(abs(x) < 87, copysign(mul_add(power, excess, power - 1), x), [](float v) { return std::expm1(v); }, x);
}

HWY_INLINE Vec<float> tanh(Vec<float> x) {
  // From here on the result rounds to 1.
  constexpr float kLimit = 10;
  const Vec<float> size = select(abs(x) > kLimit, kLimit, abs(x));
  const auto [power, excess] = SplitExp(size + size);
  const Vec<float> grown = mul_add(power, excess, power - 1);
  return copysign(grown / (grown + 2), x);
}

/// 2^x for an x that is at most 0, or NaN. The result is 0 from about the least normal number down.
HWY_INLINE Vec<float> exp2_of_negative(Vec<float> x) {
  // A minimax fit on [-1/2, 1/2], good to 2e-9.
  constexpr std::array kPower{
      0.000153533715F, 0.00133988779F, 0.00961843735F, 0.0555033246F, 0.240226479F, 0.693147203F, 1.0F};
  const Vec<float> tame = at_least(x, -127);
  const Vec<float> rounded = tame + kExponentRounder;
  return polynomial(tame - (rounded - kExponentRounder), kPower) * power_of_rounded(rounded);
}

/// The standard normal distribution, from one polynomial where `erf` takes two.
HWY_INLINE Vec<float> normal_cdf(Vec<float> x) {
  // A minimax fit of log2 of the tail on [0, 6], good to 2e-8 in the tail. Beyond that, the tail is under 1e-9.
  constexpr std::array kTail{2.19559205e-07F, -5.15923073e-06F, 4.83193337e-05F, -0.000200276995F, -0.000133660167F,
                             0.00707872617F,  -0.0525126254F,   -0.459202458F,   -1.15110578F,     -1.0F};
  const Vec<float> size = abs(x);
  const Vec<float> tail = exp2_of_negative(select(size > 6, -kInfinity<float>, polynomial(size, kTail)));
  return select(x < 0, tail, 1 - tail);
}

HWY_INLINE Vec<float> erf(Vec<float> x) {
  // Minimax fits, each good to 3e-9 in erf: erf(x) / x - 1 in x^2 on [0, 1], and log(1 - erf(x)) in x - 1 on [1, 4].
  constexpr std::array kNear{7.85378886e-05F, -0.000801017371F, 0.00518832565F, -0.026853811F,
                             0.112835851F,    -0.376126258F,    0.128379166F};
  constexpr std::array kFar{0.000166693836F, -0.00176056496F, 0.00981075117F, -0.0414586846F,
                            -0.843127514F,   -2.63896615F,    -1.84960552F};
  const Vec<float> size = select(abs(x) < 4, abs(x), 4);
  const auto [power, excess] = SplitExp(polynomial(size - 1, kFar));
  const Vec<float> tail = mul_add(power, excess, power);
  return select(abs(x) >= 1, copysign(1 - tail, x), mul_add(x, polynomial(x * x, kNear), x));
}

template <class T>
HWY_INLINE Vec<T> atan2(Vec<T> y, Vec<T> x) {
  const Vec<T> slope = y / x;
  const Vec<T> acute = atan(slope);
  const Vec<T> angle = select(copysign(Vec<T>(1), x) < 0, acute + copysign(Vec<T>(std::numbers::pi), y), acute);
  return guarded(!is_nan(slope), angle, [](T a, T b) { return std::atan2(a, b); }, y, x);
}

template <class T>
HWY_INLINE Vec<T> pow(Vec<T> base, Vec<T> exponent) {
  if constexpr (std::is_floating_point_v<T>) {
    return per_lane([](T a, T b) { return std::pow(a, b); }, base, exponent);
  } else {
    return per_lane(integer::power<T>, base, exponent);
  }
}

#if HWY_TARGET != HWY_SCALAR

/// exp(exponent * log(base)), in double, whose spare digits absorb the error that the product magnifies.
HWY_INLINE Vec<float> pow(Vec<float> base, Vec<float> exponent) {
  const Mask<float> is_whole = exponent == trunc(exponent);
  const Mask<float> holds = ((base > 0) | ((base < 0) & is_whole)) & (abs(base) + abs(exponent) < kInfinity<float>);
  const Vec<float> positive = select(holds, abs(base), 1);
  const hn::Half<Tag<float>> half;
  const auto power = [half](auto x, auto y) {
    const Vec<double> logarithm = hn::Log(Tag<double>(), hn::PromoteTo(Tag<double>(), x));
    const Vec<double> product = bounded(logarithm * hn::PromoteTo(Tag<double>(), y), -110, 110);
    return hn::DemoteTo(half, hn::Exp(Tag<double>(), product.raw));
  };
  const Vec<float> size =
      hn::Combine(Tag<float>(), power(hn::UpperHalf(half, positive.raw), hn::UpperHalf(half, exponent.raw)),
                  power(hn::LowerHalf(half, positive.raw), hn::LowerHalf(half, exponent.raw)));
  const Mask<float> negative = (base < 0) & (exponent * 0.5 != trunc(exponent * 0.5));
  return guarded(holds, select(negative, -size, size), [](float a, float b) { return std::pow(a, b); }, base, exponent);
}

#endif

template <class T>
HWY_INLINE Vec<T> fmod(Vec<T> a, Vec<T> b) {
  if constexpr (std::is_floating_point_v<T>) {
    // With a fused multiply-add this is exact while the quotient is, even where the division rounded up to it.
    const Vec<T> quotient = trunc(abs(a / b));
    const Vec<T> rest = mul_add(-quotient, abs(b), abs(a));
    const T limit = HWY_NATIVE_FMA != 0 ? 1 / std::numeric_limits<T>::epsilon() : 0;
    return guarded((quotient < limit) & !is_nan(rest), copysign(select(rest < 0, rest + abs(b), rest), a),
                   [](T x, T y) { return std::fmod(x, y); }, a, b);
  } else {
    return per_lane(integer::modulo<T>, a, b);
  }
}

template <class T>
HWY_INLINE Vec<T> trunc_divide(Vec<T> a, Vec<T> b) {
  if constexpr (std::is_floating_point_v<T>) {
    return trunc(a / b);
  } else {
    return per_lane(integer::quotient<T>, a, b);
  }
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
