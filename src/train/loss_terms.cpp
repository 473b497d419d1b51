#include "src/train/loss_terms.h"

#include <wick/ops/operators.h>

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

double count_kept(const Tensor& target, int64_t ignore_index) {
  return (target.to(kLong) != ignore_index).sum().item<double>();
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

void LossTerms::clear() {
  calls_.clear();
  mean_terms_.reset();
}

LossTerms::Count LossTerms::count(const Criterion& loss, const Tensor& output, const Tensor& target,
                                  double examples) const {
  const auto unweighted = [](auto targets) {
    return Count{static_cast<double>(targets), static_cast<double>(targets)};
  };
  if (loss.ignore_index && holds_indices(target) &&
      std::ranges::count(calls_, *loss.ignore_index, &Classification::ignore_index) == 0) {
    return unweighted(count_kept(target, *loss.ignore_index));
  }
  if (!calls_.empty() && holds_indices(calls_[0].target)) {
    // Several calls are either parts of the batch, or heads that each count the same targets. A sum suits both.
    Count sum{0, 0};
    for (const Classification& call : calls_) {
      const double targets = count_kept(call.target, call.ignore_index);
      sum.targets += targets;
      sum.weight += call.total_weight.defined() ? call.total_weight.item<double>() : targets;
    }
    return sum;
  }
  if (mean_terms_) return unweighted(*mean_terms_);
  // The loss was written by hand. If the output has an element or a row of scores for each target, it is taken for the
  // mean over those.
  const bool is_per_target = target.defined() && (output.numel() == target.numel() || class_dim_of(output, target));
  return is_per_target ? unweighted(target.numel()) : unweighted(examples);
}

}  // namespace wick::train
