#pragma once

#include <wick/tensor.h>

namespace wick {

/// max(x, 0). NaN stays NaN.
WICK_API Tensor relu(const Tensor& self);
WICK_API Tensor& relu_(const Tensor& self);
WICK_API Tensor& relu_out(Tensor& out, const Tensor& self);

}  // namespace wick
