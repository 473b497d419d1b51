#pragma once

#include <wick/tensor.h>

namespace wick {

/// Cross-correlates input [N, C, H, W] or [C, H, W] with weight [K, C / groups, R, S], and adds bias [K].
/// Each list holds one value, or one for the height and one for the width.
WICK_API Tensor conv2d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
                       IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef dilation = 1, int64_t groups = 1);

/// The same for input [N, C, L] or [C, L] and weight [K, C / groups, S].
WICK_API Tensor conv1d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
                       IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef dilation = 1, int64_t groups = 1);

/// The gradient of `conv2d`'s input, as a layer: weight is [C, K / groups, R, S]. `output_padding` picks among the
/// sizes that a strided convolution would shrink to that of `input`.
WICK_API Tensor conv_transpose2d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
                                 IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef output_padding = 0,
                                 int64_t groups = 1, IntArrayRef dilation = 1);

namespace detail {

WICK_API Tensor conv_with_named_padding(size_t axes, const Tensor& input, const Tensor& weight,
                                        const optional<Tensor>& bias, IntArrayRef stride, std::string_view padding,
                                        IntArrayRef dilation, int64_t groups);

}  // namespace detail

/// `conv2d` and `conv1d` with `padding` "valid" (none) or "same" (the output is as large as the input).
/// They are templates so that a padding of `0` or `{0, 0}`, which also converts to a string, picks the other overload.
template <class = void>
Tensor conv2d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
              std::string_view padding, IntArrayRef dilation = 1, int64_t groups = 1) {
  return detail::conv_with_named_padding(2, input, weight, bias, stride, padding, dilation, groups);
}
template <class = void>
Tensor conv1d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
              std::string_view padding, IntArrayRef dilation = 1, int64_t groups = 1) {
  return detail::conv_with_named_padding(1, input, weight, bias, stride, padding, dilation, groups);
}

}  // namespace wick
