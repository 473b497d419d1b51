#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/module.h>

#include <variant>

namespace wick::detail {

/// How a loss combines its elements. The default is the first, `kMean`.
using LossReduction = std::variant<enumtype::kMean, enumtype::kSum, enumtype::kNone>;

}  // namespace wick::detail

namespace wick::nn {

struct MSELossOptions {
  using reduction_t = detail::LossReduction;

  MSELossOptions() = default;
  template <class Word>
    requires std::is_convertible_v<Word, reduction_t>
  MSELossOptions(Word reduction) : reduction_(reduction) {}

  WICK_ARG(reduction_t, reduction);
};

struct NLLLossOptions {
  using reduction_t = detail::LossReduction;

  /// A weight for each class.
  WICK_ARG(Tensor, weight);
  /// A target that counts for nothing.
  WICK_ARG(int64_t, ignore_index) = -100;
  WICK_ARG(reduction_t, reduction);
};

struct CrossEntropyLossOptions {
  using reduction_t = detail::LossReduction;

  /// A weight for each class.
  WICK_ARG(Tensor, weight);
  /// A target that counts for nothing.
  WICK_ARG(int64_t, ignore_index) = -100;
  WICK_ARG(reduction_t, reduction);
  /// The share of each target that is spread evenly over all classes.
  WICK_ARG(double, label_smoothing) = 0;
};

namespace functional {

using MSELossFuncOptions = MSELossOptions;
using NLLLossFuncOptions = NLLLossOptions;
using CrossEntropyFuncOptions = CrossEntropyLossOptions;

/// (input - target)^2.
WICK_API Tensor mse_loss(const Tensor& input, const Tensor& target, const MSELossFuncOptions& options = {});

/// Minus the log-probability, in input [N, C, ...], of the class in int64 target [N, ...].
WICK_API Tensor nll_loss(const Tensor& input, const Tensor& target, const NLLLossFuncOptions& options = {});

/// `nll_loss` of the `log_softmax` of logits. A floating `target` of the same sizes holds class probabilities.
WICK_API Tensor cross_entropy(const Tensor& input, const Tensor& target, const CrossEntropyFuncOptions& options = {});

}  // namespace functional

/// `functional::mse_loss` as a module.
class WICK_API MSELossImpl : public Cloneable<MSELossImpl> {
 public:
  explicit MSELossImpl(const MSELossOptions& settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

  MSELossOptions options;
};
WICK_MODULE(MSELoss);

/// `functional::nll_loss` as a module. The class weights are a buffer, so they move with it.
class WICK_API NLLLossImpl : public Cloneable<NLLLossImpl> {
 public:
  explicit NLLLossImpl(NLLLossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;
  void pretty_print(std::ostream& out) const override;

  NLLLossOptions options;
  Tensor weight;
};
WICK_MODULE(NLLLoss);

/// `functional::cross_entropy` as a module. The class weights are a buffer, so they move with it.
class WICK_API CrossEntropyLossImpl : public Cloneable<CrossEntropyLossImpl> {
 public:
  explicit CrossEntropyLossImpl(CrossEntropyLossOptions settings = {});

  Tensor forward(const Tensor& input, const Tensor& target);
  void reset() override;
  void pretty_print(std::ostream& out) const override;

  CrossEntropyLossOptions options;
  Tensor weight;
};
WICK_MODULE(CrossEntropyLoss);

}  // namespace wick::nn
