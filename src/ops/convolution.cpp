#include "src/ops/convolution.h"

#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>
#include <wick/ops/rearrange.h>

#include "src/core/arithmetic.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"

namespace wick {
namespace {

void require_operands_fit(IntArrayRef input, IntArrayRef weight, int64_t groups) {
  require(input.size() == 4, "input {} must be [N, C, H, W] or [C, H, W]", input);
  require(weight.size() == 4 && weight[2] > 0 && weight[3] > 0,
          "weight {} must be [K, C / groups, R, S] with R and S at least 1", weight);
  require(groups > 0, "groups is {} but must be at least 1", groups);
  require(weight[0] % groups == 0, "weight {} has {} output channels, which {} groups do not divide", weight, weight[0],
          groups);
  require(input[1] == checked_mul(weight[1], groups),
          "input {} has {} channels, but weight {} with groups = {} needs {}", input, input[1], weight, groups,
          weight[1] * groups);
}

/// Validates a convolution of tensors with these sizes, and gives the sizes of its output.
Dims output_sizes(IntArrayRef input, IntArrayRef weight, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                  int64_t groups) {
  require_operands_fit(input, weight, groups);
  require_steps("stride", stride, 2, 1);
  require_steps("dilation", dilation, 2, 1);
  require_steps("padding", padding, 4, 0);
  Dims sizes{input[0], weight[0]};
  for (size_t axis = 0; axis < 2; ++axis) {
    const int64_t padded = checked_add(input[2 + axis], padding[axis] + padding[2 + axis]);
    const int64_t window = checked_add(checked_mul(weight[2 + axis] - 1, dilation[axis]), 1);
    require(window <= padded,
            "weight {} spans {} pixels where the padded input {} has {}; pad more or shrink the weight", weight, window,
            input, padded);
    sizes.push_back(((padded - window) / stride[axis]) + 1);
  }
  return sizes;
}

void require_dtype_of_weight(std::string_view name, ScalarType dtype, ScalarType weight) {
  require(dtype == weight, "{} is {} and weight is {}; convert one with .to()", name, dtype, weight);
}

const Tensor& add_bias(const Tensor& images, const Tensor& bias) {
  require_sizes("bias", bias, images.size(1));
  require_dtype_of_weight("bias", bias.scalar_type(), images.scalar_type());
  return images.add_(bias.view({images.size(1), 1, 1}));
}

TensorSpec conv2d_rule(const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                       IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  const Dims sizes = output_sizes(input.sizes(), weight.sizes(), stride, padding, dilation, groups);
  require_dtype_of_weight("input", input.scalar_type(), weight.scalar_type());
  require(input.scalar_type() != kBool, "bool is not supported; convert the operands with .to()");
  if (bias.defined()) {
    require_dtype_of_weight("bias", bias.scalar_type(), weight.scalar_type());
    require(bias.sizes() == weight.sizes().slice(0, 1), "bias {} does not fit weight {}: it must be [{}]", bias.sizes(),
            weight.sizes(), weight.size(0));
  }
  const bool channels_last = input.suggest_memory_format() == MemoryFormat::ChannelsLast;
  return TensorSpec::dense(sizes, input.scalar_type(),
                           channels_last ? MemoryFormat::ChannelsLast : weight.suggest_memory_format());
}

void require_gradient_fits(const Tensor& grad_output, const Dims& sizes, const Tensor& operand) {
  require(sizes == grad_output.sizes(), "grad_output is {} but the convolution's output is {}", grad_output.sizes(),
          sizes);
  require(grad_output.is_floating_point() && grad_output.scalar_type() == operand.scalar_type(),
          "the operands are {} and {} but need one floating dtype; convert them with .to()", grad_output.scalar_type(),
          operand.scalar_type());
}

TensorSpec backward_input_rule(const Tensor& grad_output, const Tensor& weight, IntArrayRef sizes, MemoryFormat format,
                               IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  require_gradient_fits(grad_output, output_sizes(sizes, weight.sizes(), stride, padding, dilation, groups), weight);
  return TensorSpec::dense(sizes, weight.scalar_type(), format);
}

TensorSpec backward_weight_rule(const Tensor& grad_output, const Tensor& input, IntArrayRef sizes, MemoryFormat format,
                                IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  require_gradient_fits(grad_output, output_sizes(input.sizes(), sizes, stride, padding, dilation, groups), input);
  return TensorSpec::dense(sizes, input.scalar_type(), format);
}

// A convolution relates three tensors, and each of these lambdas computes one of them from the other two. All the
// gradients of the three primitives are among them.

constexpr auto kOutputFrom = [](const Tensor& input, const Tensor& weight, IntArrayRef stride, IntArrayRef padding,
                                IntArrayRef dilation, int64_t groups) {
  return ops::conv2d(input, weight, Tensor(), stride, padding, dilation, groups);
};

constexpr auto kInputFrom = [](const Tensor& output, const Tensor& weight, const TensorSpec& input, IntArrayRef stride,
                               IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  return ops::conv2d_backward_input(output, weight, input.sizes, input.suggest_memory_format(), stride, padding,
                                    dilation, groups);
};

constexpr auto kWeightFrom = [](const Tensor& output, const Tensor& input, const TensorSpec& weight, IntArrayRef stride,
                                IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  return ops::conv2d_backward_weight(output, input, weight.sizes, weight.suggest_memory_format(), stride, padding,
                                     dilation, groups);
};

/// The padding that keeps the input's size. An odd pixel goes after the image.
Dims same_padding(const Tensor& weight, IntArrayRef stride, IntArrayRef dilation) {
  require(stride[0] == 1 && stride[1] == 1, "padding \"same\" needs a stride of 1, not {}; give the padding as numbers",
          stride);
  require(weight.defined() && weight.dim() == 4, "weight must be [K, C / groups, R, S]");
  const int64_t height = checked_mul(weight.size(2) - 1, dilation[0]);
  const int64_t width = checked_mul(weight.size(3) - 1, dilation[1]);
  return {height / 2, width / 2, height - (height / 2), width - (width / 2)};
}

Tensor convolve(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  if (input.defined() && input.dim() == 3) {
    return convolve(input.unsqueeze(0), weight, bias, stride, padding, dilation, groups).squeeze(0);
  }
  return convolve_images(input, weight, bias.value_or(Tensor()), stride, padding, dilation, groups);
}

/// Runs `on_images(input, weight, stride, dilation)` on sequences, as images one pixel high.
template <class Convolve>
Tensor as_images(const Tensor& input, const Tensor& weight, IntArrayRef stride, IntArrayRef dilation,
                 const Convolve& on_images) {
  require((input.dim() == 2 || input.dim() == 3) && weight.dim() == 3,
          "input {} must be [N, C, L] or [C, L], and weight {} [K, C / groups, S]", input.sizes(), weight.sizes());
  require_steps("stride", stride, 1, 1);
  require_steps("dilation", dilation, 1, 1);
  return on_images(input.unsqueeze(-2), weight.unsqueeze(-2), Dims{1, stride[0]}, Dims{1, dilation[0]})
      .squeeze(-2)
      .contiguous();
}

Tensor conv_with_named_padding(size_t axes, const Tensor& input, const Tensor& weight, const optional<Tensor>& bias,
                               IntArrayRef stride, std::string_view padding, IntArrayRef dilation, int64_t groups) {
  require(padding == "same" || padding == "valid", R"(padding "{}" is unknown; use "valid", "same" or numbers)",
          padding);
  const auto with_padding = [&](const Tensor& images, const Tensor& window, IntArrayRef strides,
                                IntArrayRef dilations) {
    return convolve(images, window, bias, strides,
                    padding == "same" ? same_padding(window, strides, dilations) : Dims(4, 0), dilations, groups);
  };
  if (axes == 1) return as_images(input, weight, stride, dilation, with_padding);
  return with_padding(input, weight, per_axis("stride", stride), per_axis("dilation", dilation));
}

Tensor transposed_convolution(const Tensor& input, const Tensor& weight, const Dims& stride, const Dims& padding,
                              const Dims& output_padding, int64_t groups, const Dims& dilation) {
  if (input.is_complex()) {
    return complex_product(input, weight, [&](const Tensor& images, const Tensor& window) {
      return transposed_convolution(images, window, stride, padding, output_padding, groups, dilation);
    });
  }
  require(input.dim() == 4 && weight.dim() == 4 && input.size(1) == weight.size(0),
          "input {} does not fit weight {}: they must be [N, C, H, W] and [C, K / groups, R, S]", input.sizes(),
          weight.sizes());
  require_steps("stride", stride, 2, 1);
  require_steps("dilation", dilation, 2, 1);
  require_steps("padding", padding, 2, 0);
  Dims sizes{input.size(0), checked_mul(weight.size(1), groups)};
  Dims sides{padding[0], padding[1], padding[0], padding[1]};
  // The zeros to append, as `constant_pad_nd` counts them.
  Dims beyond(4, 0);
  for (size_t axis = 0; axis < 2; ++axis) {
    int64_t extra = output_padding[axis];
    require(extra >= 0 && extra < std::max(stride[axis], dilation[axis]),
            "output_padding {} must be from 0 to less than the stride {} or the dilation {}", output_padding, stride,
            dilation);
    if (extra >= stride[axis]) {
      // A stride or more of extra pixels would give the forward convolution another window. So they are taken off the
      // padding instead, and those that remain are appended as zeros.
      beyond[3 - (2 * axis)] = std::max<int64_t>(extra - padding[axis], 0);
      sides[2 + axis] = std::max<int64_t>(padding[axis] - std::exchange(extra, 0), 0);
    }
    const int64_t reach = checked_add(checked_mul(input.sizes()[2 + axis] - 1, stride[axis]),
                                      checked_mul(weight.sizes()[2 + axis] - 1, dilation[axis]));
    sizes.push_back(checked_add(reach, 1 + extra - sides[axis] - sides[2 + axis]));
    require(sizes.back() >= 0 && sizes.back() + beyond[3 - (2 * axis)] > 0,
            "padding {} leaves nothing of input {}; pad less", padding, input.sizes());
  }
  const bool channels_last = input.suggest_memory_format() == MemoryFormat::ChannelsLast;
  const Tensor images = ops::conv2d_backward_input(
      input, weight, sizes, channels_last ? MemoryFormat::ChannelsLast : weight.suggest_memory_format(), stride, sides,
      dilation, groups);
  return beyond[1] + beyond[3] > 0 ? constant_pad_nd(images, beyond) : images;
}

}  // namespace

constinit decltype(ops::conv2d) ops::conv2d{
    "conv2d(input, weight, bias?, stride, padding, dilation, groups)",
    conv2d_rule,
    Tags::AutocastLow,
    gradient("input", "grad, weight, input, stride, padding, dilation, groups", kInputFrom),
    gradient("weight", "grad, input, weight, stride, padding, dilation, groups", kWeightFrom),
    gradient("bias", "grad", [](const Tensor& grad) { return grad.sum({0, 2, 3}); })};

constinit decltype(ops::conv2d_backward_input) ops::conv2d_backward_input{
    "conv2d_backward_input(grad_output, weight, sizes, format, stride, padding, dilation, groups)", backward_input_rule,
    Tags::None, gradient("grad_output", "grad, weight, stride, padding, dilation, groups", kOutputFrom),
    gradient("weight", "grad_output, grad, weight, stride, padding, dilation, groups", kWeightFrom)};

constinit decltype(ops::conv2d_backward_weight) ops::conv2d_backward_weight{
    "conv2d_backward_weight(grad_output, input, sizes, format, stride, padding, dilation, groups)",
    backward_weight_rule, Tags::None,
    gradient("grad_output", "input, grad, stride, padding, dilation, groups", kOutputFrom),
    gradient("input", "grad_output, grad, input, stride, padding, dilation, groups", kInputFrom)};

Tensor convolve_images(const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                       IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  if (!input.defined() || !input.is_complex())
    return ops::conv2d(input, weight, bias, stride, padding, dilation, groups);
  const Tensor product = complex_product(input, weight, [&](const Tensor& images, const Tensor& window) {
    return ops::conv2d(images, window, Tensor(), stride, padding, dilation, groups);
  });
  return bias.defined() ? add_bias(product, bias) : product;
}

WICK_COMPOSITE(conv2d, (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                        IntArrayRef padding, IntArrayRef dilation, int64_t groups) -> Tensor) {
  const Dims sides = per_axis("padding", padding);
  return convolve(input, weight, bias, per_axis("stride", stride), {sides[0], sides[1], sides[0], sides[1]},
                  per_axis("dilation", dilation), groups);
}

WICK_COMPOSITE(conv1d, (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                        IntArrayRef padding, IntArrayRef dilation, int64_t groups) -> Tensor) {
  require_steps("padding", padding, 1, 0);
  return as_images(input, weight, stride, dilation,
                   [&](const Tensor& images, const Tensor& window, IntArrayRef strides, IntArrayRef dilations) {
                     return convolve(images, window, bias, strides, {0, padding[0], 0, padding[0]}, dilations, groups);
                   });
}

namespace detail {

WICK_COMPOSITE(conv1d, (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                        std::string_view padding, IntArrayRef dilation, int64_t groups) -> Tensor) {
  return conv_with_named_padding(1, input, weight, bias, stride, padding, dilation, groups);
}

WICK_COMPOSITE(conv2d, (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                        std::string_view padding, IntArrayRef dilation, int64_t groups) -> Tensor) {
  return conv_with_named_padding(2, input, weight, bias, stride, padding, dilation, groups);
}

}  // namespace detail

WICK_AUTOCAST_COMPOSITE(conv_transpose2d, Tags::AutocastLow,
                        (const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                         IntArrayRef padding, IntArrayRef output_padding, int64_t groups, IntArrayRef dilation)
                            -> Tensor) {
  const bool is_batch = input.dim() != 3;
  const Tensor images = transposed_convolution(
      is_batch ? input : input.unsqueeze(0), weight, per_axis("stride", stride), per_axis("padding", padding),
      per_axis("output_padding", output_padding), groups, per_axis("dilation", dilation));
  if (bias && bias->defined()) add_bias(images, *bias);
  return is_batch ? images : images.squeeze(0);
}

}  // namespace wick
