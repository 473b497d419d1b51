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

/// The scores of one batch, which the host may not have read yet.
struct BatchScores {
  struct Mean {
    size_t metric;
    LazyNumber weight;
    LazyNumber value;
  };

  /// Appends the address of each of its numbers.
  void list_numbers(std::vector<LazyNumber*>& numbers);

  double examples = 0;
  LossTerms::Count count{};
  LazyNumber loss{};
  /// A metric that follows the loss has one for each of its calls.
  std::vector<Mean> metrics{};
  /// Each is yet to be checked for being from 0 to 1.
  std::vector<LazyNumber> probabilities{};
};

/// Applies a model, a loss and metrics to batches.
class Scorer {
 public:
  /// It keeps references to its arguments. Its own errors are attributed to `op`.
  Scorer(const char* op, const detail::AnyModel& model, const Criterion& loss, const std::vector<Metric>& metrics);

  Totals zero() const { return Totals(metrics_.size()); }
  Scores means_of(const Totals& totals) const;

  struct Outcome {
    /// Undefined if the batch is known to have no weight: it has no examples, or its targets are all ignored.
    Tensor loss;
    BatchScores scores;
  };
  /// It does not wait for a GPU. `is_read_next` promises that the scores are read before the loader is asked for
  /// another batch, which spares a pinned batch a copy on the host.
  Outcome run(const detail::Batch& batch, bool is_read_next) const;
  /// The scores must have been read. Throws if the batch's weight or one of its probabilities is invalid.
  Totals totals_of(const BatchScores& scores) const;
  /// Runs the batches in evaluation mode, and stops early if `goes_on` returns false.
  Totals evaluate(const detail::AnyBatches& batches, FunctionRef<bool()> goes_on) const;

 private:
  void score(const detail::Batch& batch, Outcome& outcome) const;
  /// Whether a batch turns out to have no targets that count, which may take a wait. `targets` is 0 if not yet counted.
  bool lacks_targets(const detail::Batch& batch, LazyNumber targets) const;
  void add_metrics(BatchScores& batch, const Tensor& output, const Tensor& target, const LossTerms& terms) const;

  const char* op_;
  const detail::AnyModel& model_;
  const Criterion& loss_;
  const std::vector<Metric>& metrics_;
  optional<Device> device_;
};

}  // namespace wick::train
