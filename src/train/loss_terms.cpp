#include "src/train/loss_terms.h"

#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include <algorithm>

namespace wick::train {

bool holds_indices(const Tensor& target) { return target.defined() && isIntegralType(target.scalar_type(), true); }

optional<int64_t> class_dim_of(const Tensor& scores, const Tensor& target) {
  if (scores.dim() < 2) return nullopt;
  for (const int64_t dim : {int64_t{1}, scores.dim() - 1}) {
    Dims others = scores.sizes();
    others.erase(dim);
    if (others == target.sizes()) return dim;
  }
  return nullopt;
}

LazyNumber count_kept(const Tensor& target, int64_t ignore_index) {
  return target.numel() == 0 ? LazyNumber() : LazyNumber((target.to(kLong) != ignore_index).sum());
}

LossTerms::LossTerms(bool keeps_scores, Tensor target, Tensor original_target)
    : keeps_scores_(keeps_scores),
      target_(std::move(target)),
      original_target_(std::move(original_target)),
      target_version_(target_.defined() ? target_._version() : 0) {}

LazyNumber LossTerms::count_kept_in(const Tensor& target, int64_t ignore_index) const {
  // A copy has a storage of its own, so a dense view of it with as many elements has all of them.
  const bool is_whole_copy = target_.defined() && original_target_.is_cpu() && !target_.is_cpu() &&
                             target.is_alias_of(target_) && target.numel() == target_.numel() &&
                             target.spec().is_dense() && target.scalar_type() == target_.scalar_type() &&
                             target_._version() == target_version_;
  return count_kept(is_whole_copy ? original_target_ : target, ignore_index);
}

void LossTerms::on_classification(Classification call) {
  // Beside a loss on the true classes, one on probabilities is an extra term, such as that of distillation.
  if (!calls_.empty() && holds_indices(calls_[0].target) != holds_indices(call.target)) {
    if (!holds_indices(call.target)) return;
    calls_.clear();
  }
  call.scores = keeps_scores_ ? call.scores.detach() : Tensor();
  calls_.push_back(std::move(call));
}

void LossTerms::on_unchecked_probabilities(const Tensor& probabilities) {
  const Tensor values = probabilities.detach();
  const Tensor least = values.min();
  probabilities_.emplace_back(where(least < 0, least, values.max()));
}

void LossTerms::clear() {
  calls_.clear();
  mean_terms_.reset();
}

LossTerms::Count LossTerms::count(const Criterion& loss, const Tensor& output, double examples) const {
  const auto unweighted = [](const LazyNumber& targets) { return Count{targets, targets}; };
  if (loss.ignore_index && holds_indices(target_) &&
      std::ranges::count(calls_, *loss.ignore_index, &Classification::ignore_index) == 0) {
    return unweighted(count_kept_in(target_, *loss.ignore_index));
  }
  if (!calls_.empty() && holds_indices(calls_[0].target)) {
    // Several calls are either parts of the batch, or heads that each count the same targets. A sum suits both.
    Count sum;
    for (const Classification& call : calls_) {
      const LazyNumber targets = count_kept_in(call.target, call.ignore_index);
      sum.targets += targets;
      sum.weight += call.total_weight.defined() ? LazyNumber(call.total_weight) : targets;
    }
    return sum;
  }
  if (mean_terms_) return unweighted(static_cast<double>(*mean_terms_));
  // The loss was written by hand. If the output has an element or a row of scores for each target, it is taken for the
  // mean over those.
  const bool is_per_target = target_.defined() && (output.numel() == target_.numel() || class_dim_of(output, target_));
  return unweighted(is_per_target ? static_cast<double>(target_.numel()) : examples);
}

}  // namespace wick::train
