#include <wick/nn/loss.h>

#include <wick/core/warning.h>
#include <wick/ops/loss.h>

#include "src/core/check.h"
#include "src/nn/loss_options.h"
#include "src/ops/loss_reduction.h"

namespace wick::nn {
namespace {

/// Returns `loss`, and warns if it came from operands that were broadcast: [N, 1] against [N] compares every pair.
Tensor warn_if_broadcast(const char* name, const Tensor& input, const Tensor& target, Tensor loss) {
  if (input.sizes() != target.sizes()) {
    detail::warn_once(
        name, fmt::format("{}: the target has sizes {} and the input {}, so they were broadcast, which likely gives "
                          "a wrong loss; give them the same sizes",
                          name, describe(target.sizes()), describe(input.sizes())));
  }
  return loss;
}

}  // namespace

Tensor functional::mse_loss(const Tensor& input, const Tensor& target, const MSELossFuncOptions& options) {
  return warn_if_broadcast("mse_loss", input, target, wick::mse_loss(input, target, kind_of(options.reduction())));
}

Tensor functional::nll_loss(const Tensor& input, const Tensor& target, const NLLLossFuncOptions& options) {
  return wick::nll_loss(input, target, options.weight(), kind_of(options.reduction()), options.ignore_index());
}

Tensor functional::cross_entropy(const Tensor& input, const Tensor& target, const CrossEntropyFuncOptions& options) {
  return cross_entropy_loss(input, target, options.weight(), kind_of(options.reduction()), options.ignore_index(),
                            options.label_smoothing());
}

Tensor functional::l1_loss(const Tensor& input, const Tensor& target, const L1LossFuncOptions& options) {
  return warn_if_broadcast("l1_loss", input, target, wick::l1_loss(input, target, kind_of(options.reduction())));
}

Tensor functional::smooth_l1_loss(const Tensor& input, const Tensor& target, const SmoothL1LossFuncOptions& options) {
  return warn_if_broadcast(
      "smooth_l1_loss", input, target,
      wick::smooth_l1_loss(input, target, kind_of(options.reduction()), options.beta().value_or(1)));
}

Tensor functional::smooth_l1_loss(const Tensor& input, const Tensor& target, const SmoothL1LossFuncOptions& options,
                                  double beta) {
  check(!options.beta(), "smooth_l1_loss", "beta is given both in the options and as {}; give it once", beta);
  return warn_if_broadcast("smooth_l1_loss", input, target,
                           wick::smooth_l1_loss(input, target, kind_of(options.reduction()), beta));
}

Tensor functional::huber_loss(const Tensor& input, const Tensor& target, const HuberLossFuncOptions& options) {
  return warn_if_broadcast("huber_loss", input, target,
                           wick::huber_loss(input, target, kind_of(options.reduction()), options.delta()));
}

Tensor functional::kl_div(const Tensor& input, const Tensor& target, const KLDivFuncOptions& options) {
  const bool per_sample = std::holds_alternative<enumtype::kBatchMean>(options.reduction());
  const Tensor loss =
      wick::kl_div(input, target, per_sample ? Reduction::Sum : kind_of(options.reduction()), options.log_target());
  if (per_sample && input.dim() > 0) report_reduction(Reduction::Mean, input.size(0));
  return warn_if_broadcast("kl_div", input, target, per_sample && input.dim() > 0 ? loss.div(input.size(0)) : loss);
}

Tensor functional::binary_cross_entropy(const Tensor& input, const Tensor& target,
                                        const BinaryCrossEntropyFuncOptions& options) {
  check(input.sizes() == target.sizes(), "binary_cross_entropy",
        "the input has sizes {} and the target {}; make them equal", input.sizes(), target.sizes());
  return wick::binary_cross_entropy(input, target, options.weight(), kind_of(options.reduction()));
}

Tensor functional::binary_cross_entropy_with_logits(const Tensor& input, const Tensor& target,
                                                    const BinaryCrossEntropyWithLogitsFuncOptions& options) {
  return wick::binary_cross_entropy_with_logits(input, target, options.weight(), options.pos_weight(),
                                                kind_of(options.reduction()));
}

NLLLossImpl::NLLLossImpl(NLLLossOptions settings) : ParameterFreeLayer(std::move(settings)) { NLLLossImpl::reset(); }
void NLLLossImpl::reset() { weight = register_buffer("weight", own_handle(options.weight())); }

Tensor NLLLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::nll_loss(input, target, NLLLossOptions(options).weight(weight));
}

CrossEntropyLossImpl::CrossEntropyLossImpl(CrossEntropyLossOptions settings) : ParameterFreeLayer(std::move(settings)) {
  CrossEntropyLossImpl::reset();
}

void CrossEntropyLossImpl::reset() { weight = register_buffer("weight", own_handle(options.weight())); }

Tensor CrossEntropyLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::cross_entropy(input, target, CrossEntropyLossOptions(options).weight(weight));
}

BCELossImpl::BCELossImpl(BCELossOptions settings) : ParameterFreeLayer(std::move(settings)) { BCELossImpl::reset(); }
void BCELossImpl::reset() { weight = register_buffer("weight", own_handle(options.weight())); }

Tensor BCELossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::binary_cross_entropy(input, target, BCELossOptions(options).weight(weight));
}

BCEWithLogitsLossImpl::BCEWithLogitsLossImpl(BCEWithLogitsLossOptions settings)
    : ParameterFreeLayer(std::move(settings)) {
  BCEWithLogitsLossImpl::reset();
}

void BCEWithLogitsLossImpl::reset() {
  weight = register_buffer("weight", own_handle(options.weight()));
  pos_weight = register_buffer("pos_weight", own_handle(options.pos_weight()));
}

Tensor BCEWithLogitsLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::binary_cross_entropy_with_logits(
      input, target, BCEWithLogitsLossOptions(options).weight(weight).pos_weight(pos_weight));
}

}  // namespace wick::nn
