#include <wick/train/metrics.h>

#include <wick/ops/operators.h>

#include "src/ops/composite.h"

namespace wick::metrics {
namespace {

Metric named(const std::string& name, bool higher_is_better, Criterion of_each) {
  const auto mean = [name, of_each = std::move(of_each)](const Tensor& output, const Tensor& target) {
    return in_name_of(name, [&] {
      require(output.defined() && target.defined(), "the output or the target is undefined; pass both");
      return of_each(output, target).to(kDouble).mean();
    });
  };
  return {name, mean, higher_is_better};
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

/// [N] and [N, 1] would broadcast to [N, N].
Tensor matched(const Tensor& target, const Tensor& output) {
  require(target.squeeze().sizes() == output.squeeze().sizes(),
          "the target {} does not suit the output {}; give it the same sizes", target.sizes(), output.sizes());
  return target.reshape(output.sizes());
}

}  // namespace

Metric accuracy() {
  return named("accuracy", true, [](const Tensor& output, const Tensor& target) {
    const Tensor classes = classes_in(target, output);
    return output.argmax(1, /*keepdim=*/true) == classes;
  });
}

Metric top_k_accuracy(int64_t k) {
  check(k > 0, "top_k_accuracy", "k is {}; it must be at least 1", k);
  return named(fmt::format("top_{}_accuracy", k), true, [k](const Tensor& output, const Tensor& target) {
    const Tensor classes = classes_in(target, output);
    return (std::get<1>(output.topk(std::min(k, output.size(1)), 1)) == classes).any(1);
  });
}

Metric binary_accuracy(double threshold) {
  return named("binary_accuracy", true, [threshold](const Tensor& output, const Tensor& target) {
    return (output > threshold) == (matched(target, output) > 0.5);
  });
}

Metric mean_absolute_error() {
  return named("mae", false, [](const Tensor& output, const Tensor& target) {
    return (widen(output) - matched(target, output)).abs();
  });
}

}  // namespace wick::metrics
