#pragma once

#include <wick/tensor.h>

#include <functional>

namespace wick {

/// A loss or a metric: one number for a batch, which is the mean over its examples.
struct Criterion : std::function<Tensor(const Tensor& output, const Tensor& target)> {
  using function::function;

  /// A loss of `nn::functional`, with its default options.
  template <class Options>
    requires std::is_class_v<Options>
  Criterion(Tensor (*loss)(const Tensor&, const Tensor&, const Options&))
      : function([loss](const Tensor& output, const Tensor& target) { return loss(output, target, Options()); }) {}
};

struct Metric {
  std::string name;
  Criterion mean;
  bool higher_is_better = false;
};

namespace metrics {

/// "accuracy": the share of class scores [N, C, ...] whose highest is the target's. The target has class numbers, or
/// probabilities of the scores' sizes.
WICK_API Metric accuracy();
/// "top_K_accuracy": the share in which it is among the `k` highest.
WICK_API Metric top_k_accuracy(int64_t k);
/// "binary_accuracy": the share of outputs that are above `threshold` just where the target is above 0.5. The default
/// suits logits.
WICK_API Metric binary_accuracy(double threshold = 0);
/// "mae".
WICK_API Metric mean_absolute_error();

}  // namespace metrics
}  // namespace wick
