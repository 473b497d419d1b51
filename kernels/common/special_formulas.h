#pragma once

// The formulas of the special functions. kernels/common/formulas.h includes this file, and describes the vocabulary.

#include "kernels/common/special_functions.h"

#include <numbers>

namespace wick::formulas {

template <class V>
inline constexpr bool kIsDouble = sizeof(typename V::Element) == sizeof(double);

// clang-format off
template <class V> WICK_FORMULA V infinity() { return V(1) / V(0); }
template <class V> WICK_FORMULA V not_a_number() { return V(0) / V(0); }
// clang-format on

/// Clenshaw's recurrence over every second term of `series`, from `kFirst` on.
template <int kFirst, int kEnd, class V, int kTerms>
WICK_FORMULA void clenshaw(V twice_t, const double (&series)[kTerms], V& last, V& before_last) {
  if constexpr (kFirst < kEnd) {
    clenshaw<kFirst + 2, kEnd>(twice_t, series, last, before_last);
    const V term = mul_add(twice_t, last, V(series[kFirst]) - before_last);
    before_last = last;
    last = term;
  }
}

/// The sum of series[k] * T_k(t) for t in [-1, 1]. float32 needs only the first terms. Each series below interpolates
/// its function at Chebyshev's nodes, and was computed with 40 digits.
template <int kTermsInFloat, class V, int kTerms>
WICK_FORMULA V chebyshev(V t, const double (&series)[kTerms]) {
  constexpr int kEnd = kIsDouble<V> ? kTerms : kTermsInFloat;
  // The even terms and the odd ones are each a series in T_2(t), and the processor sums the two at once.
  const V u = mul_add(t + t, t, V(-1));
  V even[]{0, 0};
  V odd[]{0, 0};
  clenshaw<0, kEnd>(u + u, series, even[0], even[1]);
  clenshaw<1, kEnd>(u + u, series, odd[0], odd[1]);
  return mul_add(t, odd[0] - odd[1], mul_add(-u, even[1], even[0]));
}

/// Maps [0, infinity] onto [-1, 1], and `middle` to 0.
template <class V>
WICK_FORMULA V compressed(V x, double middle) {
  return 1 - ((2 * middle) / (x + middle));
}

// Logarithms.

template <class V>
WICK_LONG_FORMULA V logaddexp(V a, V b) {
  // Equal infinities have no difference.
  return maximum(a, b) + log1p(exp(select(a == b, V(0), -abs(a - b))));
}

template <class V>
WICK_LONG_FORMULA V logaddexp2(V a, V b) {
  return maximum(a, b) + (log1p(exp(select(a == b, V(0), -abs(a - b)) * std::numbers::ln2)) / std::numbers::ln2);
}

/// A negative `eps` means that x is not clamped.
template <class V>
WICK_LONG_FORMULA V logit(V x, V eps) {
  const V p = select(eps < 0, x, select(x < eps, eps, select(x > 1 - eps, 1 - eps, x)));
  return log(p / (1 - p));
}

template <class V>
WICK_LONG_FORMULA V xlogy(V x, V y) {
  return select((x == 0) & !is_nan(y), V(0), x * log(y));
}

template <class V>
WICK_LONG_FORMULA V xlog1py(V x, V y) {
  return select((x == 0) & !is_nan(y), V(0), x * log1p(y));
}

template <class V>
WICK_LONG_FORMULA V entr(V x) {
  return select(x < 0, -infinity<V>(), select(x == 0, V(0), -x * log(select(x > 0, x, V(1)))));
}

template <class V>
WICK_LONG_FORMULA V sinc(V x) {
  const V angle = x * std::numbers::pi;
  return select(x == 0, V(1), sin(angle) / angle);
}

// The error function's kin.

/// exp(x^2) * erfc(x) for an x that is not negative. The series is that of (1 + 2x) times this.
template <class V>
WICK_FORMULA V scaled_tail(V x) {
  constexpr double kSeries[]{1.1775625741965601,
                             5.353904539615676e-03,
                             -0.093775503422842091,
                             0.054366525557443222,
                             -0.018976596707845208,
                             4.453426061462712e-03,
                             -6.33553171055315e-04,
                             1.7661719523172e-05,
                             1.2841532864057e-05,
                             -2.007228565906e-06,
                             -1.80752279041e-07,
                             7.5498283438e-08,
                             1.885668524e-09,
                             -2.699519050e-09,
                             -1.4600791e-11,
                             1.03616074e-10,
                             1.475716e-12,
                             -4.277340e-12,
                             -2.07922e-13,
                             1.81345e-13,
                             1.9734e-14,
                             -7.288e-15,
                             -1.517e-15,
                             2.35e-16,
                             1.00e-16};
  return chebyshev<12>(compressed(x, 3), kSeries) * (0.5 / (0.5 + x));
}

/// exp(sign * x^2). The exponential would magnify the square's rounding error, so that is put back.
template <class V>
WICK_FORMULA V exp_of_square(V x, V sign) {
  // Beyond this, the result is zero or infinite even in float64.
  const V size = minimum(abs(x), V(30));
  const V square = size * size;
  return exp(sign * square) * mul_add(sign, mul_add(size, size, -square), V(1));
}

template <class V>
WICK_FORMULA V complementary_erf(V x) {
  const V tail = scaled_tail(abs(x)) * exp_of_square(x, V(-1));
  return select(x < 0, 2 - tail, select(x == 0, V(1), tail));
}

template <class V>
WICK_LONG_FORMULA V erfcx(V x) {
  const V tail = select(x == 0, V(1), scaled_tail(abs(x)));
  return all_of(x >= 0) ? tail : select(x < 0, (2 * exp_of_square(x, V(1))) - tail, tail);
}

template <class V>
WICK_LONG_FORMULA V log_ndtr(V x) {
  const V z = x * (1 / std::numbers::sqrt2);
  const V scaled = 0.5 * scaled_tail(abs(z));
  return select(x < 0, log(scaled) - (0.5 * x * x), log1p(-scaled * exp_of_square(z, V(-1))));
}

/// The x for which erf(x) = y and erfc(x) = `tail`. The caller gives both, since either may have the digits that the
/// other has lost. Newton's method refines Winitzki's approximation, which is good to 2e-3.
template <class V>
WICK_LONG_FORMULA V inverse_of_erf_by_newton(V y, V tail) {
  constexpr double kWinitzki = 0.147;
  constexpr double kHalfRootOfPi = 0.5 / std::numbers::inv_sqrtpi;
  const auto is_central = y < 0.5;
  const V finite_tail = select(tail > 0, tail, V(1));
  const V log_tail = log(finite_tail);
  const V spread = -select(is_central, log1p(-minimum(y * y, V(0.25))), log_tail + log(2 - finite_tail));
  const V centre = (2 / (std::numbers::pi * kWinitzki)) - (0.5 * spread);
  const V root = sqrt(mul_add(centre, centre, spread / kWinitzki));
  V x = sqrt(select(centre > 0, spread / (kWinitzki * (root + centre)), root - centre));
  for (int step = 0; step < (kIsDouble<V> ? 3 : 2); ++step) {
    const V near = select(is_central, x, V(0));
    const V scaled = scaled_tail(select(is_central, V(1), x));
    const V change =
        select(is_central, (y - erf(near)) * exp(near * near), (log(scaled) - mul_add(x, x, log_tail)) * scaled);
    x = mul_add(change, V(kHalfRootOfPi), x);
  }
  return select(tail > 0, x, select(tail == 0, infinity<V>(), not_a_number<V>()));
}

/// The same. All but the far tails come from a series for x / y in -log(1 - y^2).
template <class V>
WICK_FORMULA V inverse_of_erf(V y, V tail) {
  constexpr double kSeries[]{1.6032187843614276e+00,
                             7.0651145983526287e-01,
                             -1.8563518253529174e-02,
                             -6.322936481916675e-03,
                             1.715274806521378e-03,
                             -1.00901712632364e-04,
                             -4.4727836856792e-05,
                             1.1536323222419e-05,
                             -2.17071080334e-07,
                             -4.17542982033e-07,
                             7.7869962359e-08,
                             3.872092257e-09,
                             -3.777038640e-09,
                             4.63865292e-10,
                             7.7701435e-11,
                             -3.1747634e-11,
                             2.023165e-12,
                             9.76560e-13,
                             -2.44251e-13,
                             -3.33e-16,
                             1.0214e-14,
                             -1.668e-15,
                             -1.52e-16,
                             9.5e-17};
  const V spread = -log(tail * (1 + y));
  const V near = y * chebyshev<11>(mul_add(spread, V(1.0 / 3), V(-1)), kSeries);
  return all_of(spread <= 6) ? near : select(spread <= 6, near, inverse_of_erf_by_newton(y, tail));
}

template <class V>
WICK_FORMULA V erfinv(V y) {
  return copysign(inverse_of_erf(abs(y), 1 - abs(y)), y);
}

template <class V>
WICK_FORMULA V ndtri(V p) {
  const V y = (2 * p) - 1;
  return copysign(inverse_of_erf(abs(y), 2 * minimum(p, 1 - p)) * std::numbers::sqrt2, y);
}

// The gamma function's kin.

/// The sum of B(2k) / divisor(k) * u^(k - 1) over the first Bernoulli numbers B(2), B(4) and so on.
template <class V, class Divisor>
WICK_FORMULA V bernoulli_series(V u, Divisor divisor) {
  constexpr double kBernoulli[]{1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
  V sum = 0;
  for (int k = kIsDouble<V> ? 8 : 3; k > 0; --k) sum = mul_add(sum, u, V(kBernoulli[k - 1] / divisor(k)));
  return sum;
}

/// Below 8, the recurrence leads to 2 + t with |t| <= 1/2. The series is that of lgamma(2 + t) / t, which makes the
/// zeros at 1 and 2 exact. From 8 on it is Stirling's series.
template <class V>
WICK_LONG_FORMULA V log_gamma(V argument) {
  constexpr double kSeries[]{0.41418612492156676,
                             0.16322170068760064,
                             -8.658972394126285e-03,
                             6.72751572600148e-04,
                             -6.1395569636282e-05,
                             6.110065797004e-06,
                             -6.41000303383e-07,
                             6.9622426928e-08,
                             -7.747248734e-09,
                             8.77407514e-10,
                             -1.00702669e-10,
                             1.1678602e-11,
                             -1.365687e-12,
                             1.60794e-13,
                             -1.9040e-14,
                             2.265e-15,
                             -2.71e-16,
                             3.2e-17};
  const auto holds = (argument > 0) & (argument < 1e30);
  const V x = select(holds, argument, V(1));
  const V whole = nearbyint(x);
  const V t = x - whole;
  V product = select(whole == 0, x * (1 + x), select(whole == 1, x, V(1)));
  for (int k = 2; k < 8; ++k) product = select(whole > k, product * (t + k), product);
  const V logarithm = log(select(x < 8, product, x));
  const V near = mul_add(t, chebyshev<9>(t + t, kSeries), select(whole < 2, -logarithm, logarithm));
  const V correction = bernoulli_series(1 / (x * x), [](int k) { return 2 * k * ((2 * k) - 1); }) / x;
  const V far = mul_add(x - 0.5, logarithm - 1, correction + (scalar_math::kHalfLogOfTwoPi - 0.5));
  const V fast = select(x < 8, near + 0, far);
  return all_of(holds) ? fast : select(holds, fast, lgamma(argument));
}

// These two reflect a negative x to 1 - x, move it up by their recurrence, and then sum an asymptotic series.

template <class V>
inline constexpr int kRecurrenceSteps = kIsDouble<V> ? 10 : 6;

template <class V>
WICK_LONG_FORMULA V digamma(V x) {
  V y = select(x < 0, 1 - x, x);
  V sum = 0;
  for (int k = 0; k < kRecurrenceSteps<V>; ++k, y = y + 1) sum = sum + (1 / y);
  const V u = 1 / (y * y);
  const V direct = log(y) - (0.5 / y) - (u * bernoulli_series(u, [](int k) { return 2 * k; })) - sum;
  if (all_of(x >= 0)) return direct;
  const V rest = x - nearbyint(x);
  const V reflected = direct - (std::numbers::pi / tan(rest * std::numbers::pi));
  return select(x < 0, select(rest == 0, not_a_number<V>(), reflected), direct);
}

template <class V>
WICK_LONG_FORMULA V trigamma(V x) {
  V y = select(x < 0, 1 - x, x);
  V sum = 0;
  for (int k = 0; k < kRecurrenceSteps<V>; ++k, y = y + 1) sum = sum + (1 / (y * y));
  const V u = 1 / (y * y);
  const V direct = sum + (0.5 * u) + (mul_add(u, bernoulli_series(u, [](int /*k*/) { return 1; }), V(1)) / y);
  if (all_of(x >= 0)) return direct;
  const V cosecant = std::numbers::pi / sin((x - nearbyint(x)) * std::numbers::pi);
  return select(x < 0, (cosecant * cosecant) - direct, direct);
}

template <class V>
WICK_LONG_FORMULA V zeta(V s, V q) {
  const auto is_whole = q == floor(q);
  const V value =
      select((s > 1) & ((q > 0) | (s == floor(s))), per_lane(scalar_math::HurwitzZeta(), s, q), not_a_number<V>());
  return select((s == 1) | ((s > 1) & (q <= 0) & is_whole), infinity<V>(), value);
}

template <bool kUpper, class V>
WICK_LONG_FORMULA V incomplete_gamma(V a, V x) {
  const auto is_none = (x == 0) | (a == infinity<V>());
  const auto is_all = (a == 0) | (x == infinity<V>());
  const auto is_valid = (a >= 0) & (x >= 0) & !(is_none & is_all);
  const auto is_inside = is_valid & !is_none & !is_all;
  const V share =
      per_lane(scalar_math::IncompleteGamma<kUpper>(), select(is_inside, a, V(1)), select(is_inside, x, V(1)));
  return select(is_inside, share, select(is_valid, select(kUpper ? is_none : is_all, V(1), V(0)), not_a_number<V>()));
}

// clang-format off
template <class V> WICK_FORMULA V igamma(V a, V x) { return incomplete_gamma<false>(a, x); }
template <class V> WICK_FORMULA V igammac(V a, V x) { return incomplete_gamma<true>(a, x); }
// clang-format on

// Modified Bessel functions of the first kind.

/// The series is that of sqrt(1 + |x|) times this.
template <class V>
WICK_LONG_FORMULA V i0e(V x) {
  constexpr double kSeries[]{0.550584990685414,
                             -0.23938370912492002,
                             0.1309785917434258,
                             -0.059839520601793657,
                             0.020363556492546824,
                             -3.162190535657241e-03,
                             -1.702341369891077e-03,
                             1.682764781055392e-03,
                             -7.42738177132854e-04,
                             1.75608686642611e-04,
                             -7.056413147670e-06,
                             -4.771850256137e-06,
                             -3.167077858122e-06,
                             2.974636034467e-06,
                             -6.68399754413e-07,
                             -6.9847072496e-08,
                             -1.1089154957e-08,
                             5.5152726436e-08,
                             -1.5671996278e-08,
                             -2.528757366e-09,
                             -2.33983531e-10,
                             1.523616944e-09,
                             -2.47395280e-10,
                             -1.35577589e-10,
                             -4.2685456e-11,
                             4.7879875e-11,
                             5.672742e-12,
                             -4.011427e-12,
                             -3.901013e-12,
                             6.93383e-13,
                             7.10278e-13,
                             1.59027e-13,
                             -1.64123e-13,
                             -6.4254e-14,
                             9.744e-15,
                             2.1555e-14,
                             3.579e-15,
                             -3.386e-15,
                             -2.329e-15,
                             5.7e-17,
                             5.68e-16,
                             2.27e-16,
                             -5.9e-17,
                             -8.1e-17,
                             -2.1e-17};
  return select(x == 0, V(1), chebyshev<19>(compressed(abs(x), 6), kSeries) / sqrt(1 + abs(x)));
}

/// The series is that of (1 + |x|)^1.5 / x times this.
template <class V>
WICK_LONG_FORMULA V i1e(V x) {
  constexpr double kSeries[]{0.47289515022906953,
                             -0.08740559641946942,
                             3.697948851831192e-03,
                             0.022746620068845164,
                             -0.021852144275425943,
                             0.013040768598597572,
                             -5.464186180796994e-03,
                             1.382410202691827e-03,
                             5.6116365089780e-05,
                             -2.58387530832447e-04,
                             1.36290445420361e-04,
                             -3.5886849557887e-05,
                             1.713468137765e-06,
                             1.715686016912e-06,
                             6.5581447432e-08,
                             -4.88146007188e-07,
                             1.87060846094e-07,
                             -8.596584827e-09,
                             -5.934148196e-09,
                             -5.923674750e-09,
                             4.556481669e-09,
                             -7.23958587e-10,
                             -9.3408373e-11,
                             -1.38460845e-10,
                             1.23683905e-10,
                             -2.0655706e-11,
                             -1.455304e-12,
                             -5.596644e-12,
                             3.794889e-12,
                             -3.52213e-13,
                             2.9174e-14,
                             -2.75366e-13,
                             1.07146e-13,
                             3.482e-15,
                             9.687e-15,
                             -1.2544e-14,
                             1.544e-15,
                             2.26e-16,
                             9.62e-16,
                             -3.72e-16,
                             -5.5e-17,
                             -4.6e-17,
                             5.1e-17};
  const V share = select(abs(x) == infinity<V>(), copysign(V(1), x), x / (1 + abs(x)));
  return chebyshev<17>(compressed(abs(x), 8), kSeries) * share / sqrt(1 + abs(x));
}

/// value * exp(|x|), in two steps, since the exponential alone overflows sooner.
template <class V>
WICK_LONG_FORMULA V unscaled(V value, V x) {
  const V root = exp(0.5 * abs(x));
  return select(root == infinity<V>(), copysign(root, value), value * root * root);
}

// clang-format off
template <class V> WICK_FORMULA V i0(V x) { return unscaled(i0e(x), x); }
template <class V> WICK_FORMULA V i1(V x) { return unscaled(i1e(x), x); }
// clang-format on

}  // namespace wick::formulas
