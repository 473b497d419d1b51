#include <wick/train/metrics.h>

#include <wick/ops/operators.h>

#include "src/ops/composite.h"
#include "src/train/loss_terms.h"

namespace wick::metrics {
namespace {

Criterion named(const std::string& name, Criterion function) {
  return [name, function = std::move(function)](const Tensor& output, const Tensor& target) {
    return in_name_of(name, [&] {
      require(output.defined() && target.defined(), "the output or the target is undefined; pass both");
      return function(output, target);
    });
  };
}

/// A metric that is the fraction of right answers among those that count. The two functions give masks of equal sizes.
Metric share(const std::string& name, const Criterion& is_right, const Criterion& counts) {
  const auto mean = [is_right, counts](const Tensor& output, const Tensor& target) {
    const Tensor counted = counts(output, target);
    return is_right(output, target).logical_and(counted).sum().to(kDouble) / counted.sum();
  };
  const auto count = [counts](const Tensor& output, const Tensor& target) { return counts(output, target).sum(); };
  return {name, named(name, mean), /*higher_is_better=*/true, named(name, count)};
}

/// The right classes, as [N, 1, ...] for scores [N, C, ...].
Tensor classes_in(const Tensor& target, const Tensor& scores) {
  require(scores.dim() >= 2 && scores.size(1) >= 2,
          "the output {} has no scores of several classes; for a single score use binary_accuracy", scores.sizes());
  if (target.sizes() == scores.sizes()) return target.argmax(1, /*keepdim=*/true);
  const Tensor one_class = scores.narrow(1, 0, 1);
  require(target.sizes() == one_class.sizes() || target.sizes() == one_class.squeeze(1).sizes(),
          "the target {} does not suit the output {}; give it a class for each example", target.sizes(),
          scores.sizes());
  return target.reshape(one_class.sizes());
}

/// Where the target is a valid class index. Any other value must be `ignore_index`, or the loss would have thrown.
Tensor is_a_class(const Tensor& scores, const Tensor& target) {
  const Tensor classes = classes_in(target, scores).to(kLong);
  return (classes >= 0).logical_and(classes < scores.size(1));
}

Metric share_of_classes(const std::string& name, const Criterion& is_right) {
  const auto of_scores = [](Criterion function) {
    return [function = std::move(function)](const Tensor& output, const Tensor& target) {
      return function(output.dim() > 2 ? output.movedim(train::class_dim_of(output, target).value_or(1), 1) : output,
                      target);
    };
  };
  Metric metric = share(name, of_scores(is_right), of_scores(is_a_class));
  metric.follows_loss = true;
  return metric;
}

/// Reshapes the target to the output's sizes, since [N] and [N, 1] would otherwise broadcast to [N, N].
Tensor matched(const Tensor& target, const Tensor& output) {
  require(target.squeeze().sizes() == output.squeeze().sizes(),
          "the target {} does not suit the output {}; give it the same sizes", target.sizes(), output.sizes());
  return target.reshape(output.sizes());
}

}  // namespace

Metric accuracy() {
  const auto is_right = [](const Tensor& output, const Tensor& target) {
    return output.argmax(1, /*keepdim=*/true) == classes_in(target, output);
  };
  return share_of_classes("accuracy", is_right);
}

Metric top_k_accuracy(int64_t k) {
  check(k > 0, "top_k_accuracy", "k is {}; it must be at least 1", k);
  const auto is_right = [k](const Tensor& output, const Tensor& target) {
    const Tensor highest = std::get<1>(output.topk(std::min(k, output.size(1)), 1));
    return (highest == classes_in(target, output)).any(1, /*keepdim=*/true);
  };
  return share_of_classes(fmt::format("top_{}_accuracy", k), is_right);
}

Metric binary_accuracy(double threshold) {
  const auto is_right = [threshold](const Tensor& output, const Tensor& target) {
    return (output > threshold) == (matched(target, output) > 0.5);
  };
  const auto counts = [](const Tensor& output, const Tensor& target) {
    return matched(target, output).to(kFloat) != kIgnoredTarget;
  };
  return share("binary_accuracy", is_right, counts);
}

Metric mean_absolute_error() {
  return {"mae", named("mae", [](const Tensor& output, const Tensor& target) {
            return (widen(output) - matched(target, output)).abs().to(kDouble).mean();
          })};
}

}  // namespace wick::metrics
