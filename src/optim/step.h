#pragma once

#include <wick/core/grad_mode.h>
#include <wick/ops/create.h>
#include <wick/optim/optimizer.h>

#include "src/core/check.h"
#include "src/ops/composite.h"

// What the built-in optimizers share. `name` is the optimizer's, for errors. Each part of a complex number is a
// parameter by itself.

namespace wick::optim {

inline void check_not_negative(const char* name, const char* option, double value) {
  check(value >= 0, name, "{} is {}; it must be 0 or more", option, value);
}

/// Runs the closure, if any, and then `update(parameter, options)` for each parameter that has a gradient.
template <class Options, class Update>
Tensor step_each(const char* name, Optimizer& optimizer, const Optimizer::LossClosure& closure, const Update& update) {
  Tensor loss;
  if (closure) {
    const AutoGradMode with_grad(true);
    loss = closure();
  }
  const NoGradGuard no_grad;
  for (const OptimizerParamGroup& group : optimizer.param_groups()) {
    const auto* options = dynamic_cast<const Options*>(&group.options());
    check(options != nullptr, name, "a group has the options of another optimizer; give it {}Options", name);
    for (const Tensor& parameter : group.params()) {
      if (parameter.grad().defined()) in_name_of(name, [&] { update(parameter, *options); });
    }
  }
  return loss;
}

/// Returns the reals of a tensor of a parameter's state, and on first use creates it filled with `initial`. It has at
/// least float32, since squares of gradients underflow in float16, and running means stall in bfloat16.
inline Tensor state_tensor(Tensor& kept, const Tensor& parameter, double initial = 0) {
  if (!kept.defined()) {
    const Scalar value = parameter.is_complex() ? Scalar(std::complex(initial, initial)) : initial;
    kept = full_like(parameter, value, widened(parameter.scalar_type()));
  }
  if (kept.scalar_type() != widened(kept.scalar_type())) kept = widen(kept);
  return as_reals(kept);
}

/// The gradient plus `weight_decay` times the parameter, as reals in the dtype of the state.
inline Tensor decayed_gradient(const Tensor& parameter, double weight_decay) {
  const Tensor grad = widen(parameter.grad());
  return as_reals(weight_decay == 0 ? grad : grad.add(parameter, weight_decay));
}

/// The state of a parameter, which is default-constructed on first use.
template <class State>
State& state_of(Optimizer& optimizer, const Tensor& parameter) {
  std::unique_ptr<OptimizerParamState>& slot = optimizer.state()[parameter.unsafeGetTensorImpl()];
  if (slot == nullptr) slot = std::make_unique<State>();
  auto* state = dynamic_cast<State*>(slot.get());
  require(state != nullptr, "a parameter {} has the state of another optimizer; clear state()", parameter.sizes());
  return *state;
}

}  // namespace wick::optim
