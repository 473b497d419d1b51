#include "tests/ops/harness/compile_check.h"

#include "tests/ops/harness/inputs.h"

#include <wick/autograd.h>
#include <wick/compile.h>
#include <wick/ops.h>

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

using Function = std::function<Tensors(const Tensors&)>;

/// The comparison has a tolerance, because a fused sum adds its terms in another order.
void demand_close(const Array& replayed, const Array& eager, size_t position) {
  demand(replayed.sizes == eager.sizes && replayed.dtype == eager.dtype, "tensor ", position, " is ", replayed.dtype,
         IntArrayRef(replayed.sizes), " instead of ", eager.dtype, IntArrayRef(eager.sizes));
  Real scale = 1;
  for (const Real value : eager.values) scale = std::isfinite(value) ? std::max(scale, std::abs(value)) : scale;
  const Real tolerance = scale * epsilon_of(eager.dtype) * (isReducedFloatingType(eager.dtype) ? 1 : 8);
  for (int64_t i = 0; i < eager.numel(); ++i) {
    const Real got = replayed.values[i];
    const Real wanted = eager.values[i];
    demand(got == wanted || (std::isnan(got) && std::isnan(wanted)) || std::abs(got - wanted) <= tolerance, "position ",
           i, " of tensor ", position, " holds ", got, " instead of ", wanted);
  }
}

/// The results, the operands afterwards, and the gradients.
Arrays outcome_of(const Function& function, const Trial& trial, Arrangement arrangement, bool differentiates) {
  const Tensors inputs = trial.bind(trial.place(arrangement)).inputs;
  Tensors leaves;
  for (const Operand& operand : trial.row().operands) {
    if (differentiates && operand.follows_dtype() && !operand.is_constant)
      leaves.push_back(inputs[operand.position].requires_grad_());
  }
  manual_seed(1);
  Tensors tensors = function(inputs);
  Tensors outputs;
  Tensors weights;
  for (const Tensor& result : tensors) {
    if (!result.requires_grad()) continue;
    outputs.push_back(result);
    weights.push_back(Placed(coarse_noise(result.sizes().vec(), result.scalar_type(), weights.size()),
                             Arrangement::Contiguous, trial.device())
                          .tensor());
  }
  if (!outputs.empty())
    std::ranges::copy(autograd::grad(outputs, leaves, weights, nullopt, false, true), std::back_inserter(tensors));
  std::ranges::copy(inputs, std::back_inserter(tensors));
  Arrays arrays;
  for (const Tensor& tensor : tensors) arrays.push_back(tensor.defined() ? fetch(tensor) : Array(Ints{0}));
  return arrays;
}

/// The same operands with their floats in reverse order.
Trial reversed(const Trial& trial, ScalarType dtype) {
  Arrays inputs = trial.inputs();
  for (const Operand& operand : trial.row().operands) {
    if (operand.follows_dtype()) std::ranges::reverse(inputs[operand.position].values);
  }
  return {trial.row(), trial.device(), dtype, std::move(inputs)};
}

std::vector<ScalarType> result_dtypes(const Trial& trial) {
  Binding binding = trial.bind(trial.place(Arrangement::Contiguous));
  std::vector<ScalarType> dtypes;
  std::ranges::transform(trial.row().forms.front().call(binding), std::back_inserter(dtypes), &Tensor::scalar_type);
  return dtypes;
}

void verify_replay(const Trial& trial, ScalarType dtype, const CallForm& form, Arrangement arrangement,
                   bool differentiates) {
  const auto out_dtypes = form.kind == CallForm::Kind::Out ? result_dtypes(trial) : std::vector<ScalarType>();
  const Function eager = [&](const Tensors& inputs) {
    Binding binding{inputs, {}, TensorOptions(dtype).device(trial.device())};
    if (form.kind == CallForm::Kind::InPlace && differentiates) binding.inputs[0] = inputs[0].clone();
    binding.outs.reserve(out_dtypes.size());
    for (const ScalarType each : out_dtypes) binding.outs.push_back(empty({0}, binding.options.dtype(each)));
    return form.call(binding);
  };
  const auto compiled = compile(eager);
  outcome_of(compiled, reversed(trial, dtype), arrangement, differentiates);
  const Arrays replayed = outcome_of(compiled, trial, arrangement, differentiates);
  const Arrays expected = outcome_of(eager, trial, arrangement, differentiates);

  const std::string why = compiled.explain();
  // After a read of the elements, the rest of the trace may depend on their values.
  const bool reads_elements = why.find("reads elements") != std::string::npos;
  demand(compiled.stats().replays == 1 || reads_elements, "it was not replayed: ", why);
  demand(replayed.size() == expected.size(), "there are ", replayed.size(), " tensors instead of ", expected.size());
  for (size_t i = 0; i < expected.size(); ++i) demand_close(replayed[i], expected[i], i);
}

void verify_forms(const Trial& trial, ScalarType dtype, Arrangement arrangement, bool is_thorough) {
  std::set<CallForm::Kind> checked;
  for (const CallForm& form : trial.row().forms) {
    if (!checked.insert(form.kind).second) continue;
    if (form.kind == CallForm::Kind::InPlace && !trial.row().is_random() && !trial.fits_in_place()) continue;
    const bool can_differentiate = isFloatingType(dtype) && form.kind != CallForm::Kind::Out;
    trial.explain([&] { return str("compiled ", form.label, ", ", name_of(arrangement)); },
                  [&] {
                    if (can_differentiate) verify_replay(trial, dtype, form, arrangement, true);
                    if (is_thorough || !can_differentiate) verify_replay(trial, dtype, form, arrangement, false);
                  });
    if (!is_thorough) return;
  }
}

}  // namespace

void check_compiled(const Row& row, const TestDevice& where) {
  // On a GPU each fused kernel takes a run of NVRTC.
  const bool is_thorough = where.device.is_cpu();
  for (const ScalarType dtype : {kFloat, kLong, kBool, kBFloat16, kDouble}) {
    const Trial first(row, where.device, dtype, row.samples.front());
    if (!first.is_supported()) continue;
    verify_forms(first, dtype, Arrangement::Contiguous, is_thorough);
    if (!is_thorough) return;
    if (dtype != kFloat) continue;
    for (const Sample& sample : small_samples(row, where)) {
      const Arrangement arrangement = row.has(Trait::NeedsContiguous) ? Arrangement::Contiguous : Arrangement::Mixed;
      verify_forms(Trial(row, where.device, dtype, sample), dtype, arrangement, /*is_thorough=*/false);
    }
  }
}

}  // namespace wick::test
