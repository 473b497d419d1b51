// Elementary and special functions beyond the common ones.

#include "tests/ops/rows/rows.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace wick::test {
namespace {

constexpr double kSpecialError = 16;

/// The error allowed is relative to the result plus 1, since many of these functions pass through 0.
template <class F>
Row& follows(Row& row, F function) {
  row.gives(floating).is(Trait::Elementwise).is(Trait::Promotes).is(Trait::NeedsOrdinaryValues).is(Trait::AnyZeroSign);
  return row.on_each({{2, 3}, {}, {3, 0}, {131}}).within(kSpecialError).expect([function](const Arrays& in) {
    return with_error_of(1, tabulate(in[0].sizes, [&](const Ints& at) -> Real {
                           if constexpr (std::is_invocable_v<F, Real>) {
                             return function(in[0].at(at));
                           } else {
                             return function(in[0].at(at), in[1].at(at));
                           }
                         }));
  });
}

Real normal_share(Real x) { return std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; }

/// By bisection.
Real normal_quantile(Real share) {
  if (std::isnan(share) || share <= 0 || share >= 1) return share == 0 ? -kInf : share == 1 ? kInf : kNan;
  Real x = 0;
  for (int step = 3; step > -62; --step) x += std::ldexp(normal_share(x) < share ? 1.0L : -1.0L, step);
  return x;
}

/// The first terms, and Euler and Maclaurin's estimate of the others. For s = 1 it leaves out an infinite constant.
Real hurwitz(Real s, Real q) {
  constexpr int kTerms = 200;
  const Real end = q + kTerms;
  Real sum = (s == 1 ? -std::log(end) : std::pow(end, 1 - s) / (s - 1)) +
             (std::pow(end, -s) * (0.5L + (s / end / 12) - (s * (s + 1) * (s + 2) / std::pow(end, 3) / 720)));
  for (int k = 0; k < kTerms; ++k) sum += std::pow(q + k, -s);
  return sum;
}

Real lower_gamma_share(Real a, Real x) {
  if (x == 0 || a == 0) return x == a ? kNan : x == 0 ? 0 : 1;
  Real sum = 0;
  for (int k = 0; k < 80; ++k) sum += std::exp(((a + k) * std::log(x)) - x - std::lgamma(a + k + 1));
  return sum;
}

Real bessel(int order, Real x) { return std::cyl_bessel_i(order, std::abs(x)) * (order == 1 && x < 0 ? -1 : 1); }
Real times_log(Real x, Real logarithm) { return x == 0 ? 0 : x * logarithm; }

void add_transcendental_rows(Table& table) {
  constexpr Operand kAboveOne = kX.in(1.25, 4);
  constexpr Operand kShare = kX.in(0.1, 0.9).of(kDouble);
  constexpr Operand kSecond = kY.in(0.5, 3);
  follows(table.add(FORMS(asinh), kX), [](Real x) { return std::asinh(x); });
  follows(table.add(FORMS(acosh), kAboveOne), [](Real x) { return std::acosh(x); });
  follows(table.add(FORMS(atanh), kX.in(-0.9, 0.9)), [](Real x) { return std::atanh(x); });
  follows(table.add(FORMS(erfc), kX), [](Real x) { return std::erfc(x); });
  follows(table.add(FORMS(special_erfcx), kX.in(0, 5)), [](Real x) { return std::exp(x * x) * std::erfc(x); });
  follows(table.add(FORMS(erfinv), kShare), [](Real x) {
    return normal_quantile((1 + x) / 2) / std::numbers::sqrt2_v<Real>;
  }).gives(kDouble);
  follows(table.add(FORMS(special_ndtri), kShare), normal_quantile).gives(kDouble);
  follows(table.add(FORMS(logit), kShare), [](Real x) { return std::log(x / (1 - x)); }).gives(kDouble);
  follows(table.add(FORMS(special_log_ndtr), kX.in(-6, 3)), [](Real x) { return std::log(normal_share(x)); });
  follows(table.add(FORMS(lgamma), kAboveOne), [](Real x) { return std::lgamma(x); });
  follows(table.add(FORMS(digamma), kAboveOne), [](Real x) { return -hurwitz(1, x); });
  follows(table.add(FORMS(special_zeta), kX.in(2, 4).constant().of(kDouble), kSecond.of(kDouble)), hurwitz)
      .gives(kDouble);
  follows(table.add(FORMS(igamma), kAboveOne.constant(), kSecond), lower_gamma_share).takes(kAnyDtype);
  follows(table.add(FORMS(igammac), kAboveOne.constant(), kSecond),
          [](Real a, Real x) { return 1 - lower_gamma_share(a, x); });
  follows(table.add(FORMS(i0), kX), [](Real x) { return bessel(0, x); });
  follows(table.add(FORMS(special_i1), kX), [](Real x) { return bessel(1, x); });
  follows(table.add(FORMS(special_i0e), kX.in(-30, 30)), [](Real x) { return bessel(0, x) * std::exp(-std::abs(x)); });
  follows(table.add(FORMS(special_i1e), kX.in(-30, 30)), [](Real x) { return bessel(1, x) * std::exp(-std::abs(x)); });
  follows(table.add(FORMS(special_entr), kAboveOne), [](Real x) { return -times_log(x, std::log(x)); });
  follows(table.add(FORMS(sinc), kX),
          [](Real x) { return x == 0 ? 1 : std::sin(std::numbers::pi_v<Real> * x) / (std::numbers::pi_v<Real> * x); });
  follows(table.add(FORMS(xlogy), kX, kSecond), [](Real x, Real y) { return times_log(x, std::log(y)); });
  follows(table.add(FORMS(special_xlog1py), kX, kSecond), [](Real x, Real y) { return times_log(x, std::log1p(y)); });
  follows(table.add(FORMS(logaddexp), kX, kY), [](Real x, Real y) { return std::log(std::exp(x) + std::exp(y)); });
  follows(table.add(FORMS(logaddexp2), kX, kY), [](Real x, Real y) { return std::log2(std::exp2(x) + std::exp2(y)); });
}

void add_digit_rows(Table& table) {
  table.add(FORMS(frac), kX).takes(kFloats).maps([](double x) { return x - std::trunc(x); }).is(Trait::AnyZeroSign);
  table.add(FORMS(signbit), kX)
      .gives(kBool)
      .maps([](double x) { return std::signbit(x); })
      .is(Trait::NeedsOrdinaryValues);
  table.add(FORMS(copysign), kX, kY)
      .gives(floating)
      .maps([](double x, double y) { return std::copysign(x, y); })
      .is(Trait::NeedsOrdinaryValues);
  table.add(FORMS(fmax), kX, kY)
      .maps([](double x, double y) { return std::fmax(x, y); })
      .maps_integers([](Wide x, Wide y) { return std::max(x, y); })
      .is(Trait::AnyZeroSign);
  table.add(FORMS(fmin), kX, kY)
      .maps([](double x, double y) { return std::fmin(x, y); })
      .maps_integers([](Wide x, Wide y) { return std::min(x, y); })
      .is(Trait::AnyZeroSign);
  const auto of_pairs = [](Row& row, Real (*function)(Real, Real)) -> Row& {
    return row.on_each({{2, 3}, {}, {131}})
        .is(Trait::NeedsOrdinaryValues)
        .is(Trait::AnyZeroSign)
        .is(Trait::Elementwise)
        .expect([function](const Arrays& in) {
          return tabulate(in[0].sizes, [&](const Ints& at) { return function(in[0].at(at), in[1].at(at)); });
        });
  };
  of_pairs(table.add(FORMS(heaviside), kX.constant(), kY.constant()),
           [](Real x, Real y) -> Real { return x == 0 ? y : x > 0; });
  of_pairs(table.add(FORMS(nextafter), kX.constant().of(kDouble), kY.constant().of(kDouble)),
           [](Real x, Real y) -> Real { return std::nextafter(static_cast<double>(x), static_cast<double>(y)); })
      .gives(kDouble);
  const Operand first = kX.in(0, 40).of(kLong);
  const Operand second = kY.in(0, 12).of(kLong);
  of_pairs(table.add(FORMS(gcd), first, second), [](Real x, Real y) -> Real {
    return std::gcd(std::lround(x), std::lround(y));
  }).gives(kLong);
  of_pairs(table.add(FORMS(lcm), first, second), [](Real x, Real y) -> Real {
    return std::lcm(std::lround(x), std::lround(y));
  }).gives(kLong);
  of_pairs(table.add(FORMS(bitwise_left_shift), first, second), [](Real x, Real y) {
    return x * std::exp2(y);
  }).gives(kLong);
  of_pairs(table.add(FORMS(bitwise_right_shift), first, second), [](Real x, Real y) {
    return std::floor(x / std::exp2(y));
  }).gives(kLong);
  table.add(Forms("frexp", [](const Tensor& x) { return std::get<0>(x.frexp()); }), kX.nonzero())
      .takes(kFloats)
      .on({2, 3})
      .is(Trait::NeedsOrdinaryValues)
      .expect([](const Arrays& in) {
        return tabulate(in[0].sizes,
                        [&](const Ints& at) { return std::scalbn(in[0].at(at), -std::ilogb(in[0].at(at)) - 1); });
      });
}

void add_gate_rows(Table& table) {
  const auto activates = [](Row& row, Real (*function)(Real)) -> Row& {
    return row.takes(kFloats)
        .on_each({{2, 3}, {}, {131}})
        .within(kSpecialError)
        .is(Trait::Elementwise)
        .is(Trait::AnyZeroSign)
        .is(Trait::NeedsOrdinaryValues)
        .expect([function](const Arrays& in) {
          return tabulate(in[0].sizes, [&](const Ints& at) { return function(in[0].at(at)); });
        });
  };
  activates(table.add(FORMS(mish), kX.in(-5, 5)), [](Real x) { return x * std::tanh(std::log1p(std::exp(x))); });
  activates(table.add(FORMS(hardshrink), kX, 0.75), [](Real x) { return std::abs(x) <= 0.75 ? 0 : x; });
  activates(table.add(FORMS(softshrink), kX, 0.75), [](Real x) { return x - std::clamp<Real>(x, -0.75, 0.75); });
  activates(table.add(FORMS(threshold), kX, 1, 3), [](Real x) { return x <= 1 ? 3 : x; }).takes(kNumbers);
  table.add(FORMS(prelu), kX, kY)
      .takes(kFloats)
      .on({2, 3, 2}, {3})
      .on({4}, {1})
      .refuses({{2, 3}, {2}})
      .within(1)
      .is(Trait::NeedsOrdinaryValues)
      .is(Trait::AnyZeroSign)
      .expect([](const Arrays& in) {
        return tabulate(in[0].sizes, [&](const Ints& at) {
          return in[0].at(at) * (in[0].at(at) > 0 ? 1 : in[1].at(at[at.size() > 1 ? 1 : 0]));
        });
      });
  table.add(FORMS(glu), kX)
      .takes(kFloats)
      .on({2, 4})
      .refuses({{2, 3}})
      .within(kSpecialError)
      .is(Trait::NeedsOrdinaryValues)
      .expect([](const Arrays& in) {
        return tabulate({2, 2},
                        [&](const Ints& at) { return in[0].at(at) / (1 + std::exp(-in[0].at({at[0], at[1] + 2}))); });
      });
}

}  // namespace

void add_special_rows(Table& table) {
  add_transcendental_rows(table);
  add_digit_rows(table);
  add_gate_rows(table);
}

}  // namespace wick::test
