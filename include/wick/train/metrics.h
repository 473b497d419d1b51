#pragma once

#include <wick/tensor.h>

#include <functional>

namespace wick {

/// The target value that losses and metrics ignore, unless the loss has another `ignore_index`.
inline constexpr int64_t kIgnoredTarget = -100;

/// A loss or a metric: one number for a batch, which is a mean over its targets.
struct Criterion : std::function<Tensor(const Tensor& output, const Tensor& target)> {
  Criterion() = default;
  /// Any function of the output and the target. A loss module also gives its `ignore_index`.
  template <class Function>
    requires(!std::is_same_v<Function, Criterion> && std::is_constructible_v<function, Function>)
  Criterion(Function loss) {
    if constexpr (requires { loss->options.ignore_index(); }) ignore_index = loss->options.ignore_index();
    function::operator=(std::move(loss));
  }

  /// A loss of `nn::functional`, with its default options.
  template <class Options>
    requires std::is_class_v<Options>
  Criterion(Tensor (*loss)(const Tensor&, const Tensor&, const Options&))
      : function([loss](const Tensor& output, const Tensor& target) { return loss(output, target, Options()); }) {}

  // These two are for a loss that takes its mean by itself. `fit` sees what Wick's own losses count, even in a lambda.

  /// The target value that the loss ignores. The built-in metrics of classes then ignore it too.
  optional<int64_t> ignore_index;
  /// The number that the loss divides its sum by, which is the weight of the batch.
  function count;
};

struct Metric {
  std::string name;
  Criterion mean;
  bool higher_is_better = false;
  /// The number of targets that `mean` is over, by which batches are weighted. Without it that is the number that the
  /// loss has. With it, both functions get `kIgnoredTarget` in place of the loss's `ignore_index`.
  Criterion count{};
  /// Whether the functions get the scores [N, C, ...] and the classes that the loss passes to `cross_entropy` or
  /// `nll_loss`, and so follow a loss that shifts or flattens them.
  bool follows_loss = false;
};

namespace metrics {

/// "accuracy": the fraction of examples in the output [N, C, ...] whose highest score is that of the target class. The
/// target has class indices, or probabilities with the output's sizes. An index that is out of range, such as
/// `kIgnoredTarget`, is ignored. If the sizes fit only that way, the output is [N, ..., C].
WICK_API Metric accuracy();
/// "top_K_accuracy": the fraction in which the target class has one of the `k` highest scores.
WICK_API Metric top_k_accuracy(int64_t k);
/// "binary_accuracy": the fraction of elements for which `output > threshold` equals `target > 0.5`. The default
/// suits logits. `kIgnoredTarget` is ignored.
WICK_API Metric binary_accuracy(double threshold = 0);
/// "mae".
WICK_API Metric mean_absolute_error();

}  // namespace metrics
}  // namespace wick
