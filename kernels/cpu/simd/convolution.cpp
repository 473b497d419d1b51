#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>

#include "kernels/cpu/integer_convolution.h"
#include "kernels/cpu/simd/conv/algorithms.h"

namespace wick::cpu::WICK_SIMD {
namespace {

/// Calls `compute.operator()<T>(sums)` to fill a tensor like `out` with floats or doubles, and rounds them into `out`.
template <class Compute>
void compute_widened(const Tensor& out, const Compute& compute) {
  const ScalarType type = widened(out.scalar_type());
  const Tensor sums = type == out.scalar_type() ? out : out.new_empty_strided(out.sizes(), out.strides(), type);
  visit_widened(type, [&]<class T> { compute.template operator()<T>(sums); });
  if (!sums.is_same(out)) out.copy_(sums);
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
    const Operands<T> operands{images_of<T>(source), filters_of<T>(filters, groups), images_of<T>(sums),
                               bias.defined() ? offsets.data_ptr<T>() : nullptr};
    correlate(choose_algorithm(shape, operands), shape, operands, sums);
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
    const Operands<T> operands{images_of<T>(source), filters, images_of<T>(sums)};
    correlate(choose_algorithm(shape, operands), shape, operands, sums);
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
    const Operands<T> operands{images_of<T>(source), filters_of<T>(sums, groups), images_of<T>(gradient)};
    weight_gradient(choose_algorithm(shape, operands), shape, operands);
  });
}

}  // namespace

void register_convolution_kernels() {
  ops::conv2d.set_kernel(kCPU, conv2d_kernel);
  ops::conv2d_backward_input.set_kernel(kCPU, backward_input_kernel);
  ops::conv2d_backward_weight.set_kernel(kCPU, backward_weight_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
