#pragma once

#include <wick/core/arg.h>
#include <wick/nn/containers.h>
#include <wick/nn/linear.h>
#include <wick/nn/module_list.h>

namespace wick::nn {

struct WICK_API AdaptiveLogSoftmaxWithLossOptions {
  AdaptiveLogSoftmaxWithLossOptions(int64_t in_features, int64_t n_classes, std::vector<int64_t> cutoffs)
      : in_features_(in_features), n_classes_(n_classes), cutoffs_(std::move(cutoffs)) {}

  WICK_ARG(int64_t, in_features);
  WICK_ARG(int64_t, n_classes);
  /// The first class of each cluster. Classes are numbered from the commonest on.
  WICK_ARG(std::vector<int64_t>, cutoffs);
  /// Each cluster has this many times fewer features than the one before.
  WICK_ARG(double, div_value) = 4;
  WICK_ARG(bool, head_bias) = false;
};

struct ASMoutput {
  /// The log-probability of each target.
  Tensor output;
  double loss;
};

/// A softmax over many classes, which is cheap for the common ones (Grave and others, 2017).
class WICK_API AdaptiveLogSoftmaxWithLossImpl : public Cloneable<AdaptiveLogSoftmaxWithLossImpl> {
 public:
  AdaptiveLogSoftmaxWithLossImpl(int64_t in_features, int64_t n_classes, std::vector<int64_t> cutoffs);
  explicit AdaptiveLogSoftmaxWithLossImpl(AdaptiveLogSoftmaxWithLossOptions settings);

  ASMoutput forward(const Tensor& input, const Tensor& target);
  /// The log-probabilities of all classes, and the likeliest class.
  Tensor log_prob(const Tensor& input);
  Tensor predict(const Tensor& input) { return log_prob(input).argmax(-1); }
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  AdaptiveLogSoftmaxWithLossOptions options;
  std::vector<int64_t> cutoffs;
  int64_t shortlist_size = 0;
  int64_t n_clusters = 0;
  int64_t head_size = 0;
  Linear head = nullptr;
  ModuleList tail = nullptr;
};
WICK_MODULE(AdaptiveLogSoftmaxWithLoss);

}  // namespace wick::nn
