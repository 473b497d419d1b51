#pragma once

#include <wick/tensor.h>

namespace wick::nn {

/// How linear and convolution layers start: the weight, and the bias if any, uniform within 1 / sqrt(fan-in).
void default_init(const Tensor& weight, const Tensor& bias);

}  // namespace wick::nn
