#pragma once

#include <wick/tensor.h>

// cuBLAS and cuDNN multiply no integers but int8, so these are plain loops. They wrap around.

namespace wick::gpu {

/// Adds alpha * a b to the contiguous `out`. Each is a batch of matrices.
void add_integer_product(const Tensor& out, const Tensor& a, const Tensor& b, int64_t alpha);

/// `ops::conv2d`.
void integer_convolution(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias,
                         IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups);

}  // namespace wick::gpu
