#pragma once

#include <wick/train/metrics.h>

#include "src/ops/loss_observer.h"

namespace wick::train {

/// Watches a criterion as it runs on one batch, to learn which targets its mean is over.
class LossTerms final : public LossObserver {
 public:
  /// Unless `keeps_scores`, no scores are kept alive, and `classifications` has none.
  explicit LossTerms(bool keeps_scores) : keeps_scores_(keeps_scores) {}

  void on_classification(Classification call) override;
  void on_mean(int64_t terms) override { mean_terms_ = mean_terms_.value_or(0) + terms; }
  /// Forgets the losses so far.
  void clear();

  /// The calls of `cross_entropy` and `nll_loss`: those on class indices, or else those on probabilities.
  const std::vector<Classification>& classifications() const { return calls_; }

  struct Count {
    double targets;
    /// What the loss divides by. It differs from `targets` if classes have weights.
    double weight;
  };
  /// Call it once `loss` has run on the output and the target of that many examples.
  Count count(const Criterion& loss, const Tensor& output, const Tensor& target, double examples) const;

 private:
  bool keeps_scores_;
  std::vector<Classification> calls_;
  optional<int64_t> mean_terms_;
};

/// Whether the target is of a dtype in which an `ignore_index` has a meaning.
bool holds_indices(const Tensor& target);

/// The dimension that the scores have and the target lacks: the second, or else the last, as in a sequence model.
optional<int64_t> class_dim_of(const Tensor& scores, const Tensor& target);

/// The number of indices in a target that differ from `ignore_index`.
double count_kept(const Tensor& target, int64_t ignore_index);

}  // namespace wick::train
