#pragma once

#include <wick/tensor.h>

#include "src/autograd/stored_grad.h"

namespace wick::autograd {

/// `zero_grad` for one parameter, up to the filling. Returns the gradient that is left to fill with zeros, or null.
inline const Tensor* prepare_to_clear_grad(const Tensor& parameter, bool set_to_none) {
  if (!parameter.defined() || !stored_grad(parameter).defined()) return nullptr;
  Tensor& grad = parameter.mutable_grad();
  if (set_to_none) {
    grad.reset();
    return nullptr;
  }
  // After `create_graph`, the gradient would keep its whole graph alive.
  if (grad.requires_grad()) grad = grad.detach();
  return &grad;
}

}  // namespace wick::autograd
