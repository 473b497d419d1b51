#pragma once

#include <wick/train/fit.h>

#include "src/train/loss_terms.h"

namespace wick::train {

/// Sums that add up over batches and ranks: the number of examples, and then two for each score. The loss is score 0.
class Totals {
 public:
  explicit Totals(size_t metrics) : sums(1 + (2 * (1 + metrics))) {}

  double examples() const { return sums[0]; }
  /// What the sum of a score is divided by: the number of its targets, or the sum of their classes' weights.
  double weight(size_t score = 0) const { return sums[1 + (2 * score)]; }
  double mean(size_t score = 0) const { return sums[2 + (2 * score)] / weight(score); }
  void add(size_t score, double weight, double mean);
  void operator+=(const Totals& other);
  /// In each score that is weighted by examples, gives an example the weight that it has on average in `later`.
  void reweight_like(const Totals& later);

  std::vector<double> sums;
};

/// Applies a model, a loss and metrics to batches.
class Scorer {
 public:
  /// It keeps references to its arguments. Its own errors are attributed to `op`.
  Scorer(const char* op, const detail::AnyModel& model, const Criterion& loss, const std::vector<Metric>& metrics);

  Totals zero() const { return Totals(metrics_.size()); }
  Scores means_of(const Totals& totals) const;

  struct Outcome {
    /// Undefined for a batch with no examples, or whose targets are all ignored.
    Tensor loss;
    Totals totals;
  };
  Outcome run(const detail::Batch& batch) const;
  /// Runs the batches in evaluation mode, and stops early if `goes_on` returns false.
  Totals evaluate(const detail::AnyBatches& batches, FunctionRef<bool()> goes_on) const;

 private:
  void add_metrics(Totals& totals, const Tensor& output, const Tensor& target, const LossTerms& terms,
                   double targets) const;

  const char* op_;
  const detail::AnyModel& model_;
  const Criterion& loss_;
  const std::vector<Metric>& metrics_;
  optional<Device> device_;
};

}  // namespace wick::train
