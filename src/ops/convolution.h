#pragma once

#include <wick/tensor.h>

namespace wick {

/// `ops::conv2d`, for complex operands too.
Tensor convolve_images(const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                       IntArrayRef padding, IntArrayRef dilation, int64_t groups);

}  // namespace wick
