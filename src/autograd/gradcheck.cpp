#include <wick/autograd/gradcheck.h>

#include <wick/autograd/backward.h>
#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>
#include <wick/ops/random.h>

#include "src/core/check.h"
#include "src/ops/composite.h"

#include <algorithm>
#include <cmath>

namespace wick::autograd {
namespace {

/// The elements in order, as a vector of float64 that the host can read and write.
Tensor flat_copy(const Tensor& tensor) {
  return as_reals(tensor.detach()).to(kCPU, kDouble, false, /*copy=*/true, MemoryFormat::Contiguous).view(-1);
}

/// A new leaf like `model` that holds the elements of `flat`.
Tensor leaf_like(const Tensor& model, const Tensor& flat) {
  const Tensor leaf = empty_like(model);
  as_reals(leaf).copy_(flat.view(as_reals(model).sizes()));
  return leaf.requires_grad_();
}

/// A row for each element of the output, and a column for each of the input.
Tensor analytical_jacobian(const Tensor& output, const Tensor& input) {
  Tensor jacobian = zeros({output.numel(), as_reals(input).numel()}, TensorOptions(kDouble).device(kCPU));
  for (int64_t row = 0; row < output.numel() && output.requires_grad(); ++row) {
    const Tensor seed = output.new_zeros(output.sizes());
    seed.view(-1)[row] = 1;
    const Tensor gradient = grad({output}, {input}, {seed}, /*retain_graph=*/true, false, /*allow_unused=*/true)[0];
    if (gradient.defined()) jacobian[row] = flat_copy(gradient);
  }
  return jacobian;
}

Tensor numerical_jacobian(const CheckedFunction& function, variable_list inputs, size_t which, int64_t rows,
                          double eps) {
  const Tensor input = inputs[which];
  const Tensor flat = flat_copy(input);
  Tensor jacobian = empty({rows, flat.numel()}, TensorOptions(kDouble).device(kCPU));
  for (int64_t column = 0; column < flat.numel(); ++column) {
    double& element = flat.data_ptr<double>()[column];
    const double original = element;
    const auto output_at = [&](double value) {
      element = value;
      inputs[which] = leaf_like(input, flat);
      return flat_copy(function(inputs));
    };
    jacobian.select(1, column) = output_at(original + eps).sub(output_at(original - eps)).div(2 * eps);
    element = original;
  }
  return jacobian;
}

bool check_jacobians(std::string_view op, const CheckedFunction& function, variable_list inputs,
                     const GradcheckOptions& options) {
  check(std::ranges::any_of(inputs, &Tensor::requires_grad), op,
        "no input requires grad; call requires_grad_() on one");
  for (Tensor& input : inputs) {
    if (!input.requires_grad()) continue;
    check(toRealValueType(input.scalar_type()) == kDouble, op,
          "an input is {}, too coarse for finite differences; use float64", input.scalar_type());
    // Each input becomes a separate leaf, even if the caller passed one tensor twice.
    input = input.detach().requires_grad_();
  }
  const Tensor output = as_reals(function(inputs));
  for (size_t which = 0; which < inputs.size(); ++which) {
    if (!inputs[which].requires_grad()) continue;
    const Tensor analytical = analytical_jacobian(output, inputs[which]);
    const Tensor numerical = numerical_jacobian(function, inputs, which, output.numel(), options.eps);
    for (int64_t i = 0; i < numerical.numel(); ++i) {
      const double got = analytical.data_ptr<double>()[i];
      const double expected = numerical.data_ptr<double>()[i];
      if (std::abs(got - expected) <= options.atol + (options.rtol * std::abs(expected))) continue;
      check(!options.raise_exception, op,
            "the derivative of output element {} by element {} of input {} is {}, but finite differences give {}; "
            "check the formula, or move the input off a kink",
            i / numerical.size(1), i % numerical.size(1), which, got, expected);
      return false;
    }
  }
  return true;
}

}  // namespace

bool gradcheck(const CheckedFunction& function, const variable_list& inputs, const GradcheckOptions& options) {
  const AutoGradMode record(true);
  return check_jacobians("gradcheck", function, inputs, options);
}

bool gradgradcheck(const CheckedFunction& function, const variable_list& inputs, const GradcheckOptions& options) {
  const AutoGradMode record(true);
  check(std::ranges::any_of(inputs, &Tensor::requires_grad), "gradgradcheck",
        "no input requires grad; call requires_grad_() on one");
  // The first derivatives are a function of the inputs and of the output's gradient, which comes last.
  const auto gradients = [&function](const variable_list& extended) {
    const variable_list arguments(extended.begin(), extended.end() - 1);
    const Tensor output = as_reals(function(arguments));
    variable_list pieces;
    for (const Tensor& argument : arguments) {
      if (!argument.requires_grad()) continue;
      Tensor gradient;
      if (output.requires_grad()) {
        gradient = grad({output}, {argument}, {extended.back()}, true, /*create_graph=*/true, /*allow_unused=*/true)[0];
      }
      pieces.push_back(as_reals(gradient.defined() ? gradient : zeros_like(argument)).cpu().reshape(-1));
    }
    return cat(pieces);
  };
  const Tensor output = as_reals(function(inputs));
  variable_list extended = inputs;
  extended.push_back(
      randn(output.sizes(), Generator(Generator::kDefaultSeed), TensorOptions(output.device()).dtype(kDouble))
          .requires_grad_());
  return check_jacobians("gradgradcheck", gradients, extended, options);
}

}  // namespace wick::autograd
