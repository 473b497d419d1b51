#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/parameter_free_layer.h>

#include <variant>

namespace wick::detail {

/// How a loss combines its elements. The default is the first, `kMean`.
using LossReduction = std::variant<enumtype::kMean, enumtype::kSum, enumtype::kNone>;

}  // namespace wick::detail

namespace wick::nn {

struct WICK_API MSELossOptions {
  using reduction_t = detail::LossReduction;

  MSELossOptions() = default;
  template <class Enum>
    requires std::is_convertible_v<Enum, reduction_t>
  MSELossOptions(Enum reduction) : reduction_(reduction) {}

  WICK_ARG(reduction_t, reduction);
};

using L1LossOptions = MSELossOptions;

struct WICK_API SmoothL1LossOptions {
  using reduction_t = detail::LossReduction;

  SmoothL1LossOptions() = default;
  template <class Enum>
    requires std::is_convertible_v<Enum, reduction_t>
  SmoothL1LossOptions(Enum reduction) : reduction_(reduction) {}

  WICK_ARG(reduction_t, reduction);
  /// The difference up to which the loss is quadratic: 1 by default.
  WICK_ARG(optional<double>, beta);
};

struct WICK_API HuberLossOptions {
  using reduction_t = detail::LossReduction;

  HuberLossOptions() = default;
  template <class Enum>
    requires std::is_convertible_v<Enum, reduction_t>
  HuberLossOptions(Enum reduction) : reduction_(reduction) {}

  WICK_ARG(reduction_t, reduction);
  WICK_ARG(double, delta) = 1;
};

/// `kBatchMean` divides the sum by the size of the first dimension.
struct WICK_API KLDivLossOptions {
  using reduction_t = std::variant<enumtype::kMean, enumtype::kSum, enumtype::kNone, enumtype::kBatchMean>;

  KLDivLossOptions() = default;
  template <class Enum>
    requires std::is_convertible_v<Enum, reduction_t>
  KLDivLossOptions(Enum reduction) : reduction_(reduction) {}

  WICK_ARG(reduction_t, reduction);
  WICK_ARG(bool, log_target) = false;
};

struct WICK_API BCELossOptions {
  using reduction_t = detail::LossReduction;

  /// A factor on each element's loss.
  WICK_ARG(Tensor, weight);
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API BCEWithLogitsLossOptions {
  using reduction_t = detail::LossReduction;

  /// `weight` scales each element's loss, and `pos_weight` scales only its term for positive targets.
  WICK_ARG(Tensor, weight);
  WICK_ARG(Tensor, pos_weight);
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API NLLLossOptions {
  using reduction_t = detail::LossReduction;

  /// A weight for each class.
  WICK_ARG(Tensor, weight);
  /// Targets with this value add nothing to the loss or its gradient.
  WICK_ARG(int64_t, ignore_index) = -100;
  WICK_ARG(reduction_t, reduction);
};

struct WICK_API CrossEntropyLossOptions {
  using reduction_t = detail::LossReduction;

  /// A weight for each class.
  WICK_ARG(Tensor, weight);
  /// Targets with this value add nothing to the loss or its gradient.
  WICK_ARG(int64_t, ignore_index) = -100;
  WICK_ARG(reduction_t, reduction);
  /// The share of each target that is spread evenly over all classes.
  WICK_ARG(double, label_smoothing) = 0;
};

namespace functional {

using MSELossFuncOptions = MSELossOptions;
using NLLLossFuncOptions = NLLLossOptions;
using CrossEntropyFuncOptions = CrossEntropyLossOptions;
using L1LossFuncOptions = L1LossOptions;
using SmoothL1LossFuncOptions = SmoothL1LossOptions;
using HuberLossFuncOptions = HuberLossOptions;
using KLDivFuncOptions = KLDivLossOptions;
using BinaryCrossEntropyFuncOptions = BCELossOptions;
using BinaryCrossEntropyWithLogitsFuncOptions = BCEWithLogitsLossOptions;

/// (input - target)^2.
WICK_API Tensor mse_loss(const Tensor& input, const Tensor& target, const MSELossFuncOptions& options = {});

/// Minus the log-probability, in input [N, C, ...], of the class in int64 target [N, ...].
WICK_API Tensor nll_loss(const Tensor& input, const Tensor& target, const NLLLossFuncOptions& options = {});

/// `nll_loss` of the `log_softmax` of logits. A floating `target` of the same sizes holds class probabilities.
WICK_API Tensor cross_entropy(const Tensor& input, const Tensor& target, const CrossEntropyFuncOptions& options = {});

/// <wick/ops/loss.h> gives the formulas of these.
WICK_API Tensor l1_loss(const Tensor& input, const Tensor& target, const L1LossFuncOptions& options = {});
WICK_API Tensor smooth_l1_loss(const Tensor& input, const Tensor& target, const SmoothL1LossFuncOptions& options = {});
WICK_API Tensor huber_loss(const Tensor& input, const Tensor& target, const HuberLossFuncOptions& options = {});
WICK_API Tensor kl_div(const Tensor& input, const Tensor& target, const KLDivFuncOptions& options = {});
WICK_API Tensor binary_cross_entropy(const Tensor& input, const Tensor& target,
                                     const BinaryCrossEntropyFuncOptions& options = {});
WICK_API Tensor binary_cross_entropy_with_logits(const Tensor& input, const Tensor& target,
                                                 const BinaryCrossEntropyWithLogitsFuncOptions& options = {});
WICK_API Tensor smooth_l1_loss(const Tensor& input, const Tensor& target, const SmoothL1LossFuncOptions& options,
                               double beta);

}  // namespace functional

/// `functional::mse_loss` as a module.
class WICK_API MSELossImpl : public detail::ParameterFreeLayer<MSELossImpl, MSELossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) { return functional::mse_loss(input, target, options); }
};
using MSELoss = ModuleHolder<MSELossImpl>;

/// `functional::nll_loss` as a module. The class weights are a buffer, so they move with it.
class WICK_API NLLLossImpl : public detail::ParameterFreeLayer<NLLLossImpl, NLLLossOptions> {
 public:
  explicit NLLLossImpl(NLLLossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;

  Tensor weight;
};
using NLLLoss = ModuleHolder<NLLLossImpl>;

/// `functional::cross_entropy` as a module. The class weights are a buffer, so they move with it.
class WICK_API CrossEntropyLossImpl : public detail::ParameterFreeLayer<CrossEntropyLossImpl, CrossEntropyLossOptions> {
 public:
  explicit CrossEntropyLossImpl(CrossEntropyLossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;

  Tensor weight;
};
using CrossEntropyLoss = ModuleHolder<CrossEntropyLossImpl>;

/// `functional::l1_loss` as a module.
class WICK_API L1LossImpl : public detail::ParameterFreeLayer<L1LossImpl, L1LossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) { return functional::l1_loss(input, target, options); }
};
using L1Loss = ModuleHolder<L1LossImpl>;

/// `functional::smooth_l1_loss` as a module.
class WICK_API SmoothL1LossImpl : public detail::ParameterFreeLayer<SmoothL1LossImpl, SmoothL1LossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) {
    return functional::smooth_l1_loss(input, target, options);
  }
};
using SmoothL1Loss = ModuleHolder<SmoothL1LossImpl>;

/// `functional::huber_loss` as a module.
class WICK_API HuberLossImpl : public detail::ParameterFreeLayer<HuberLossImpl, HuberLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) { return functional::huber_loss(input, target, options); }
};
using HuberLoss = ModuleHolder<HuberLossImpl>;

/// `functional::kl_div` as a module.
class WICK_API KLDivLossImpl : public detail::ParameterFreeLayer<KLDivLossImpl, KLDivLossOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& target) { return functional::kl_div(input, target, options); }
};
using KLDivLoss = ModuleHolder<KLDivLossImpl>;

/// `functional::binary_cross_entropy` as a module. The weight is a buffer, so it moves with it.
class WICK_API BCELossImpl : public detail::ParameterFreeLayer<BCELossImpl, BCELossOptions> {
 public:
  explicit BCELossImpl(BCELossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;

  Tensor weight;
};
using BCELoss = ModuleHolder<BCELossImpl>;

/// `functional::binary_cross_entropy_with_logits` as a module. The weights are buffers, so they move with it.
class WICK_API BCEWithLogitsLossImpl
    : public detail::ParameterFreeLayer<BCEWithLogitsLossImpl, BCEWithLogitsLossOptions> {
 public:
  explicit BCEWithLogitsLossImpl(BCEWithLogitsLossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;

  Tensor weight;
  Tensor pos_weight;
};
using BCEWithLogitsLoss = ModuleHolder<BCEWithLogitsLossImpl>;

}  // namespace wick::nn
