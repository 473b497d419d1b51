#include <wick/ops/loss.h>

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/core/visit_dtype.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"
#include "src/ops/loss_reduction.h"

namespace wick {
namespace {

ScalarType mse_dtype(const Tensor& self, const Tensor& target) {
  const ScalarType dtype = promoted_type({&self, &target});
  require_floating("the difference", dtype);
  return dtype;
}

TensorSpec mse_rule(const Tensor& self, const Tensor& target, int64_t reduction) {
  require_reduction(reduction);
  require(reduction != Reduction::None, "the primitive always reduces; call wick::mse_loss");
  require_sizes("target", target, self.sizes());
  return TensorSpec::dense({}, mse_dtype(self, target));
}

constexpr auto kMseGradient = [](const Tensor& grad, const Tensor& input, const Tensor& other, int64_t reduction) {
  const double slope = reduction == Reduction::Mean ? 2.0 / static_cast<double>(input.numel()) : 2.0;
  return (input - other).mul_(grad.to(widened(grad.scalar_type())) * slope);
};

int64_t class_dim(IntArrayRef scores) {
  require(!scores.empty(), "the input has no dimensions but must be [C] or [N, C, ...]; add one with unsqueeze");
  return scores.size() == 1 ? 0 : 1;
}

void require_class_weights(const Tensor& weight, IntArrayRef scores) {
  const int64_t classes = scores[class_dim(scores)];
  require(!weight.defined() || (weight.dim() == 1 && weight.size(0) == classes),
          "weight has sizes {} but input {} has {} classes; give one weight for each",
          weight.defined() ? weight.sizes() : IntArrayRef(), scores, classes);
}

/// Validates the loss of scores with these sizes and dtype, and gives its sizes.
Dims nll_sizes(IntArrayRef scores, ScalarType dtype, const Tensor& target, const Tensor& weight, int64_t reduction) {
  require_reduction(reduction);
  require_floating("the input", dtype);
  require_dtype("target", target, kLong);
  Dims samples = scores;
  samples.erase(class_dim(scores));
  const bool one_in_a_list = samples.empty() && target.dim() == 1 && target.size(0) == 1;
  require_as(Error::Kind::Value, samples == target.sizes() || one_in_a_list,
             "target has sizes {} but input {} needs {}; give one class for each sample", target.sizes(), scores,
             samples);
  require_class_weights(weight, scores);
  if (weight.defined()) require_dtype("weight", weight, dtype);
  return reduction == Reduction::None ? samples : Dims();
}

std::array<TensorSpec, 2> nll_rule(const Tensor& self, const Tensor& target, const Tensor& weight, int64_t reduction,
                                   int64_t /*ignore_index*/) {
  const ScalarType dtype = self.scalar_type();
  return {TensorSpec::dense(nll_sizes(self.sizes(), dtype, target, weight, reduction), dtype),
          TensorSpec::dense({}, widened(dtype))};
}

TensorSpec nll_backward_rule(const Tensor& grad_output, const Tensor& target, const Tensor& weight,
                             const Tensor& total_weight, IntArrayRef sizes, int64_t reduction,
                             int64_t /*ignore_index*/) {
  require_sizes("grad_output", grad_output, nll_sizes(sizes, grad_output.scalar_type(), target, weight, reduction));
  require_sizes("total_weight", total_weight, {});
  return TensorSpec::dense(sizes, grad_output.scalar_type());
}

/// Classes may also come as uint8, as the labels of image data sets do.
Tensor as_classes(const Tensor& target) {
  return target.defined() && target.scalar_type() == kByte ? target.to(kLong) : target;
}

/// Each class's log-probability times its weight, if there are weights.
Tensor weighted(const Tensor& log_probabilities, const Tensor& weight) {
  if (!weight.defined()) return log_probabilities;
  Dims per_class(log_probabilities.sizes().size(), 1);
  per_class[class_dim(log_probabilities.sizes())] = weight.numel();
  return log_probabilities * weight.view(per_class);
}

Tensor entropy_against_probabilities(const Tensor& log_probabilities, const Tensor& target, const Tensor& weight,
                                     int64_t reduction, double smoothing) {
  require_reduction(reduction);
  require_class_weights(weight, target.sizes());
  const int64_t dim = class_dim(target.sizes());
  const Tensor smoothed = smoothing > 0 ? (target * (1 - smoothing)) + (smoothing / target.size(dim)) : target;
  return reduced(-(weighted(log_probabilities, weight) * smoothed).sum(dim), reduction);
}

/// `scores` is the input as the program gave it.
Tensor entropy_against_classes(const Tensor& scores, const Tensor& log_probabilities, const Tensor& target,
                               const Tensor& weight, int64_t reduction, int64_t ignore_index, double smoothing) {
  auto [loss, total_weight] = ops::nll_loss(log_probabilities, target, weight, reduction, ignore_index);
  if (LossObserver* const observer = LossObserver::current()) {
    const bool is_weighted_mean = weight.defined() && reduction == Reduction::Mean;
    observer->on_classification({scores, target, ignore_index, is_weighted_mean ? total_weight : Tensor()});
  }
  if (smoothing == 0) return loss;
  const Tensor all_classes =
      weighted(log_probabilities, weight).mean(class_dim(log_probabilities.sizes()), false, total_weight.scalar_type());
  Tensor uniform = where((target != ignore_index).reshape(all_classes.sizes()), all_classes, 0);
  if (reduction != Reduction::None) uniform = uniform.sum();
  if (reduction == Reduction::Mean) uniform = uniform / total_weight;
  return ((loss * (1 - smoothing)) - (uniform * smoothing)).to(loss.scalar_type());
}

}  // namespace

constinit decltype(ops::mse_loss) ops::mse_loss{"mse_loss(self, target, reduction)", mse_rule, Tags::None,
                                                gradient("self", "grad, self, target, reduction", kMseGradient),
                                                gradient("target", "grad, target, self, reduction", kMseGradient)};

constinit decltype(ops::nll_loss) ops::nll_loss{
    "nll_loss(self, target, weight?, reduction, ignore_index) -> result, total_weight", nll_rule,
    Tags::ChecksElements | Tags::AutocastFloat,
    gradient("self", "grad, target, weight, total_weight, self, reduction, ignore_index",
             [](const Tensor& grad, const Tensor& target, const Tensor& weight, const Tensor& total_weight,
                const TensorSpec& self, int64_t reduction, int64_t ignore_index) {
               return ops::nll_loss_backward(grad, target, weight, total_weight, self.sizes, reduction, ignore_index);
             })};

constinit decltype(ops::nll_loss_backward) ops::nll_loss_backward{
    "nll_loss_backward(grad_output, target, weight?, total_weight, sizes, reduction, ignore_index)", nll_backward_rule,
    Tags::None,
    gradient("grad_output", "grad, target, weight, total_weight, reduction, ignore_index",
             [](const Tensor& grad, const Tensor& target, const Tensor& weight, const Tensor& total_weight,
                int64_t reduction, int64_t ignore_index) {
               const bool mean = reduction == Reduction::Mean;
               const Tensor loss = std::get<0>(
                   ops::nll_loss(grad, target, weight, mean ? int64_t{Reduction::Sum} : reduction, ignore_index));
               return mean ? loss / total_weight : loss;
             })};

WICK_AUTOCAST_COMPOSITE(mse_loss, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, int64_t reduction) -> Tensor) {
  if (reduction == Reduction::None) return (self - target).to(mse_dtype(self, target)).square();
  const Dims sizes = broadcast_sizes(self.sizes(), target.sizes());
  report_reduction(reduction, count_of(sizes));
  if (self.sizes() == target.sizes()) return ops::mse_loss(self, target, reduction);
  const ScalarType dtype = mse_dtype(self, target);
  return ops::mse_loss(self.to(dtype).expand(sizes), target.to(dtype).expand(sizes), reduction);
}

WICK_OUT_BY_COPY(mse_loss, Overlap::Identical, (const Tensor& self, const Tensor& target, int64_t reduction));

Tensor nll_loss(const Tensor& self, const Tensor& target, const optional<Tensor>& weight, int64_t reduction,
                int64_t ignore_index) {
  return entropy_against_classes(self, self, as_classes(target), weight.value_or(Tensor()), reduction, ignore_index, 0);
}

Tensor nll_loss_nd(const Tensor& self, const Tensor& target, const optional<Tensor>& weight, int64_t reduction,
                   int64_t ignore_index) {
  return nll_loss(self, target, weight, reduction, ignore_index);
}

WICK_OUT_BY_COPY(nll_loss, Overlap::Identical,
                 (const Tensor& self, const Tensor& target, const optional<Tensor>& weight, int64_t reduction,
                  int64_t ignore_index));

WICK_AUTOCAST_COMPOSITE(cross_entropy_loss, Tags::AutocastFloat,
                        (const Tensor& self, const Tensor& target, const optional<Tensor>& weight, int64_t reduction,
                         int64_t ignore_index, double label_smoothing) -> Tensor) {
  require(label_smoothing >= 0 && label_smoothing <= 1, "label_smoothing is {} but must be from 0 to 1",
          label_smoothing);
  const Tensor log_probabilities = self.log_softmax(class_dim(self.sizes()));
  const Tensor weights = weight.value_or(Tensor());
  if (!target.is_floating_point()) {
    return entropy_against_classes(self, log_probabilities, as_classes(target), weights, reduction, ignore_index,
                                   label_smoothing);
  }
  require(target.sizes() == self.sizes(),
          "a floating target holds probabilities, so its sizes {} must be the input's {}; convert classes with "
          ".to(kLong)",
          target.sizes(), self.sizes());
  require(ignore_index < 0, "ignore_index {} cannot apply to probabilities; leave it at its default", ignore_index);
  if (LossObserver* const observer = LossObserver::current()) observer->on_classification({self, target, ignore_index});
  return entropy_against_probabilities(log_probabilities, target, weights, reduction, label_smoothing);
}

}  // namespace wick
