#pragma once

#include <wick/dispatch/op.h>

// Tensors are [N, C, H, W], and a result is channels last if the input is. Each list is {height, width}.
// A backward operator gives the gradient of an input that has `sizes` and `format`.

namespace wick::ops {

/// The largest value in each window, and the choices: the position of that value in its window, counted row by row.
/// They are uint8 for a window of at most 256 elements, so that they cost far less to keep than indices, and else
/// int64.
extern WICK_API Op<std::tuple<Tensor, Tensor>(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                                              IntArrayRef padding, IntArrayRef dilation, bool ceil_mode)>
    max_pool2d;
extern WICK_API
    Op<Tensor(const Tensor& grad_output, const Tensor& choices, IntArrayRef sizes, MemoryFormat format,
              IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool ceil_mode)>
        max_pool2d_backward;

/// The sum of each window over `divisor`, or over the number of its elements if that is 0.
extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                          bool ceil_mode, bool count_include_pad, int64_t divisor)>
    avg_pool2d;
extern WICK_API
    Op<Tensor(const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format, IntArrayRef kernel_size,
              IntArrayRef stride, IntArrayRef padding, bool ceil_mode, bool count_include_pad, int64_t divisor)>
        avg_pool2d_backward;

extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef output_size)> adaptive_avg_pool2d;
extern WICK_API Op<Tensor(const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format)>
    adaptive_avg_pool2d_backward;

}  // namespace wick::ops
