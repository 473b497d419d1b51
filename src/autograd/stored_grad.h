#pragma once

#include <wick/tensor.h>

namespace wick::autograd {

/// `Tensor::grad` without its warning, for code that goes through tensors which need not be leaves.
WICK_API const Tensor& stored_grad(const Tensor& tensor);

}  // namespace wick::autograd
