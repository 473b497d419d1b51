#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Pooling",
            "A list holds one value, or one for each axis. An empty `stride` means the window's size, and `ceil_mode` "
            "keeps a last, partial window.");

WICK_DOC("The largest value in each window of images [N, C, H, W] or [C, H, W].");
WICK_FUNCTION(max_pool2d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               IntArrayRef dilation = 1, bool ceil_mode = false) -> Tensor);

WICK_DOC("`max_pool2d`, and the position of each maximum in the flattened image.");
WICK_FUNCTION(max_pool2d_with_indices, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               IntArrayRef dilation = 1, bool ceil_mode = false) -> std::tuple<Tensor, Tensor>);

WICK_DOC("The largest value in each window of sequences [N, C, L] or [C, L].");
WICK_FUNCTION(max_pool1d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               IntArrayRef dilation = 1, bool ceil_mode = false) -> Tensor);

WICK_DOC("`max_pool1d`, and the position of each maximum in its sequence.");
WICK_FUNCTION(max_pool1d_with_indices, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               IntArrayRef dilation = 1, bool ceil_mode = false) -> std::tuple<Tensor, Tensor>);

WICK_DOC("The mean of each window of images [N, C, H, W] or [C, H, W].");
WICK_FUNCTION(avg_pool2d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               bool ceil_mode = false, bool count_include_pad = true, optional<int64_t> divisor_override = nullopt)
                  -> Tensor);
WICK_FUNCTION(avg_pool2d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
               IntArrayRef padding = 0, bool ceil_mode = false, bool count_include_pad = true,
               optional<int64_t> divisor_override = nullopt) -> Tensor&);

WICK_DOC("The means of windows chosen so that the result has `output_size`.");
WICK_FUNCTION(adaptive_avg_pool2d, "", (const Tensor& self, IntArrayRef output_size) -> Tensor);
WICK_FUNCTION(adaptive_avg_pool2d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef output_size) -> Tensor&);

WICK_DOC("`avg_pool2d` for sequences [N, C, L] or [C, L].");
WICK_FUNCTION(avg_pool1d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               bool ceil_mode = false, bool count_include_pad = true) -> Tensor);
WICK_FUNCTION(avg_pool1d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
               IntArrayRef padding = 0, bool ceil_mode = false, bool count_include_pad = true) -> Tensor&);

WICK_DOC("`avg_pool2d` for volumes [N, C, D, H, W] or [C, D, H, W].");
WICK_FUNCTION(avg_pool3d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               bool ceil_mode = false, bool count_include_pad = true, optional<int64_t> divisor_override = nullopt)
                  -> Tensor);
WICK_FUNCTION(avg_pool3d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
               IntArrayRef padding = 0, bool ceil_mode = false, bool count_include_pad = true,
               optional<int64_t> divisor_override = nullopt) -> Tensor&);

WICK_DOC("`max_pool2d` for volumes [N, C, D, H, W] or [C, D, H, W].");
WICK_FUNCTION(max_pool3d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               IntArrayRef dilation = 1, bool ceil_mode = false) -> Tensor);

WICK_DOC("`max_pool3d`, and the position of each maximum in the flattened volume.");
WICK_FUNCTION(max_pool3d_with_indices, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {}, IntArrayRef padding = 0,
               IntArrayRef dilation = 1, bool ceil_mode = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(max_pool3d_with_indices_out, ".out",
              (Tensor& out, Tensor& indices, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
               IntArrayRef padding = 0, IntArrayRef dilation = 1, bool ceil_mode = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("Images of zeros with `output_size`, in which each element of `self` is put back at its index.");
WICK_FUNCTION(max_unpool2d, "", (const Tensor& self, const Tensor& indices, IntArrayRef output_size) -> Tensor);
WICK_FUNCTION(max_unpool2d_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& indices, IntArrayRef output_size) -> Tensor&);

WICK_DOC("`max_unpool2d` for volumes.");
WICK_FUNCTION(max_unpool3d, "",
              (const Tensor& self, const Tensor& indices, IntArrayRef output_size, IntArrayRef stride,
               IntArrayRef padding) -> Tensor);
WICK_FUNCTION(max_unpool3d_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& indices, IntArrayRef output_size, IntArrayRef stride,
               IntArrayRef padding) -> Tensor&);

WICK_DOC("`adaptive_avg_pool2d` for sequences.");
WICK_FUNCTION(adaptive_avg_pool1d, "", (const Tensor& self, IntArrayRef output_size) -> Tensor);
WICK_FUNCTION(adaptive_avg_pool1d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef output_size) -> Tensor&);

WICK_DOC("`adaptive_avg_pool2d` for volumes.");
WICK_FUNCTION(adaptive_avg_pool3d, "", (const Tensor& self, IntArrayRef output_size) -> Tensor);
WICK_FUNCTION(adaptive_avg_pool3d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef output_size) -> Tensor&);

}  // namespace wick

namespace wick::ops {

// Tensors are [N, C, H, W], and a result is channels last if the input is. Each list is {height, width}.
// A backward operator gives the gradient of an input that has `sizes` and `format`.

/// The largest value in each window, and `choices`, the position of that value within its window in row-major order.
/// The choices are uint8 for a window of at most 256 elements, so that saving them costs far less than saving indices,
/// and int64 otherwise.
WICK_PRIMITIVE(max_pool2d,
               Op<std::tuple<Tensor, Tensor>(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                                             IntArrayRef padding, IntArrayRef dilation, bool ceil_mode)>);
WICK_PRIMITIVE(
    max_pool2d_backward,
    Op<Tensor(const Tensor& grad_output, const Tensor& choices, IntArrayRef sizes, MemoryFormat format,
              IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool ceil_mode)>);

/// The sum of each window over `divisor`, or over the number of its elements if that is 0.
WICK_PRIMITIVE(avg_pool2d, Op<Tensor(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                                     IntArrayRef padding, bool ceil_mode, bool count_include_pad, int64_t divisor)>);
WICK_PRIMITIVE(
    avg_pool2d_backward,
    Op<Tensor(const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format, IntArrayRef kernel_size,
              IntArrayRef stride, IntArrayRef padding, bool ceil_mode, bool count_include_pad, int64_t divisor)>);

WICK_PRIMITIVE(adaptive_avg_pool2d, Op<Tensor(const Tensor& self, IntArrayRef output_size)>);
WICK_PRIMITIVE(adaptive_avg_pool2d_backward,
               Op<Tensor(const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format)>);

}  // namespace wick::ops
