#pragma once

#include <wick/tensor.h>

// Pooling over the last two dimensions of [N, C, H, W] or [C, H, W]. Each list holds one value, or one for the height
// and one for the width. An empty `stride` means the window's size; `ceil_mode` keeps a last, partial window.

namespace wick {

/// The largest value in each window, and its position in the flattened image.
WICK_API Tensor max_pool2d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
                           IntArrayRef padding = 0, IntArrayRef dilation = 1, bool ceil_mode = false);
WICK_API std::tuple<Tensor, Tensor> max_pool2d_with_indices(const Tensor& self, IntArrayRef kernel_size,
                                                            IntArrayRef stride = {}, IntArrayRef padding = 0,
                                                            IntArrayRef dilation = 1, bool ceil_mode = false);

/// `max_pool2d` over the last dimension of [N, C, L] or [C, L].
WICK_API Tensor max_pool1d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
                           IntArrayRef padding = 0, IntArrayRef dilation = 1, bool ceil_mode = false);
WICK_API std::tuple<Tensor, Tensor> max_pool1d_with_indices(const Tensor& self, IntArrayRef kernel_size,
                                                            IntArrayRef stride = {}, IntArrayRef padding = 0,
                                                            IntArrayRef dilation = 1, bool ceil_mode = false);

/// The mean of each window.
WICK_API Tensor avg_pool2d(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
                           IntArrayRef padding = 0, bool ceil_mode = false, bool count_include_pad = true,
                           optional<int64_t> divisor_override = nullopt);
WICK_API Tensor& avg_pool2d_out(Tensor& out, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride = {},
                                IntArrayRef padding = 0, bool ceil_mode = false, bool count_include_pad = true,
                                optional<int64_t> divisor_override = nullopt);

/// The means of windows chosen so that the result has `output_size`.
WICK_API Tensor adaptive_avg_pool2d(const Tensor& self, IntArrayRef output_size);
WICK_API Tensor& adaptive_avg_pool2d_out(Tensor& out, const Tensor& self, IntArrayRef output_size);

}  // namespace wick
