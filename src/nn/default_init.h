#pragma once

#include <wick/tensor.h>

namespace wick::nn {

/// Initialises a linear or convolution layer: the weight, and the bias if any, are uniform within +-1 / sqrt(fan-in).
void default_init(const Tensor& weight, const Tensor& bias);

}  // namespace wick::nn
