#include <wick/nn/margin_loss.h>

#include <wick/ops.h>

#include "src/nn/loss_options.h"
#include "src/ops/loss_reduction.h"
#include "src/ops/requirements.h"

namespace wick::nn {

Tensor functional::margin_ranking_loss(const Tensor& input1, const Tensor& input2, const Tensor& target,
                                       const MarginRankingLossFuncOptions& options) {
  return wick::margin_ranking_loss(input1, input2, target, options.margin(), kind_of(options.reduction()));
}

Tensor functional::hinge_embedding_loss(const Tensor& input, const Tensor& target,
                                        const HingeEmbeddingLossFuncOptions& options) {
  return wick::hinge_embedding_loss(input, target, options.margin(), kind_of(options.reduction()));
}

Tensor functional::cosine_embedding_loss(const Tensor& input1, const Tensor& input2, const Tensor& target,
                                         const CosineEmbeddingLossFuncOptions& options) {
  return wick::cosine_embedding_loss(input1, input2, target, options.margin(), kind_of(options.reduction()));
}

Tensor functional::triplet_margin_loss(const Tensor& anchor, const Tensor& positive, const Tensor& negative,
                                       const TripletMarginLossFuncOptions& options) {
  return wick::triplet_margin_loss(anchor, positive, negative, options.margin(), options.p(), options.eps(),
                                   options.swap(), kind_of(options.reduction()));
}

Tensor functional::soft_margin_loss(const Tensor& input, const Tensor& target,
                                    const SoftMarginLossFuncOptions& options) {
  return wick::soft_margin_loss(input, target, kind_of(options.reduction()));
}

Tensor functional::multilabel_margin_loss(const Tensor& input, const Tensor& target,
                                          const MultilabelMarginLossFuncOptions& options) {
  return wick::multilabel_margin_loss(input, target, kind_of(options.reduction()));
}

Tensor functional::multi_margin_loss(const Tensor& input, const Tensor& target,
                                     const MultiMarginLossFuncOptions& options) {
  return wick::multi_margin_loss(input, target, options.p(), options.margin(), options.weight(),
                                 kind_of(options.reduction()));
}

Tensor functional::poisson_nll_loss(const Tensor& input, const Tensor& target,
                                    const PoissonNLLLossFuncOptions& options) {
  return wick::poisson_nll_loss(input, target, options.log_input(), options.full(), options.eps(),
                                kind_of(options.reduction()));
}

Tensor functional::ctc_loss(const Tensor& log_probs, const Tensor& targets, const Tensor& input_lengths,
                            const Tensor& target_lengths, const CTCLossFuncOptions& options) {
  return wick::ctc_loss(log_probs, targets, input_lengths, target_lengths, options.blank(),
                        kind_of(options.reduction()), options.zero_infinity());
}

Tensor functional::multilabel_soft_margin_loss(const Tensor& input, const Tensor& target,
                                               const MultilabelSoftMarginLossFuncOptions& options) {
  const Tensor losses = -((target * log_sigmoid(input)) + ((1 - target) * log_sigmoid(-input)));
  return reduced((options.weight().defined() ? losses * options.weight() : losses).mean(-1),
                 kind_of(options.reduction()));
}

Tensor functional::triplet_margin_with_distance_loss(const Tensor& anchor, const Tensor& positive,
                                                     const Tensor& negative,
                                                     const TripletMarginWithDistanceLossFuncOptions& options) {
  const auto distance = options.distance_function().value_or(
      [](const Tensor& a, const Tensor& b) { return wick::pairwise_distance(a, b); });
  const Tensor apart =
      options.swap() ? minimum(distance(anchor, negative), distance(positive, negative)) : distance(anchor, negative);
  return reduced((options.margin() + distance(anchor, positive) - apart).clamp_min(0), kind_of(options.reduction()));
}

MultiMarginLossImpl::MultiMarginLossImpl(MultiMarginLossOptions settings) : ParameterFreeLayer(std::move(settings)) {
  MultiMarginLossImpl::reset();
}
void MultiMarginLossImpl::reset() { weight = register_buffer("weight", own_handle(options.weight())); }

Tensor MultiMarginLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::multi_margin_loss(input, target, MultiMarginLossOptions(options).weight(weight));
}

MultiLabelSoftMarginLossImpl::MultiLabelSoftMarginLossImpl(MultiLabelSoftMarginLossOptions settings)
    : ParameterFreeLayer(std::move(settings)) {
  MultiLabelSoftMarginLossImpl::reset();
}
void MultiLabelSoftMarginLossImpl::reset() { weight = register_buffer("weight", own_handle(options.weight())); }

Tensor MultiLabelSoftMarginLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::multilabel_soft_margin_loss(input, target,
                                                 MultiLabelSoftMarginLossOptions(options).weight(weight));
}

}  // namespace wick::nn
