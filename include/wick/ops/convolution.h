#pragma once

#include <wick/tensor.h>

namespace wick {

/// Cross-correlates input [N, C, H, W] or [C, H, W] with weight [K, C / groups, R, S], and adds bias [K].
/// Each list holds one value, or one for the height and one for the width.
WICK_API Tensor conv2d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
                       IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef dilation = 1, int64_t groups = 1);

namespace detail {

WICK_API Tensor conv2d_with_named_padding(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias,
                                          IntArrayRef stride, std::string_view padding, IntArrayRef dilation,
                                          int64_t groups);

}  // namespace detail

/// The same with `padding` "valid" (none) or "same" (the output is as large as the input).
/// It is a template so that a padding of `0` or `{0, 0}`, which also converts to a string, picks the other overload.
template <class = void>
Tensor conv2d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
              std::string_view padding, IntArrayRef dilation = 1, int64_t groups = 1) {
  return detail::conv2d_with_named_padding(input, weight, bias, stride, padding, dilation, groups);
}

}  // namespace wick
