// The norms that work on each sample alone.

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>
#include <wick/ops/operators.h>

#include "src/core/arithmetic.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"

namespace wick {
namespace {

using Specs = std::array<TensorSpec, 3>;
using Gradients = std::tuple<Tensor, Tensor, Tensor>;

void require_parameter(std::string_view name, const Tensor& parameter, IntArrayRef sizes, const Tensor& input) {
  if (!parameter.defined()) return;
  require_sizes(name, parameter, sizes);
  if (parameter.scalar_type() != widened(input.scalar_type())) require_dtype(name, parameter, input.scalar_type());
}

/// The sizes that the statistics and the parameters of a norm have.
struct Shapes {
  IntArrayRef rows;
  IntArrayRef parameters;
};

Shapes layer_shapes(const Tensor& input) {
  require(input.dim() > 0, "the input has no dimensions; add one with unsqueeze");
  return {input.sizes().slice(0, input.dim() - 1), input.sizes().slice(input.dim() - 1)};
}

Shapes group_shapes(const Tensor& input) {
  require(input.dim() == 4, "input has sizes {} but must be [N, groups, channels in a group, pixels]", input.sizes());
  return {input.sizes().slice(0, 2), input.sizes().slice(1, 2)};
}

/// `Settings` are the arguments that do not bear on the sizes.
template <auto kShapesOf, class... Settings>
Specs forward_rule(const Tensor& input, const Tensor& weight, const Tensor& bias, Settings... /*settings*/) {
  const auto [rows, parameters] = kShapesOf(input);
  require_floating("the input", input.scalar_type());
  require_parameter("weight", weight, parameters, input);
  require_parameter("bias", bias, parameters, input);
  return {TensorSpec::dense(input.sizes(), input.scalar_type()), TensorSpec::dense(rows, kDouble),
          TensorSpec::dense(rows, widened(input.scalar_type()))};
}

template <auto kShapesOf, class... Settings>
Specs backward_rule(const Tensor& grad_output, const Tensor& input, const Tensor& weight, const Tensor& mean,
                    const Tensor& inverse_std, Settings... /*settings*/) {
  const auto [rows, parameters] = kShapesOf(input);
  require_floating("the input", input.scalar_type());
  require_sizes("mean", mean, rows);
  require_dtype("mean", mean, kDouble);
  require_parameter("inverse_std", inverse_std, rows, input);
  require_parameter("weight", weight, parameters, input);
  require_sizes("grad_output", grad_output, input.sizes());
  require_dtype("grad_output", grad_output, input.scalar_type());
  const TensorSpec per_parameter = TensorSpec::dense(parameters, widened(input.scalar_type()));
  return {TensorSpec::dense(input.sizes(), input.scalar_type()), per_parameter, per_parameter};
}

/// `layer_norm_backward` in simple operators, which can be differentiated again. The engine sums over the rows.
Gradients composite_backward(const Tensor& grad, const Tensor& input, const Tensor& weight, double eps, bool centres) {
  const auto centred = [centres](const Tensor& rows) { return centres ? rows - rows.mean(-1, true) : rows; };
  const Tensor x = centred(widen(input));
  const Tensor scale = (x.square().mean(-1, true) + eps).rsqrt();
  const Tensor normalised = x * scale;
  const Tensor dy = widen(grad);
  const Tensor weighted = weight.defined() ? dy * weight : dy;
  return {(centred(weighted) - (normalised * (weighted * normalised).mean(-1, true))) * scale, dy * normalised, dy};
}

/// The same for `group_norm_backward`.
Gradients composite_group_backward(const Tensor& grad, const Tensor& input, const Tensor& weight, double eps) {
  const Tensor dy = widen(grad);
  const Tensor rows = widen(input).flatten(2);
  const Tensor weighted = weight.defined() ? dy * weight.unsqueeze(2) : dy;
  const Tensor normalised = std::get<0>(ops::layer_norm(rows, Tensor(), Tensor(), eps, true)).view(input.sizes());
  return {std::get<0>(composite_backward(weighted.flatten(2), rows, Tensor(), eps, true)).reshape(input.sizes()),
          (dy * normalised).sum({0, 3}), dy.sum({0, 3})};
}

Tensor normalise_last(const Tensor& input, IntArrayRef shape, const Tensor& weight, const Tensor& bias, double eps,
                      bool centres) {
  const int64_t first = input.dim() - std::ssize(shape);
  require(!shape.empty() && first >= 0 && input.sizes().slice(first) == shape,
          "input {} does not end in normalized_shape {}; make them agree", input.sizes(), shape);
  if (shape.size() == 1) return std::get<0>(ops::layer_norm(input, weight, bias, eps, centres));
  const auto flat = [&](std::string_view name, const Tensor& parameter) {
    require_parameter(name, parameter, shape, input);
    return parameter.defined() ? parameter.flatten() : parameter;
  };
  return std::get<0>(ops::layer_norm(input.flatten(first), flat("weight", weight), flat("bias", bias), eps, centres))
      .view(input.sizes());
}

}  // namespace

constinit decltype(ops::layer_norm) ops::layer_norm{
    "layer_norm(input, weight?, bias?, eps, centres) -> result, mean, inverse_std",
    forward_rule<layer_shapes, double, bool>, Tags::AutocastFloatOnGpu,
    gradient("input, weight, bias", "grad, input, weight, mean, inverse_std, eps, centres",
             [](const Tensor& grad, const Tensor& input, const Tensor& weight, const Tensor& mean,
                const Tensor& inverse_std, double eps, bool centres) {
               if (GradMode::is_enabled()) return composite_backward(grad, input, weight, eps, centres);
               return ops::layer_norm_backward(grad, input, weight, mean, inverse_std, centres);
             })};

constinit decltype(ops::layer_norm_backward) ops::layer_norm_backward{
    "layer_norm_backward(grad_output, input, weight?, mean, inverse_std, centres) -> grad_input, grad_weight, "
    "grad_bias",
    backward_rule<layer_shapes, bool>, Tags::None, kNoDerivative};

constinit decltype(ops::group_norm) ops::group_norm{
    "group_norm(input, weight?, bias?, eps) -> result, mean, inverse_std", forward_rule<group_shapes, double>,
    Tags::AutocastFloatOnGpu,
    gradient("input, weight, bias", "grad, input, weight, mean, inverse_std, eps",
             [](const Tensor& grad, const Tensor& input, const Tensor& weight, const Tensor& mean,
                const Tensor& inverse_std, double eps) {
               if (GradMode::is_enabled()) return composite_group_backward(grad, input, weight, eps);
               return ops::group_norm_backward(grad, input, weight, mean, inverse_std);
             })};

constinit decltype(ops::group_norm_backward) ops::group_norm_backward{
    "group_norm_backward(grad_output, input, weight?, mean, inverse_std) -> grad_input, grad_weight, grad_bias",
    backward_rule<group_shapes>, Tags::None, kNoDerivative};

WICK_COMPOSITE(layer_norm, (const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight,
                            const optional<Tensor>& bias, double eps, bool /*cudnn_enabled*/) -> Tensor) {
  return normalise_last(input, normalized_shape, or_undefined(weight), or_undefined(bias), eps, true);
}

WICK_COMPOSITE(rms_norm, (const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight,
                          optional<double> eps) -> Tensor) {
  require_floating("the input", input.scalar_type());
  const double epsilon =
      visit_widened(input.scalar_type(), []<class T> { return double{std::numeric_limits<T>::epsilon()}; });
  return normalise_last(input, normalized_shape, or_undefined(weight), Tensor(), eps.value_or(epsilon), false)
      .contiguous(input.suggest_memory_format());
}

WICK_COMPOSITE(group_norm, (const Tensor& input, int64_t num_groups, const optional<Tensor>& weight,
                            const optional<Tensor>& bias, double eps, bool /*cudnn_enabled*/) -> Tensor) {
  require(input.dim() >= 2, "input has sizes {} but must be [N, C, ...]; add a dimension with unsqueeze",
          input.sizes());
  const int64_t channels = input.size(1);
  require(num_groups > 0 && channels % num_groups == 0,
          "{} channels do not split into {} groups; choose a positive number that divides them", channels, num_groups);
  const auto in_groups = [&](const Tensor& tensor, int64_t dim) {
    return tensor.unflatten(dim, {num_groups, channels / num_groups});
  };
  const auto per_channel = [&](std::string_view name, const Tensor& parameter) {
    require_parameter(name, parameter, channels, input);
    return parameter.defined() ? in_groups(parameter, 0) : parameter;
  };
  const Tensor scale = per_channel("weight", or_undefined(weight));
  const Tensor shift = per_channel("bias", or_undefined(bias));
  const Tensor groups = in_groups(input.unsqueeze(-1).flatten(2), 1);
  return std::get<0>(ops::group_norm(groups, scale, shift, eps))
      .view(input.sizes())
      .contiguous(input.suggest_memory_format());
}

}  // namespace wick
