#pragma once

#include <wick/train/metrics.h>

#include "src/ops/loss_observer.h"
#include "src/train/lazy_number.h"

namespace wick::train {

/// Watches a criterion as it runs on one batch, to learn which targets its mean is over.
class LossTerms final : public LossObserver {
 public:
  /// Unless `keeps_scores`, no scores are kept alive, and `classifications` has none. `target` is the batch's, which
  /// was moved from `original_target`.
  LossTerms(bool keeps_scores, Tensor target, Tensor original_target);

  void on_classification(Classification call) override;
  void on_mean(int64_t terms) override { mean_terms_ = mean_terms_.value_or(0) + terms; }
  void on_unchecked_probabilities(const Tensor& probabilities) override;
  /// Forgets the losses so far.
  void clear();

  /// The calls of `cross_entropy` and `nll_loss`: those on class indices, or else those on probabilities.
  const std::vector<Classification>& classifications() const { return calls_; }
  /// One element of each tensor of unchecked probabilities, which is out of range if any is. `clear` keeps them.
  const std::vector<LazyNumber>& probabilities() const { return probabilities_; }

  struct Count {
    LazyNumber targets;
    /// What the loss divides by. It differs from `targets` if classes have weights.
    LazyNumber weight;
  };
  /// Call it once `loss` has run on the output and the target of that many examples.
  Count count(const Criterion& loss, const Tensor& output, double examples) const;
  /// `count_kept`, which for a target that came from the CPU is done there.
  LazyNumber count_kept_in(const Tensor& target, int64_t ignore_index) const;

 private:
  bool keeps_scores_;
  Tensor target_;
  Tensor original_target_;
  /// The target's version when it was moved.
  int64_t target_version_;
  std::vector<Classification> calls_;
  optional<int64_t> mean_terms_;
  std::vector<LazyNumber> probabilities_;
};

/// Whether the target is of a dtype in which an `ignore_index` has a meaning.
bool holds_indices(const Tensor& target);

/// The dimension that the scores have and the target lacks: the second, or else the last, as in a sequence model.
optional<int64_t> class_dim_of(const Tensor& scores, const Tensor& target);

/// The number of indices in a target that differ from `ignore_index`.
LazyNumber count_kept(const Tensor& target, int64_t ignore_index);

}  // namespace wick::train
