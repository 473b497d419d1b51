#include <wick/ops/normalization.h>

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/operators.h>

#include "src/core/visit_dtype.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"

namespace wick {
namespace {

using Specs = std::array<TensorSpec, 3>;
using Gradients = std::tuple<Tensor, Tensor, Tensor>;

void require_per_channel(std::string_view name, const Tensor& tensor, const Tensor& input) {
  if (!tensor.defined()) return;
  require(tensor.dim() == 1 && tensor.size(0) == input.size(1),
          "{} has sizes {} but input {} has {} channels; give one value for each", name, tensor.sizes(), input.sizes(),
          input.size(1));
  if (tensor.scalar_type() != widened(input.scalar_type())) require_dtype(name, tensor, input.scalar_type());
}

/// One output like the input, and two with a value for each channel.
Specs output_specs(const Tensor& input, const Tensor& weight) {
  require(input.dim() >= 2, "input has sizes {} but must be [N, C, ...]; add a dimension with unsqueeze",
          input.sizes());
  require_floating("input", input.scalar_type());
  require_per_channel("weight", weight, input);
  const TensorSpec per_channel = TensorSpec::dense(input.size(1), widened(input.scalar_type()));
  return {TensorSpec::dense(input.sizes(), input.scalar_type(), input.suggest_memory_format()), per_channel,
          per_channel};
}

Specs forward_rule(const Tensor& input, const Tensor& weight, const Tensor& bias, const Tensor& running_mean,
                   const Tensor& running_var, double eps) {
  Specs specs = output_specs(input, weight);
  require_per_channel("bias", bias, input);
  require_per_channel("running_mean", running_mean, input);
  require_per_channel("running_var", running_var, input);
  require(eps >= 0, "eps is {} but must not be negative", eps);
  return specs;
}

Specs training_rule(const Tensor& input, const Tensor& weight, const Tensor& bias, const Tensor& running_mean,
                    const Tensor& running_var, double /*momentum*/, double eps) {
  Specs specs = forward_rule(input, weight, bias, running_mean, running_var, eps);
  require(running_mean.defined() == running_var.defined(),
          "only one of running_mean and running_var is defined; give both or neither");
  require(input.numel() == 0 || input.numel() > input.size(1),
          "input {} has one value for each channel, too few for a variance; train on a larger batch", input.sizes());
  return specs;
}

Specs backward_rule(const Tensor& grad_output, const Tensor& input, const Tensor& weight, const Tensor& mean,
                    const Tensor& inverse_std, bool /*training*/) {
  Specs specs = output_specs(input, weight);
  require_sizes("grad_output", grad_output, input.sizes());
  require_dtype("grad_output", grad_output, input.scalar_type());
  require_per_channel("mean", mean, input);
  require_per_channel("inverse_std", inverse_std, input);
  return specs;
}

/// `batch_norm_backward` in simple operators, which can be differentiated again. In training the statistics are
/// computed afresh, since they too depend on the input.
Gradients composite_backward(const Tensor& grad, const Tensor& input, const Tensor& weight, const Tensor& mean,
                             const Tensor& inverse_std, bool training, double eps) {
  Dims others{0};
  for (int64_t dim = 2; dim < input.dim(); ++dim) others.push_back(dim);
  Dims per_channel(input.sizes().size(), 1);
  per_channel[1] = input.size(1);

  const Tensor x = input.to(mean.scalar_type());
  const Tensor dy = grad.to(mean.scalar_type());
  const Tensor centred = x - (training ? x.mean(others, true) : mean.view(per_channel));
  const Tensor scale = training ? (centred.square().mean(others, true) + eps).rsqrt() : inverse_std.view(per_channel);
  const Tensor normalised = centred * scale;
  const Tensor product = dy * normalised;
  const Tensor direction = training ? dy - dy.mean(others, true) - (normalised * product.mean(others, true)) : dy;
  return {direction * (weight.defined() ? scale * weight.view(per_channel) : scale), product.sum(others),
          dy.sum(others)};
}

template <bool kTraining>
constexpr auto kGradients =
    gradient("input, weight, bias", "grad, input, weight, mean, inverse_std, eps",
             [](const Tensor& grad, const Tensor& input, const Tensor& weight, const Tensor& mean,
                const Tensor& inverse_std, double eps) {
               if (GradMode::is_enabled() && input.numel() > 0)
                 return composite_backward(grad, input, weight, mean, inverse_std, kTraining, eps);
               return ops::batch_norm_backward(grad, input, weight, mean, inverse_std, kTraining);
             });

}  // namespace

constinit decltype(ops::batch_norm_training) ops::batch_norm_training{
    "batch_norm_training(input, weight?, bias?, running_mean?!, running_var?!, momentum, eps)"
    " -> result, mean, inverse_std",
    training_rule, Tags::None, kGradients<true>};

constinit decltype(ops::batch_norm_inference) ops::batch_norm_inference{
    "batch_norm_inference(input, weight?, bias?, running_mean, running_var, eps) -> result, mean, inverse_std",
    forward_rule, Tags::None, kGradients<false>};

constinit decltype(ops::batch_norm_backward) ops::batch_norm_backward{
    "batch_norm_backward(grad_output, input, weight?, mean, inverse_std, training)"
    " -> grad_input, grad_weight, grad_bias",
    backward_rule, Tags::None, kNoDerivative};

WICK_COMPOSITE(batch_norm, (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
                            const optional<Tensor>& running_mean, const optional<Tensor>& running_var, bool training,
                            double momentum, double eps, bool /*cudnn_enabled*/) -> Tensor) {
  const Tensor none;
  const Tensor& scale = weight ? *weight : none;
  const Tensor& shift = bias ? *bias : none;
  const Tensor& mean = running_mean ? *running_mean : none;
  const Tensor& variance = running_var ? *running_var : none;
  return std::get<0>(training ? ops::batch_norm_training(input, scale, shift, mean, variance, momentum, eps)
                              : ops::batch_norm_inference(input, scale, shift, mean, variance, eps));
}

}  // namespace wick
