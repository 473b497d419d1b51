#include <wick/nn/adaptive_softmax.h>

#include <wick/ops.h>

#include "src/ops/requirements.h"

namespace wick::nn {

AdaptiveLogSoftmaxWithLossImpl::AdaptiveLogSoftmaxWithLossImpl(int64_t in_features, int64_t n_classes,
                                                               std::vector<int64_t> cutoffs)
    : AdaptiveLogSoftmaxWithLossImpl(AdaptiveLogSoftmaxWithLossOptions(in_features, n_classes, std::move(cutoffs))) {}

AdaptiveLogSoftmaxWithLossImpl::AdaptiveLogSoftmaxWithLossImpl(AdaptiveLogSoftmaxWithLossOptions settings)
    : options(std::move(settings)) {
  AdaptiveLogSoftmaxWithLossImpl::reset();
}

ASMoutput AdaptiveLogSoftmaxWithLossImpl::forward(const Tensor& input, const Tensor& target) {
  return in_name_of("AdaptiveLogSoftmaxWithLoss", [&]() -> ASMoutput {
    require(
        target.dim() <= 1 && input.dim() == target.dim() + 1 && input.numel() == target.numel() * options.in_features(),
        "input {} and target {} must be [N, {}] and [N]", input.sizes(), target.sizes(), options.in_features());
    const Tensor rows = atleast_2d(input);
    const Tensor classes = target.flatten();
    require(((classes >= 0) & (classes < options.n_classes())).all().item<bool>(),
            "a target is not among the {} classes", options.n_classes());
    Tensor entries = classes.clone();
    Tensor output = rows.new_zeros(classes.sizes());
    for (int64_t i = 0; i < n_clusters; ++i) {
      const Tensor members = ((classes >= cutoffs[i]) & (classes < cutoffs[i + 1])).nonzero().squeeze(1);
      if (members.numel() == 0) continue;
      entries.index_fill_(0, members, shortlist_size + i);
      const Tensor within = tail->at<SequentialImpl>(i).forward(rows.index_select(0, members)).log_softmax(1);
      output = output.index_copy(
          0, members, within.gather(1, classes.index_select(0, members).unsqueeze(1) - cutoffs[i]).squeeze(1));
    }
    output = output + head(rows).log_softmax(1).gather(1, entries.unsqueeze(1)).squeeze(1);
    return {output.view(target.sizes()), -output.mean().item<double>()};
  });
}

Tensor AdaptiveLogSoftmaxWithLossImpl::log_prob(const Tensor& input) {
  const Tensor entries = head(input).log_softmax(-1);
  std::vector parts{entries.narrow(-1, 0, shortlist_size)};
  for (int64_t i = 0; i < n_clusters; ++i)
    parts.push_back(tail->at<SequentialImpl>(i).forward(input).log_softmax(-1) +
                    entries.narrow(-1, shortlist_size + i, 1));
  return cat(parts, -1);
}

void AdaptiveLogSoftmaxWithLossImpl::reset() {
  cutoffs = options.cutoffs();
  n_clusters = std::ssize(cutoffs);
  cutoffs.push_back(options.n_classes());
  check(n_clusters > 0 && cutoffs[0] > 0 &&
            std::ranges::adjacent_find(cutoffs, std::greater_equal()) == cutoffs.end() && options.div_value() > 0,
        "AdaptiveLogSoftmaxWithLoss",
        "the cutoffs are {} and div_value is {}; make them positive, and let the cutoffs rise to less than {}",
        IntArrayRef(options.cutoffs()), options.div_value(), options.n_classes());
  shortlist_size = cutoffs[0];
  head_size = shortlist_size + n_clusters;
  head = register_module("head", Linear(LinearOptions(options.in_features(), head_size).bias(options.head_bias())));
  tail = register_module("tail", ModuleList());
  for (int64_t i = 0; i < n_clusters; ++i) {
    const int64_t features =
        Scalar(std::floor(static_cast<double>(options.in_features()) / std::pow(options.div_value(), i + 1))).toLong();
    tail->push_back(Sequential(Linear(LinearOptions(options.in_features(), features).bias(false)),
                               Linear(LinearOptions(features, cutoffs[i + 1] - cutoffs[i]).bias(false))));
  }
}

void AdaptiveLogSoftmaxWithLossImpl::reset_parameters() {
  for (const auto& module : modules(/*include_self=*/false)) {
    if (auto* layer = module->as<Linear>()) layer->reset_parameters();
  }
}

void AdaptiveLogSoftmaxWithLossImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::AdaptiveLogSoftmaxWithLoss";
}

}  // namespace wick::nn
