#pragma once

#include <wick/tensor.h>

#include "src/autograd/stored_grad.h"

namespace wick::autograd {

/// `zero_grad` for one parameter.
inline void clear_grad(const Tensor& parameter, bool set_to_none) {
  if (!parameter.defined() || !stored_grad(parameter).defined()) return;
  Tensor& grad = parameter.mutable_grad();
  if (set_to_none) return grad.reset();
  // After `create_graph`, the gradient would keep its whole graph alive.
  if (grad.requires_grad()) grad = grad.detach();
  grad.zero_();
}

}  // namespace wick::autograd
