#include "src/train/gradient_gate.h"

#include <wick/ops.h>

namespace wick::train {

GradientGate::~GradientGate() {
  is_open_->reset();
  for (const auto& [key, hook] : hooks_) {
    try {
      hook.parameter.remove_hook(hook.position);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the hook of a frozen parameter stays, and does nothing
    }
  }
}

void GradientGate::backward(const Tensor& loss, TensorList parameters, const Tensor& is_open) {
  const auto gate = [flag = is_open_](const Tensor& grad) {
    return flag->defined() ? where(flag->to(grad.device()), grad, 0) : Tensor();
  };
  for (const Tensor& parameter : parameters) {
    if (!parameter.requires_grad() || hooks_.contains(parameter.unsafeGetTensorImpl())) continue;
    hooks_.emplace(parameter.unsafeGetTensorImpl(), Hook{parameter, parameter.register_hook(gate)});
  }
  *is_open_ = is_open;
  loss.backward();
  is_open_->reset();
}

}  // namespace wick::train
