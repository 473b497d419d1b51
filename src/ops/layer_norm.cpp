// The norms that work on each sample alone.

#include <wick/core/grad_mode.h>
#include <wick/ops/normalization.h>
#include <wick/ops/operators.h>
#include <wick/primitives/normalization.h>

#include "src/core/arithmetic.h"
#include "src/ops/composite.h"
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

IntArrayRef rows_of(const Tensor& input) {
  require(input.dim() > 0, "the input has no dimensions; add one with unsqueeze");
  require_floating("the input", input.scalar_type());
  return input.sizes().slice(0, input.sizes().size() - 1);
}

Specs forward_rule(const Tensor& input, const Tensor& weight, const Tensor& bias, double /*eps*/, bool /*centres*/) {
  const IntArrayRef rows = rows_of(input);
  require_parameter("weight", weight, input.size(-1), input);
  require_parameter("bias", bias, input.size(-1), input);
  return {TensorSpec::dense(input.sizes(), input.scalar_type()), TensorSpec::dense(rows, kDouble),
          TensorSpec::dense(rows, widened(input.scalar_type()))};
}

Specs backward_rule(const Tensor& grad_output, const Tensor& input, const Tensor& weight, const Tensor& mean,
                    const Tensor& inverse_std, bool /*centres*/) {
  require_sizes("mean", mean, rows_of(input));
  require_dtype("mean", mean, kDouble);
  require_parameter("inverse_std", inverse_std, rows_of(input), input);
  require_parameter("weight", weight, input.size(-1), input);
  require_sizes("grad_output", grad_output, input.sizes());
  require_dtype("grad_output", grad_output, input.scalar_type());
  const TensorSpec per_column = TensorSpec::dense(input.size(-1), widened(input.scalar_type()));
  return {TensorSpec::dense(input.sizes(), input.scalar_type()), per_column, per_column};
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
    "layer_norm(input, weight?, bias?, eps, centres) -> result, mean, inverse_std", forward_rule, Tags::None,
    gradient("input, weight, bias", "grad, input, weight, mean, inverse_std, eps, centres",
             [](const Tensor& grad, const Tensor& input, const Tensor& weight, const Tensor& mean,
                const Tensor& inverse_std, double eps, bool centres) {
               if (GradMode::is_enabled()) return composite_backward(grad, input, weight, eps, centres);
               return ops::layer_norm_backward(grad, input, weight, mean, inverse_std, centres);
             })};

constinit decltype(ops::layer_norm_backward) ops::layer_norm_backward{
    "layer_norm_backward(grad_output, input, weight?, mean, inverse_std, centres) -> grad_input, grad_weight, "
    "grad_bias",
    backward_rule, Tags::None, kNoDerivative};

Tensor layer_norm(const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight,
                  const optional<Tensor>& bias, double eps, bool /*cudnn_enabled*/) {
  return in_name_of("layer_norm", [&] {
    return normalise_last(input, normalized_shape, or_undefined(weight), or_undefined(bias), eps, true);
  });
}

Tensor rms_norm(const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight,
                optional<double> eps) {
  return in_name_of("rms_norm", [&] {
    const double epsilon =
        visit_widened(input.scalar_type(), []<class T> { return double{std::numeric_limits<T>::epsilon()}; });
    return normalise_last(input, normalized_shape, or_undefined(weight), Tensor(), eps.value_or(epsilon), false)
        .contiguous(input.suggest_memory_format());
  });
}

Tensor group_norm(const Tensor& input, int64_t num_groups, const optional<Tensor>& weight, const optional<Tensor>& bias,
                  double eps, bool /*cudnn_enabled*/) {
  return in_name_of("group_norm", [&] {
    require(input.dim() >= 2, "input has sizes {} but must be [N, C, ...]; add a dimension with unsqueeze",
            input.sizes());
    const int64_t channels = input.size(1);
    require(num_groups > 0 && channels % num_groups == 0,
            "{} channels do not split into {} groups; choose a positive number that divides them", channels,
            num_groups);
    const auto per_channel = [&](std::string_view name, const optional<Tensor>& parameter) {
      require_parameter(name, or_undefined(parameter), channels, input);
      return parameter && parameter->defined() ? along(*parameter, 1, input.dim()) : Tensor();
    };
    const Tensor scale = per_channel("weight", weight);
    const Tensor shift = per_channel("bias", bias);

    const Tensor groups = widen(input).unflatten(1, {num_groups, channels / num_groups}).flatten(2);
    Tensor result = std::get<0>(ops::layer_norm(groups, Tensor(), Tensor(), eps, true)).view(input.sizes());
    if (scale.defined()) result = result * scale;
    if (shift.defined()) result.add_(shift);
    return result.to(input.scalar_type()).contiguous(input.suggest_memory_format());
  });
}

}  // namespace wick
