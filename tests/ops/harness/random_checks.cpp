#include "tests/ops/harness/checks.h"

#include "tests/support/scopes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

// The seeds are fixed, so these checks pass or fail the same way on every run.

namespace wick::test {
namespace {

/// The largest distance between the share of values up to some point and the probability of that.
double largest_gap(Array sample, const Distribution& expected) {
  std::ranges::sort(sample.values);
  double gap = 0;
  for (int64_t i = 0; i < sample.numel(); ++i) {
    if (i + 1 < sample.numel() && sample.values[i + 1] == sample.values[i]) continue;
    const double share = static_cast<double>(i + 1) / static_cast<double>(sample.numel());
    gap = std::max(gap, std::abs(share - expected.cdf(static_cast<double>(sample.values[i]))));
  }
  return gap;
}

Real correlation(const Array& sample, int64_t lag) {
  const Real mean = std::accumulate(sample.values.begin(), sample.values.end(), Real(0)) / sample.numel();
  Real covariance = 0;
  Real variance = 0;
  for (int64_t i = 0; i + lag < sample.numel(); ++i) {
    covariance += (sample.values[i] - mean) * (sample.values[i + lag] - mean);
    variance += (sample.values[i] - mean) * (sample.values[i] - mean);
  }
  return covariance / variance;
}

void verify_distribution(const Array& sample, const Distribution& expected) {
  for (const Real value : sample.values) {
    demand(std::isfinite(value) && value >= expected.low && value < expected.high, value, " is out of range");
  }
  const double noise = 1 / std::sqrt(static_cast<double>(sample.numel()));
  // By Kolmogorov's law a true sample has a gap above 2.5 / sqrt(n) less than once in 100,000 times.
  const double gap = largest_gap(sample, expected);
  demand(gap < (2.5 * noise) + epsilon_of(sample.dtype), "the distribution is off by ", gap);
  // These are the distances at which a kernel might reuse a Philox word, block or vector.
  for (const int64_t lag : {1, 2, 4, 8, 16, 32, 64}) {
    demand(std::abs(correlation(sample, lag)) < 5 * noise, "elements ", lag, " apart are correlated");
  }
}

}  // namespace

void check_distribution(const Row& row, const TestDevice& where) {
  for (const ScalarType dtype : where.dtypes()) {
    const Trial trial(row, where.device, dtype, row.samples.back());
    if (!trial.is_supported()) continue;
    trial.explain([&] { return row.forms.front().label; },
                  [&] {
                    manual_seed(1);
                    const Array sample = trial.run(row.forms.front()).front();
                    demand(sample.dtype == trial.result_dtype(), "the result is ", sample.dtype);
                    verify_distribution(sample, row.distribution);
                  });
  }
}

void check_reproducibility(const Row& row, const TestDevice& where) {
  const Trial trial(row, where.device, row.dtypes.has(kFloat) ? kFloat : kBool, row.samples.back());
  const auto draw = [&](const CallForm& form, uint64_t seed, int threads,
                        Arrangement arrangement = Arrangement::Contiguous) {
    const ThreadCount count(threads);
    manual_seed(seed);
    return trial.run(form, arrangement);
  };
  const CallForm& first = row.forms.front();
  const Arrays original = draw(first, 1, 1);
  demand(!identical(original, trial.run(first)), row.name, ": a second call repeated the first");
  demand(!identical(original, draw(first, 2, 1)), row.name, ": another seed gave the same values");
  demand(identical(original, draw(first, 1, 1, Arrangement::Sliced)), row.name, ": the values depend on the strides");
  for (const CallForm& form : row.forms) {
    demand(identical(original, draw(form, 1, 3)), form.label, ": the same seed gave other values on three threads");
  }
}

}  // namespace wick::test
