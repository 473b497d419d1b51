#pragma once

#include <wick/core/export.h>

#include <cmath>

// Special functions whose loops run for as long as the argument needs, so that they take one number at a time. They
// compute in float64, and leave invalid arguments to their formulas.

namespace wick::scalar_math {

inline constexpr double kHalfLogOfTwoPi = 0.91893853320467274178;
/// From here on, the five terms of `stirling_remainder` are exact in float64.
inline constexpr double kLeastForStirling = 16;
inline constexpr double kNegligible = 1e-16;

/// lgamma(x), less (x - 1/2) log(x) - x + log(2 pi) / 2.
WICK_HOST_DEVICE inline double stirling_remainder(double x) {
  const double u = 1 / (x * x);
  return ((1.0 / 12) - (u * ((1.0 / 360) - (u * ((1.0 / 1260) - (u * ((1.0 / 1680) - (u / 1188)))))))) / x;
}

/// lgamma of a positive number. The C library's writes to a global variable, on which threads would race.
WICK_HOST_DEVICE inline double log_gamma(double x) {
  double product = 1;
  while (x < kLeastForStirling) product *= x++;
  return ((x - 0.5) * std::log(x)) - x + kHalfLogOfTwoPi + stirling_remainder(x) - std::log(product);
}

/// The sum of (q + k)^-s over k from 0 on, for s > 1.
struct HurwitzZeta {
  template <class T>
  WICK_HOST_DEVICE T operator()(T exponent, T start) const {
    const double s = exponent;
    const double q = start;
    if (q > 0) return static_cast<T>(of_positive(s, q));
    // Here s is whole. The negative terms are a finite stretch of another such sum.
    const double fraction = q - std::floor(q);
    const double sign = std::fmod(s, 2.0) == 0 ? 1 : -1;
    return static_cast<T>(of_positive(s, fraction) + (sign * (of_positive(s, 1 - fraction) - of_positive(s, 1 - q))));
  }

  /// A few terms, and the Euler-Maclaurin formula for the rest.
  static WICK_HOST_DEVICE double of_positive(double s, double q) {
    constexpr int kDirectTerms = 9;
    // (2k)! / B(2k).
    constexpr double kDivisors[]{12,
                                 -720,
                                 30240,
                                 -1209600,
                                 47900160,
                                 -1.8924375803183792e9,
                                 7.47242496e10,
                                 -2.9501307279181642e12,
                                 1.1646782814350067e14,
                                 -4.5979787224074726e15};
    double sum = 0;
    for (int k = 0; k < kDirectTerms; ++k) {
      const double term = std::pow(q + k, -s);
      sum += term;
      if (term * (1 + ((q + k) / (s - 1))) < kNegligible * sum) return sum;
    }
    const double rest = q + kDirectTerms;
    const double first = std::pow(rest, -s);
    if (first == 0) return sum + (std::pow(rest, 1 - s) / (s - 1));
    sum += first * ((rest / (s - 1)) + 0.5);
    double derivative = first * s / rest;
    for (const double divisor : kDivisors) {
      sum += derivative / divisor;
      derivative *= (s + 1) * (s + 2) / (rest * rest);
      s += 2;
    }
    return sum;
  }
};

/// The share of the gamma function's integral that lies below x or, if `kUpper`, above it. Both arguments are positive
/// and finite.
template <bool kUpper>
struct IncompleteGamma {
  template <class T>
  WICK_HOST_DEVICE T operator()(T shape, T limit) const {
    // Near x = a the loops take some sqrt(a) steps, and from here on an expansion in 1 / a is good to 1e-13.
    constexpr double kLeastForTemme = 1e7;
    const double a = shape;
    const double x = limit;
    if (a >= kLeastForTemme) return static_cast<T>(by_temme(a, x));
    const bool finds_upper = x >= a + 1;
    const double share = density(a, x) * (finds_upper ? continued_fraction(a, x) : series(a, x));
    return static_cast<T>(finds_upper == kUpper ? share : 1 - share);
  }

  /// x / a - 1 - log(x / a).
  static WICK_HOST_DEVICE double deviance(double a, double x) {
    const double d = (x - a) / a;
    if (std::fabs(d) < 1e-3) return d * d * (0.5 - (d * ((1.0 / 3) - (d * (0.25 - (d * (0.2 - (d / 6))))))));
    return d - (d > -0.5 ? std::log1p(d) : std::log(x / a));
  }

  /// x^a e^-x / gamma(a).
  static WICK_HOST_DEVICE double density(double a, double x) {
    if (a < kLeastForStirling) return std::exp((a * std::log(x)) - x) * a / ::tgamma(a + 1);
    return std::sqrt(a) * std::exp((-a * deviance(a, x)) - kHalfLogOfTwoPi - stirling_remainder(a));
  }

  static WICK_HOST_DEVICE double series(double a, double x) {
    double term = 1 / a;
    double sum = term;
    while (term > kNegligible * sum) {
      term *= x / ++a;
      sum += term;
    }
    return sum;
  }

  /// Legendre's fraction, by Lentz's method.
  static WICK_HOST_DEVICE double continued_fraction(double a, double x) {
    constexpr int kMostSteps = 100000;
    double b = x + 1 - a;
    double numerators = 1e300;
    double denominators = 1 / b;
    double value = denominators;
    for (int k = 1; k < kMostSteps; ++k) {
      b += 2;
      denominators = 1 / (b - (k * (k - a) * denominators));
      numerators = b - (k * (k - a) / numerators);
      value *= numerators * denominators;
      if (std::fabs((numerators * denominators) - 1) < 4 * kNegligible) break;
    }
    return value;
  }

  /// The first two terms of Temme's uniform expansion.
  static WICK_HOST_DEVICE double by_temme(double a, double x) {
    const double eta = std::copysign(std::sqrt(2 * deviance(a, x)), x - a);
    const double factor =
        std::fabs(eta) < 1e-3 ? (-1.0 / 3) + (eta / 12) - (2 * eta * eta / 135) : (a / (x - a)) - (1 / eta);
    const double correction = factor * std::exp((-0.5 * a * eta * eta) - kHalfLogOfTwoPi) / std::sqrt(a);
    const double sign = kUpper ? 1 : -1;
    return (0.5 * std::erfc(sign * eta * std::sqrt(a / 2))) + (sign * correction);
  }
};

}  // namespace wick::scalar_math
