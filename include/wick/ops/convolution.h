#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Convolutions",
            "A list of strides, paddings or dilations holds one value, or one for each axis of the image.");

WICK_DOC(
    "Cross-correlates input [N, C, H, W] or [C, H, W] with weight [K, C / groups, R, S], and adds bias [K]. `padding` "
    "may also be \"valid\" (none) or \"same\" (the output is as large as the input).");
WICK_FUNCTION(conv2d, "",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef dilation = 1, int64_t groups = 1)
                  -> Tensor);

WICK_DOC("`conv2d` for input [N, C, L] or [C, L] and weight [K, C / groups, S].");
WICK_FUNCTION(conv1d, "",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef dilation = 1, int64_t groups = 1)
                  -> Tensor);

WICK_DOC(
    "The transposed convolution, which is the gradient of `conv2d`'s input. The weight is [C, K / groups, R, S]. "
    "`output_padding` picks among the sizes that a strided convolution would shrink to that of `input`.");
WICK_FUNCTION(conv_transpose2d, ".input",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef output_padding = 0, int64_t groups = 1,
               IntArrayRef dilation = 1) -> Tensor);

WICK_DOC("`conv2d` for input [N, C, D, H, W] or [C, D, H, W] and weight [K, C / groups, T, R, S].");
WICK_FUNCTION(conv3d, "",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef dilation = 1, int64_t groups = 1)
                  -> Tensor);

WICK_DOC("`conv_transpose2d` for sequences.");
WICK_FUNCTION(conv_transpose1d, "",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef output_padding = 0, int64_t groups = 1,
               IntArrayRef dilation = 1) -> Tensor);

WICK_DOC("`conv_transpose2d` for volumes.");
WICK_FUNCTION(conv_transpose3d, ".input",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef output_padding = 0, int64_t groups = 1,
               IntArrayRef dilation = 1) -> Tensor);

WICK_DOC("The convolution or the transposed one whose rank fits the weight.");
WICK_FUNCTION(convolution, "",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
               IntArrayRef padding, IntArrayRef dilation, bool transposed, IntArrayRef output_padding, int64_t groups)
                  -> Tensor);
WICK_FUNCTION(convolution_out, ".out",
              (Tensor& out, const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
               IntArrayRef padding, IntArrayRef dilation, bool transposed, IntArrayRef output_padding, int64_t groups)
                  -> Tensor&);

// A padding of `0` or `{0, 0}` also converts to a string. C++ programs reach these overloads through the templates
// below, which lose such a tie.
namespace detail {

WICK_FUNCTION(conv1d, ".padding",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, std::string_view padding = "valid", IntArrayRef dilation = 1, int64_t groups = 1)
                  -> Tensor);
WICK_FUNCTION(conv2d, ".padding",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, std::string_view padding = "valid", IntArrayRef dilation = 1, int64_t groups = 1)
                  -> Tensor);
WICK_FUNCTION(conv3d, ".padding",
              (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias = nullopt,
               IntArrayRef stride = 1, std::string_view padding = "valid", IntArrayRef dilation = 1, int64_t groups = 1)
                  -> Tensor);

}  // namespace detail

template <class = void>
Tensor conv1d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
              std::string_view padding, IntArrayRef dilation = 1, int64_t groups = 1) {
  return detail::conv1d(input, weight, bias, stride, padding, dilation, groups);
}
template <class = void>
Tensor conv2d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
              std::string_view padding, IntArrayRef dilation = 1, int64_t groups = 1) {
  return detail::conv2d(input, weight, bias, stride, padding, dilation, groups);
}
template <class = void>
Tensor conv3d(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
              std::string_view padding, IntArrayRef dilation = 1, int64_t groups = 1) {
  return detail::conv3d(input, weight, bias, stride, padding, dilation, groups);
}

}  // namespace wick

namespace wick::ops {

// A convolution relates an input [N, C, H, W], a weight [K, C / groups, R, S] and an output [N, K, P, Q]. Each of
// these operators computes one of the three from the other two, so their derivatives are each other.
// `stride` and `dilation` are {height, width}, and `padding` is {top, left, bottom, right}.

/// The output, plus an optional bias [K]. It is channels last if the input or the weight is.
WICK_PRIMITIVE(conv2d, Op<Tensor(const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                                 IntArrayRef padding, IntArrayRef dilation, int64_t groups)>);

/// The gradient of an input that has `sizes`, laid out as `format` says. Floating dtypes only.
WICK_PRIMITIVE(conv2d_backward_input,
               Op<Tensor(const Tensor& grad_output, const Tensor& weight, IntArrayRef sizes, MemoryFormat format,
                         IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups)>);

/// The gradient of a weight that has `sizes`, laid out as `format` says. Floating dtypes only.
WICK_PRIMITIVE(conv2d_backward_weight,
               Op<Tensor(const Tensor& grad_output, const Tensor& input, IntArrayRef sizes, MemoryFormat format,
                         IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups)>);

}  // namespace wick::ops
