#include "tests/ops/harness/checks.h"

#include "tests/ops/harness/inputs.h"
#include "tests/support/assertions.h"

#include <wick/autograd.h>
#include <wick/ops.h>

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

bool takes_gradient(const Operand& operand) { return operand.follows_dtype() && !operand.is_constant; }

bool has_floating_inputs(const Row& row) {
  return row.dtypes.has(kDouble) && std::ranges::any_of(row.operands, takes_gradient);
}

/// The dtypes of the results that must require grad.
std::vector<ScalarType> differentiable_dtypes(const Trial& trial) {
  std::vector<ScalarType> dtypes;
  size_t position = 0;
  for (const ScalarType dtype : trial.result_dtypes()) {
    if (trial.row().differentiates(position++, dtype)) dtypes.push_back(dtype);
  }
  return dtypes;
}

bool is_differentiable(const Trial& trial) {
  // The first result usually settles it, and then the reference need not run.
  const bool has_floats = has_floating_inputs(trial.row()) && isFloatingType(trial.common_dtype());
  return has_floats && (trial.row().differentiates(0, trial.result_dtype()) || !differentiable_dtypes(trial).empty());
}

/// A trial as a function of the operands that take a gradient.
class Differentiable {
 public:
  Differentiable(const Trial& trial, const CallForm& form, Arrangement arrangement)
      : trial_(trial), form_(form), arrangement_(arrangement), binding_(trial.bind(trial.place(arrangement))) {
    for (const Operand& operand : trial.row().operands) {
      if (takes_gradient(operand)) leaves_.push_back(binding_.inputs[operand.position].requires_grad_());
    }
  }

  const Tensors& leaves() const { return leaves_; }

  /// All the results.
  Tensors operator()(const Tensors& leaves) const {
    Binding binding = binding_;
    auto next = leaves.begin();
    for (const Operand& operand : trial_.row().operands) {
      if (takes_gradient(operand)) binding.inputs[operand.position] = *next++;
    }
    if (form_.kind == CallForm::Kind::InPlace) binding.inputs[0] = binding.inputs[0].clone();
    manual_seed(1);
    return form_.call(binding);
  }

  /// The gradients of the differentiable results weighted by `weights_for`, with zeros for an unused leaf.
  Tensors gradients(bool create_graph = false) const {
    Tensors results;
    Tensors weights;
    for (const Tensor& result : differentiable_results()) {
      weights.push_back(Placed(weights_for(result, results.size()), arrangement_, trial_.device()).tensor());
      weights.back().requires_grad_(create_graph);
      results.push_back(result);
    }
    if (results.empty()) return zeros();
    Tensors found = autograd::grad(results, leaves_, weights, nullopt, create_graph, /*allow_unused=*/true);
    for (size_t i = 0; i < found.size(); ++i) {
      if (!found[i].defined()) found[i] = zeros_like(leaves_[i]);
    }
    return found;
  }

  /// The sum whose gradients `gradients` gives.
  Real weighted_sum() const {
    Real sum = 0;
    size_t count = 0;
    for (const Tensor& result : differentiable_results()) {
      const Array values = fetch(result);
      const Array weights = weights_for(result, count++);
      for (int64_t i = 0; i < values.numel(); ++i) sum += values.values[i] * weights.values[i];
    }
    return sum;
  }

  /// Has the weights arranged in this way, although the operands are not.
  Differentiable& with_weights(Arrangement arrangement) {
    arrangement_ = arrangement;
    return *this;
  }

 private:
  Tensors differentiable_results() const {
    Tensors chosen;
    size_t position = 0;
    for (const Tensor& result : (*this)(leaves_)) {
      if (trial_.row().differentiates(position++, result.scalar_type())) chosen.push_back(result);
    }
    return chosen;
  }

  Array weights_for(const Tensor& result, size_t position) const {
    constexpr uint64_t kSeed = 100;
    const Array weights = coarse_noise(result.sizes().vec(), result.scalar_type(), kSeed + position);
    return repeats_elements(arrangement_) ? fetch(Placed(weights, arrangement_, kCPU).tensor()) : weights;
  }

  Tensors zeros() const {
    Tensors all;
    for (const Tensor& leaf : leaves_) all.push_back(zeros_like(leaf));
    return all;
  }

  const Trial& trial_;
  const CallForm& form_;
  Arrangement arrangement_;
  Binding binding_;
  Tensors leaves_;
};

/// The trial in float64, with each operand that takes a gradient moved by `step` along a fixed direction.
Trial in_float64(const Trial& trial, Real step = 0) {
  Arrays inputs = trial.inputs();
  for (const Operand& operand : trial.row().operands) {
    Array& input = inputs[operand.position];
    if (operand.follows_dtype()) input.dtype = kDouble;
    if (!takes_gradient(operand) || step == 0) continue;
    const Array direction = coarse_noise(input.sizes, kDouble, operand.position + 50);
    for (int64_t i = 0; i < input.numel(); ++i)
      input.values[i] = rounded(input.values[i] + (step * direction.values[i]), kDouble);
  }
  return {trial.row(), trial.device(), kDouble, std::move(inputs)};
}

/// Two evaluations check the gradient along one direction, at sizes where a whole Jacobian would take too long.
void verify_directional_derivative(const Trial& trial) {
  constexpr Real kStep = 1e-7;
  constexpr Real kTolerance = 1e-6;
  const CallForm& form = trial.row().forms.front();
  const Trial ahead = in_float64(trial, kStep);
  const Trial behind = in_float64(trial, -kStep);
  const Real measured = Differentiable(ahead, form, Arrangement::Contiguous).weighted_sum() -
                        Differentiable(behind, form, Arrangement::Contiguous).weighted_sum();
  // The mean of nothing is NaN, and has no slope.
  if (std::isnan(measured) && trial.inputs()[0].numel() == 0) return;

  const Tensors gradients = Differentiable(trial, form, Arrangement::Contiguous).gradients();
  auto next = gradients.begin();
  Array predicted(Ints{});
  predicted.accumulate(0, 0);
  for (const Operand& operand : trial.row().operands) {
    if (!takes_gradient(operand)) continue;
    const Array gradient = fetch(*next++);
    const size_t at = operand.position;
    for (int64_t i = 0; i < gradient.numel(); ++i) {
      predicted.accumulate(0, gradient.values[i] * (ahead.inputs()[at].values[i] - behind.inputs()[at].values[i]));
    }
  }
  demand(std::abs(predicted.values[0] - measured) <= kTolerance * (predicted.magnitudes[0] + kStep), "the slope is ",
         predicted.values[0] / (2 * kStep), ", but finite differences give ", measured / (2 * kStep));
}

void verify_jacobians(const Trial& trial, const CallForm& form) {
  const Differentiable function(trial, form, Arrangement::Contiguous);
  const Tensors results = function(function.leaves());
  for (size_t i = 0; i < results.size(); ++i) {
    const bool smooth = trial.row().differentiates(i, results[i].scalar_type());
    demand(results[i].requires_grad() == smooth, "result ", i, smooth ? " does not require grad" : " requires grad");
    if (!smooth || results[i].scalar_type() != kDouble) continue;
    const auto one_result = [&](const Tensors& leaves) { return function(leaves)[i]; };
    demand(gradcheck(one_result, function.leaves()), "the Jacobian is wrong");
    const auto twice = [&] { demand(gradgradcheck(one_result, function.leaves()), "the Hessian is wrong"); };
    if (trial.row().has(Trait::NoSecondDerivative)) {
      demand(static_cast<bool>(throws(twice, {"no derivative"})), "it does not say that it has no second derivative");
    } else {
      twice();
    }
  }
}

void verify_close(const Array& actual, const Array& exact, double epsilon) {
  // A gradient takes several steps, each rounded, and its terms may cancel: so the error goes by the largest element.
  constexpr double kEpsilons = 32;
  constexpr double kEpsilonsOf16Bits = 4;
  Real scale = 1;
  for (const Real value : exact.values) scale = std::max(scale, std::abs(value));
  const Real tolerance = scale * epsilon * (epsilon > epsilon_of(kFloat) ? kEpsilonsOf16Bits : kEpsilons);
  demand(actual.sizes == exact.sizes, "a gradient has sizes ", IntArrayRef(actual.sizes));
  for (int64_t i = 0; i < actual.numel(); ++i) {
    demand(std::abs(actual.values[i] - exact.values[i]) <= tolerance, "position ", i, " of a gradient holds ",
           actual.values[i], " instead of ", exact.values[i]);
  }
}

void collect_names(const std::string& trace, std::set<std::string>& names) {
  constexpr std::string_view kPrefix = "[wick] ";
  std::istringstream lines(trace);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kPrefix)) names.insert(line.substr(kPrefix.size(), line.find('(') - kPrefix.size()));
  }
}

}  // namespace

void check_derivatives(const Row& row, const TestDevice& where) {
  if (!has_floating_inputs(row)) return;
  const Trial first(row, where.device, kDouble, row.samples.front());
  // Forms of one kind share their derivative, and an `_out` form has none.
  std::set<CallForm::Kind> checked{CallForm::Kind::Out};
  for (const CallForm& form : row.forms) {
    if (!checked.insert(form.kind).second) continue;
    if (form.kind == CallForm::Kind::InPlace &&
        (!is_differentiable(first) || !(row.is_random() || first.fits_in_place())))
      continue;
    first.explain([&] { return form.label; }, [&] { verify_jacobians(first, form); });
  }
  const auto is_coarse = [](ScalarType dtype) { return dtype != kDouble; };
  if (!is_differentiable(first) || std::ranges::any_of(differentiable_dtypes(first), is_coarse)) return;
  for (const Sample& sample : small_samples(row, where)) {
    const Trial trial(row, where.device, kDouble, sample);
    if (row.forms.front().kind == CallForm::Kind::InPlace && !row.is_random() && !trial.fits_in_place()) continue;
    trial.explain([] { return "directional derivative"; }, [&] { verify_directional_derivative(trial); });
  }
}

void verify_gradients(const Trial& trial, Arrangement arrangement) {
  if (!is_differentiable(trial)) return;
  const CallForm& form = trial.row().forms.front();
  if (form.kind == CallForm::Kind::InPlace && !trial.row().is_random() && !trial.fits_in_place()) return;
  trial.explain([&] { return str("gradients, ", name_of(arrangement)); },
                [&] {
                  // Repeated operands would tie, so only the incoming gradient is expanded, as a sum's is.
                  const bool expanded = repeats_elements(arrangement);
                  const Trial precise = in_float64(trial);
                  const Tensors exact = Differentiable(precise, form, Arrangement::Contiguous)
                                            .with_weights(expanded ? arrangement : Arrangement::Contiguous)
                                            .gradients();
                  const Tensors actual = Differentiable(trial, form, expanded ? Arrangement::Contiguous : arrangement)
                                             .with_weights(arrangement)
                                             .gradients();
                  const double epsilon = std::max(epsilon_of(trial.common_dtype()), epsilon_of(trial.result_dtype()));
                  for (size_t i = 0; i < exact.size(); ++i) {
                    demand(actual[i].scalar_type() == trial.common_dtype(), "a gradient is ", actual[i].scalar_type());
                    verify_close(fetch(actual[i]), fetch(exact[i]), epsilon);
                  }
                });
}

void check_gradient_kernels(const Row& row, const TestDevice& where) {
  if (!has_floating_inputs(row)) return;
  for (const ScalarType dtype : {kHalf, kBFloat16}) {
    if (row.dtypes.has(dtype))
      verify_gradients(Trial(row, where.device, dtype, row.samples.front()), Arrangement::Contiguous);
  }
  for (const Sample& sample : small_samples(row, where)) {
    const Trial trial(row, where.device, kFloat, sample);
    for (const Arrangement arrangement : arrangements_for(trial)) {
      verify_gradients(trial, arrangement);
      // Elementwise gradients are made of elementwise operators, whose own rows try every arrangement.
      if (row.has(Trait::Elementwise)) break;
    }
  }
}

std::set<std::string> dispatched_by(const Row& row, const TestDevice& where) {
  std::set<std::string> names;
  const ScalarType dtype = row.dtypes.has(kDouble) ? kDouble : kLong;
  const Trial trial(row, where.device, row.dtypes.has(dtype) ? dtype : kBool, row.samples.front());
  const CallForm& form = row.forms.front();
  Binding binding = trial.bind(trial.place(Arrangement::Contiguous));
  collect_names(trace_of([&] { form.call(binding); }), names);
  if (!is_differentiable(trial)) return names;

  const Differentiable function(trial, form, Arrangement::Contiguous);
  collect_names(trace_of([&] {
                  function.gradients();
                  if (row.has(Trait::NoSecondDerivative)) return;
                  for (const Tensor& gradient : function.gradients(/*create_graph=*/true)) {
                    if (gradient.requires_grad()) gradient.backward(gradient.detach(), /*retain_graph=*/true);
                  }
                }),
                names);
  return names;
}

}  // namespace wick::test
