#pragma once

#include <wick/dispatch/op.h>

// A convolution relates an input [N, C, H, W], a weight [K, C / groups, R, S] and an output [N, K, P, Q]. Each of
// these operators computes one of the three from the other two, so their derivatives are each other.
// `stride` and `dilation` are {height, width}, and `padding` is {top, left, bottom, right}.

namespace wick::ops {

/// The output, plus an optional bias [K]. It is channels last if the input or the weight is.
extern WICK_API Op<Tensor(const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                          IntArrayRef padding, IntArrayRef dilation, int64_t groups)>
    conv2d;

/// The gradient of an input that has `sizes`, laid out as `format` says. Floating dtypes only.
extern WICK_API Op<Tensor(const Tensor& grad_output, const Tensor& weight, IntArrayRef sizes, MemoryFormat format,
                          IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups)>
    conv2d_backward_input;

/// The gradient of a weight that has `sizes`, laid out as `format` says. Floating dtypes only.
extern WICK_API Op<Tensor(const Tensor& grad_output, const Tensor& input, IntArrayRef sizes, MemoryFormat format,
                          IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups)>
    conv2d_backward_weight;

}  // namespace wick::ops
