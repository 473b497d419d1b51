#pragma once

#include <wick/core/arg.h>
#include <wick/nn/loss.h>

namespace wick::nn {

// The losses with a margin, and those of counts and of sequences.

struct WICK_API MarginRankingLossOptions {
  using reduction_t = detail::LossReduction;

  WICK_ARG(double, margin) = 0;
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API HingeEmbeddingLossOptions {
  using reduction_t = detail::LossReduction;

  WICK_ARG(double, margin) = 1;
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API CosineEmbeddingLossOptions {
  using reduction_t = detail::LossReduction;

  WICK_ARG(double, margin) = 0;
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API TripletMarginLossOptions {
  using reduction_t = detail::LossReduction;

  WICK_ARG(double, margin) = 1;
  WICK_ARG(double, p) = 2;
  WICK_ARG(double, eps) = 1e-6;
  WICK_ARG(bool, swap) = false;
  WICK_ARG(reduction_t, reduction);
};

using SoftMarginLossOptions = MSELossOptions;

using MultiLabelMarginLossOptions = MSELossOptions;

struct WICK_API MultiMarginLossOptions {
  using reduction_t = detail::LossReduction;

  WICK_ARG(int64_t, p) = 1;
  WICK_ARG(double, margin) = 1;
  /// A weight for each class.
  WICK_ARG(Tensor, weight);
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API PoissonNLLLossOptions {
  using reduction_t = detail::LossReduction;

  WICK_ARG(bool, log_input) = true;
  WICK_ARG(bool, full) = false;
  WICK_ARG(double, eps) = 1e-8;
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API CTCLossOptions {
  using reduction_t = detail::LossReduction;

  WICK_ARG(int64_t, blank) = 0;
  WICK_ARG(reduction_t, reduction);
  /// Whether a target that no path can give has a loss of 0.
  WICK_ARG(bool, zero_infinity) = false;
};

struct WICK_API MultiLabelSoftMarginLossOptions {
  using reduction_t = detail::LossReduction;

  /// A weight for each class.
  WICK_ARG(Tensor, weight);
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API TripletMarginWithDistanceLossOptions {
  using reduction_t = detail::LossReduction;
  using distance_function_t = std::function<Tensor(const Tensor&, const Tensor&)>;

  /// By default it is `pairwise_distance`.
  WICK_ARG(optional<distance_function_t>, distance_function);
  WICK_ARG(double, margin) = 1;
  WICK_ARG(bool, swap) = false;
  WICK_ARG(reduction_t, reduction);
};

namespace functional {

using MarginRankingLossFuncOptions = MarginRankingLossOptions;
using HingeEmbeddingLossFuncOptions = HingeEmbeddingLossOptions;
using CosineEmbeddingLossFuncOptions = CosineEmbeddingLossOptions;
using TripletMarginLossFuncOptions = TripletMarginLossOptions;
using SoftMarginLossFuncOptions = SoftMarginLossOptions;
using MultilabelMarginLossFuncOptions = MultiLabelMarginLossOptions;
using MultiMarginLossFuncOptions = MultiMarginLossOptions;
using PoissonNLLLossFuncOptions = PoissonNLLLossOptions;
using CTCLossFuncOptions = CTCLossOptions;
using MultilabelSoftMarginLossFuncOptions = MultiLabelSoftMarginLossOptions;
using TripletMarginWithDistanceLossFuncOptions = TripletMarginWithDistanceLossOptions;

/// <wick/ops/loss.h> and <wick/ops/ctc.h> give the formulas of these.
WICK_API Tensor margin_ranking_loss(const Tensor& input1, const Tensor& input2, const Tensor& target,
                                    const MarginRankingLossFuncOptions& options = {});
WICK_API Tensor hinge_embedding_loss(const Tensor& input, const Tensor& target,
                                     const HingeEmbeddingLossFuncOptions& options = {});
WICK_API Tensor cosine_embedding_loss(const Tensor& input1, const Tensor& input2, const Tensor& target,
                                      const CosineEmbeddingLossFuncOptions& options = {});
WICK_API Tensor triplet_margin_loss(const Tensor& anchor, const Tensor& positive, const Tensor& negative,
                                    const TripletMarginLossFuncOptions& options = {});
WICK_API Tensor soft_margin_loss(const Tensor& input, const Tensor& target,
                                 const SoftMarginLossFuncOptions& options = {});
WICK_API Tensor multilabel_margin_loss(const Tensor& input, const Tensor& target,
                                       const MultilabelMarginLossFuncOptions& options = {});
WICK_API Tensor multi_margin_loss(const Tensor& input, const Tensor& target,
                                  const MultiMarginLossFuncOptions& options = {});
WICK_API Tensor poisson_nll_loss(const Tensor& input, const Tensor& target,
                                 const PoissonNLLLossFuncOptions& options = {});
WICK_API Tensor ctc_loss(const Tensor& log_probs, const Tensor& targets, const Tensor& input_lengths,
                         const Tensor& target_lengths, const CTCLossFuncOptions& options = {});

/// The mean over the classes of `binary_cross_entropy_with_logits`.
WICK_API Tensor multilabel_soft_margin_loss(const Tensor& input, const Tensor& target,
                                            const MultilabelSoftMarginLossFuncOptions& options = {});

/// `triplet_margin_loss` with any distance.
WICK_API Tensor triplet_margin_with_distance_loss(const Tensor& anchor, const Tensor& positive, const Tensor& negative,
                                                  const TripletMarginWithDistanceLossFuncOptions& options = {});

}  // namespace functional

/// `functional::margin_ranking_loss` as a module.
class WICK_API MarginRankingLossImpl
    : public detail::ParameterFreeLayer<MarginRankingLossImpl, MarginRankingLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input1, const Tensor& input2, const Tensor& target) {
    return functional::margin_ranking_loss(input1, input2, target, options);
  }
};
using MarginRankingLoss = ModuleHolder<MarginRankingLossImpl>;

/// `functional::hinge_embedding_loss` as a module.
class WICK_API HingeEmbeddingLossImpl
    : public detail::ParameterFreeLayer<HingeEmbeddingLossImpl, HingeEmbeddingLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) {
    return functional::hinge_embedding_loss(input, target, options);
  }
};
using HingeEmbeddingLoss = ModuleHolder<HingeEmbeddingLossImpl>;

/// `functional::cosine_embedding_loss` as a module.
class WICK_API CosineEmbeddingLossImpl
    : public detail::ParameterFreeLayer<CosineEmbeddingLossImpl, CosineEmbeddingLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input1, const Tensor& input2, const Tensor& target) {
    return functional::cosine_embedding_loss(input1, input2, target, options);
  }
};
using CosineEmbeddingLoss = ModuleHolder<CosineEmbeddingLossImpl>;

/// `functional::triplet_margin_loss` as a module.
class WICK_API TripletMarginLossImpl
    : public detail::ParameterFreeLayer<TripletMarginLossImpl, TripletMarginLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& anchor, const Tensor& positive, const Tensor& negative) {
    return functional::triplet_margin_loss(anchor, positive, negative, options);
  }
};
using TripletMarginLoss = ModuleHolder<TripletMarginLossImpl>;

/// `functional::soft_margin_loss` as a module.
class WICK_API SoftMarginLossImpl : public detail::ParameterFreeLayer<SoftMarginLossImpl, SoftMarginLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) {
    return functional::soft_margin_loss(input, target, options);
  }
};
using SoftMarginLoss = ModuleHolder<SoftMarginLossImpl>;

/// `functional::multilabel_margin_loss` as a module.
class WICK_API MultiLabelMarginLossImpl
    : public detail::ParameterFreeLayer<MultiLabelMarginLossImpl, MultiLabelMarginLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) {
    return functional::multilabel_margin_loss(input, target, options);
  }
};
using MultiLabelMarginLoss = ModuleHolder<MultiLabelMarginLossImpl>;

/// `functional::multi_margin_loss` as a module. The class weights are a buffer, so they move with it.
class WICK_API MultiMarginLossImpl : public detail::ParameterFreeLayer<MultiMarginLossImpl, MultiMarginLossOptions> {
 public:
  explicit MultiMarginLossImpl(MultiMarginLossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;

  Tensor weight;
};
using MultiMarginLoss = ModuleHolder<MultiMarginLossImpl>;

/// `functional::poisson_nll_loss` as a module.
class WICK_API PoissonNLLLossImpl : public detail::ParameterFreeLayer<PoissonNLLLossImpl, PoissonNLLLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) {
    return functional::poisson_nll_loss(input, target, options);
  }
};
using PoissonNLLLoss = ModuleHolder<PoissonNLLLossImpl>;

/// `functional::ctc_loss` as a module.
class WICK_API CTCLossImpl : public detail::ParameterFreeLayer<CTCLossImpl, CTCLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& log_probs, const Tensor& targets, const Tensor& input_lengths,
                 const Tensor& target_lengths) {
    return functional::ctc_loss(log_probs, targets, input_lengths, target_lengths, options);
  }
};
using CTCLoss = ModuleHolder<CTCLossImpl>;

/// `functional::multilabel_soft_margin_loss` as a module. The class weights are a buffer, so they move with it.
class WICK_API MultiLabelSoftMarginLossImpl
    : public detail::ParameterFreeLayer<MultiLabelSoftMarginLossImpl, MultiLabelSoftMarginLossOptions> {
 public:
  explicit MultiLabelSoftMarginLossImpl(MultiLabelSoftMarginLossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;

  Tensor weight;
};
using MultiLabelSoftMarginLoss = ModuleHolder<MultiLabelSoftMarginLossImpl>;

/// `functional::triplet_margin_with_distance_loss` as a module.
class WICK_API TripletMarginWithDistanceLossImpl
    : public detail::ParameterFreeLayer<TripletMarginWithDistanceLossImpl, TripletMarginWithDistanceLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& anchor, const Tensor& positive, const Tensor& negative) {
    return functional::triplet_margin_with_distance_loss(anchor, positive, negative, options);
  }
};
using TripletMarginWithDistanceLoss = ModuleHolder<TripletMarginWithDistanceLossImpl>;

}  // namespace wick::nn
