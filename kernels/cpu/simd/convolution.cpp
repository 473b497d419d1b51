#include <wick/cpu.h>
#include <wick/primitives/convolution.h>

#include "kernels/cpu/integer_products.h"
#include "kernels/cpu/simd/conv/channel_lanes.h"
#include "kernels/cpu/simd/conv/depthwise.h"
#include "kernels/cpu/simd/conv/pixel_lanes.h"
#include "kernels/cpu/simd/conv/winograd/winograd.h"
#include "kernels/cpu/simd/kernels.h"
#include "kernels/cpu/simd/vec.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu::WICK_SIMD {
namespace {

enum class Algorithm { Winograd, Depthwise, ChannelLanes, PixelLanes };

/// The share of lanes that `count` elements keep busy.
double occupancy(int64_t count, int64_t lanes) {
  return static_cast<double>(count) / static_cast<double>(round_up(count, lanes));
}

template <class T>
Algorithm choose_lanes(const Correlation& shape, const Operands<T>& operands) {
  // Few sums to a tile cannot hide their latency, which costs about as much as half a vector more.
  const auto efficiency = [](int64_t count) { return occupancy(count, kLanes<T>) * (count <= kLanes<T> ? 0.67 : 1); };
  // Transposing an element of the target costs about as much as this many multiply-adds.
  constexpr double kTransposition = 16;
  const auto depth = static_cast<double>(shape.sources * shape.taps());
  const bool channels_last = operands.target.strides.channel == 1;
  const double by_channels = (depth / efficiency(shape.targets)) + (channels_last ? 0 : kTransposition);
  // Vectors of pixels straddle cache lines, and their patches take more copies.
  const double by_pixels = (1.25 * depth / efficiency(shape.grid_pixels())) + (channels_last ? kTransposition : 0);
  return by_pixels < by_channels ? Algorithm::PixelLanes : Algorithm::ChannelLanes;
}

/// docs/performance.md states this rule for users.
template <class T>
Algorithm choose_algorithm(const Correlation& shape, const Operands<T>& operands) {
  if (std::is_same_v<T, float> && allow_winograd() && winograd::suits(shape)) return Algorithm::Winograd;
  return depthwise::suits<T>(shape) ? Algorithm::Depthwise : choose_lanes(shape, operands);
}

Algorithm traced(Algorithm algorithm) {
  constexpr std::array kNames{"Winograd F(4x4, 3x3)", "direct depthwise", "implicit GEMM, channels in lanes",
                              "implicit GEMM, pixels in lanes"};
  trace_algorithm(kNames[static_cast<size_t>(algorithm)]);
  return algorithm;
}

/// Contiguous or channels last, and of the dtype in which it is multiplied.
Tensor widened_dense(const Tensor& tensor) {
  return tensor.to(widened(tensor.scalar_type())).contiguous(tensor.suggest_memory_format());
}

/// A dense weight [K, C / groups, R, S], whose targets are its K.
template <class T>
Filters<T> filters_of(const Tensor& weight, int64_t groups) {
  const Images<T> images = images_of<T>(weight);
  return {images.data, weight.size(0) / groups * images.strides.image, images.strides.image, images.strides.channel,
          images.strides.column};
}

/// Calls `compute.operator()<T>(sums)` to fill a tensor like `out` with floats or doubles, and rounds them into `out`.
template <class Compute>
void compute_widened(const Tensor& out, const Compute& compute) {
  const ScalarType type = widened(out.scalar_type());
  const Tensor sums = type == out.scalar_type() ? out : out.new_empty_strided(out.sizes(), out.strides(), type);
  visit_widened(type, [&]<class T> { compute.template operator()<T>(sums); });
  if (!sums.is_same(out)) out.copy_(sums);
}

template <class T>
void correlate(const Correlation& shape, const Operands<T>& operands, const Tensor& target) {
  switch (traced(choose_algorithm(shape, operands))) {
    case Algorithm::Winograd:
      if constexpr (std::is_same_v<T, float>) winograd::correlate(shape, operands);
      return;
    case Algorithm::Depthwise:
      return depthwise::correlate(shape, operands);
    case Algorithm::ChannelLanes:
      if (operands.target.strides.channel == 1 && shape.leaves_gaps()) target.zero_();
      return correlate_in_channel_lanes(shape, operands);
    case Algorithm::PixelLanes:
      if (shape.leaves_gaps()) target.zero_();
      return correlate_in_pixel_lanes(shape, operands);
  }
}

template <class T>
void weight_gradient(const Correlation& shape, const Operands<T>& operands) {
  switch (traced(choose_algorithm(shape, operands))) {
    case Algorithm::Winograd:
      if constexpr (std::is_same_v<T, float>) winograd::weight_gradient(shape, operands);
      return;
    case Algorithm::Depthwise:
      return depthwise::weight_gradient(shape, operands);
    case Algorithm::ChannelLanes:
      return weight_gradient_in_channel_lanes(shape, operands);
    case Algorithm::PixelLanes:
      return weight_gradient_in_pixel_lanes(shape, operands);
  }
}

void fill_with_bias(const Tensor& out, const Tensor& bias) {
  if (bias.defined()) {
    out.copy_(bias.unsqueeze(1).unsqueeze(2));
  } else {
    out.zero_();
  }
}

void conv2d_kernel(const Tensor& out, const Tensor& input, const Tensor& weight, const Tensor& bias, IntArrayRef stride,
                   IntArrayRef padding, IntArrayRef dilation, int64_t groups) {
  if (input.numel() == 0) return fill_with_bias(out, bias);
  const Correlation shape =
      Correlation::forward(input.sizes(), weight.sizes(), out.sizes(), {stride, padding, dilation, groups});
  if (!out.is_floating_point()) {
    trace_algorithm("integer loops");
    const Tensor sums = out.new_empty(out.sizes(), kLong);
    fill_with_bias(sums, bias);
    add_integer_convolution(sums, input.to(kLong), weight.to(kLong), shape);
    out.copy_(sums);
    return;
  }
  compute_widened(out, [&]<class T>(const Tensor& sums) {
    const Tensor source = input.to(kScalarTypeOf<T>);
    const Tensor filters = widened_dense(weight);
    const Tensor offsets = bias.defined() ? widened_dense(bias) : bias;
    correlate<T>(shape,
                 {images_of<T>(source), filters_of<T>(filters, groups), images_of<T>(sums),
                  bias.defined() ? offsets.data_ptr<T>() : nullptr},
                 sums);
  });
}

void backward_input_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& weight, IntArrayRef sizes,
                           MemoryFormat /*format*/, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                           int64_t groups) {
  if (grad_output.numel() == 0) return fill_with_bias(out, {});
  const Correlation shape =
      Correlation::backward(sizes, weight.sizes(), grad_output.sizes(), {stride, padding, dilation, groups});
  compute_widened(out, [&]<class T>(const Tensor& sums) {
    const Tensor source = grad_output.to(kScalarTypeOf<T>);
    const Tensor dense = widened_dense(weight);
    Filters<T> filters = filters_of<T>(dense, groups);
    std::swap(filters.target_stride, filters.source_stride);
    correlate<T>(shape, {images_of<T>(source), filters, images_of<T>(sums)}, sums);
  });
}

void backward_weight_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& input, IntArrayRef sizes,
                            MemoryFormat /*format*/, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation,
                            int64_t groups) {
  if (input.numel() == 0) return fill_with_bias(out, {});
  const Correlation shape =
      Correlation::forward(input.sizes(), sizes, grad_output.sizes(), {stride, padding, dilation, groups});
  compute_widened(out, [&]<class T>(const Tensor& sums) {
    const Tensor source = input.to(kScalarTypeOf<T>);
    const Tensor gradient = widened_dense(grad_output);
    weight_gradient<T>(shape, {images_of<T>(source), filters_of<T>(sums, groups), images_of<T>(gradient)});
  });
}

}  // namespace

void register_convolution_kernels() {
  ops::conv2d.set_kernel(kCPU, conv2d_kernel);
  ops::conv2d_backward_input.set_kernel(kCPU, backward_input_kernel);
  ops::conv2d_backward_weight.set_kernel(kCPU, backward_weight_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
