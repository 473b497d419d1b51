#pragma once

#include <wick/ops/random.h>

#include "kernels/common/loops/ranges.h"
#include "kernels/common/random.h"

// Poisson and binomial numbers. A small mean is found by searching the distribution function, and a large one by the
// transformed rejection of Hörmann: "The transformed rejection method for generating Poisson random variables" (1993)
// and "The generation of binomial random variates" (1993).

namespace wick::loops {

/// As many uniform numbers as one element needs. Its counter gives the first, and the key of the others.
class Draws {
 public:
  WICK_HOST_DEVICE Draws(PhiloxState state, int64_t element)
      : words_(philox(state.seed, state.counter + element)), key_(words_.c | (uint64_t{words_.d} << 32)) {}

  WICK_HOST_DEVICE double next() {
    if (count_ % 2 == 1) words_ = philox(key_, count_);
    const bool takes_first = count_ == 0 || count_ % 2 == 1;
    ++count_;
    return unit_interval<double>(takes_first ? words_.a | (uint64_t{words_.b} << 32)
                                             : words_.c | (uint64_t{words_.d} << 32));
  }

 private:
  PhiloxWords words_;
  uint64_t key_;
  uint64_t count_ = 0;
};

inline constexpr double kLeastRejectedMean = 10;

/// log(k!), by Stirling's series. Unlike `lgamma`, it writes no global.
WICK_HOST_DEVICE inline double log_factorial(double k) {
  double shifted = 1;
  for (k += 1; k < 8; k += 1) shifted *= k;
  const double square = 1 / (k * k);
  return ((k - 0.5) * std::log(k)) - k + 0.9189385332046727 +
         (((1.0 / 12) - (square * ((1.0 / 360) - (square / 1260)))) / k) - std::log(shifted);
}

/// The first k at which the probabilities add up to more than `u`. `ratio(k)` leads from that of k to the next.
template <class Ratio>
WICK_HOST_DEVICE double search_distribution(double u, double probability, const Ratio& ratio) {
  double k = 0;
  for (; u >= probability && probability > 0; k += 1) {
    u -= probability;
    probability *= ratio(k);
  }
  return k;
}

WICK_HOST_DEVICE inline double draw_poisson(Draws& draws, double mean) {
  if (!std::isfinite(mean)) return mean;
  if (mean < kLeastRejectedMean)
    return search_distribution(draws.next(), std::exp(-mean), [=](double k) { return mean / (k + 1); });
  const double b = 0.931 + (2.53 * std::sqrt(mean));
  const double a = (0.02483 * b) - 0.059;
  while (true) {
    const double u = draws.next() - 0.5;
    const double v = draws.next();
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((((2 * a / edge) + b) * u) + mean + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - (3.6224 / (b - 2))) return k;
    if (k < 0 || (edge < 0.013 && v > edge)) continue;
    const double hat = (1.1239 + (1.1328 / (b - 3.4))) / ((a / (edge * edge)) + b);
    if (std::log(v * hat) <= (k * std::log(mean)) - mean - log_factorial(k)) return k;
  }
}

/// `p` is at most a half.
WICK_HOST_DEVICE inline double draw_rare_successes(Draws& draws, double n, double p) {
  const double odds = p / (1 - p);
  if (n * p < kLeastRejectedMean)
    return std::min(n, search_distribution(draws.next(), std::exp(n * std::log1p(-p)),
                                           [=](double k) { return odds * (n - k) / (k + 1); }));
  const double deviation = std::sqrt(n * p * (1 - p));
  const double b = 1.15 + (2.53 * deviation);
  const double a = (0.0248 * b) + (0.01 * p) - 0.0873;
  const double peak = std::floor((n + 1) * p);
  while (true) {
    const double u = draws.next() - 0.5;
    const double v = draws.next();
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((((2 * a / edge) + b) * u) + (n * p) + 0.5);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07 && v <= 0.92 - (4.2 / b)) return k;
    const double hat = (2.83 + (5.1 / b)) * deviation / ((a / (edge * edge)) + b);
    if (std::log(v * hat) <= log_factorial(peak) + log_factorial(n - peak) - log_factorial(k) - log_factorial(n - k) +
                                 ((k - peak) * std::log(odds)))
      return k;
  }
}

WICK_HOST_DEVICE inline double draw_binomial(Draws& draws, double n, double p) {
  if (n <= 0 || p <= 0) return 0;
  if (p >= 1) return n;
  if (!std::isfinite(n * p)) return n * p;
  return p <= 0.5 ? draw_rare_successes(draws, n, p) : n - draw_rare_successes(draws, n, 1 - p);
}

template <class Loops, class T>
void draw_counts(T* counts, int64_t count, const T* trials, const T* rates, PhiloxState state) {
  Loops::run(count, 50, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      Draws draws(state, i);
      counts[i] =
          static_cast<T>(trials == nullptr ? draw_poisson(draws, rates[i]) : draw_binomial(draws, trials[i], rates[i]));
    }
  });
}

template <class Loops>
void random_counts_kernel(const Tensor& out, const Tensor& trials, const Tensor& rate, const Generator& generator) {
  visit_widened(out.scalar_type(), [&]<class T> {
    const DenseOutput<T> counts(out);
    draw_counts<Loops>(counts.data(), out.numel(), DenseInput<T>(trials).data(), DenseInput<T>(rate).data(),
                       generator.reserve(out.numel()));
    counts.commit();
  });
}

}  // namespace wick::loops
