#include <wick/nn/pooling.h>

#include <wick/ops/pooling.h>

#include "src/core/check.h"

namespace wick::nn {

Tensor functional::max_pool1d(const Tensor& input, const MaxPool1dFuncOptions& options) {
  return wick::max_pool1d(input, options.kernel_size(), options.stride(), options.padding(), options.dilation(),
                          options.ceil_mode());
}

std::tuple<Tensor, Tensor> functional::max_pool1d_with_indices(const Tensor& input,
                                                               const MaxPool1dFuncOptions& options) {
  return wick::max_pool1d_with_indices(input, options.kernel_size(), options.stride(), options.padding(),
                                       options.dilation(), options.ceil_mode());
}

Tensor functional::max_pool2d(const Tensor& input, const MaxPool2dFuncOptions& options) {
  return wick::max_pool2d(input, options.kernel_size(), options.stride(), options.padding(), options.dilation(),
                          options.ceil_mode());
}

std::tuple<Tensor, Tensor> functional::max_pool2d_with_indices(const Tensor& input,
                                                               const MaxPool2dFuncOptions& options) {
  return wick::max_pool2d_with_indices(input, options.kernel_size(), options.stride(), options.padding(),
                                       options.dilation(), options.ceil_mode());
}

Tensor functional::avg_pool2d(const Tensor& input, const AvgPool2dFuncOptions& options) {
  return wick::avg_pool2d(input, options.kernel_size(), options.stride(), options.padding(), options.ceil_mode(),
                          options.count_include_pad(), options.divisor_override());
}

Tensor functional::adaptive_avg_pool2d(const Tensor& input, const AdaptiveAvgPool2dFuncOptions& options) {
  check(input.dim() >= 3, "adaptive_avg_pool2d", "the input has sizes {}; pass [N, C, H, W] or [C, H, W]",
        input.sizes());
  const auto& [height, width] = *options.output_size();
  return wick::adaptive_avg_pool2d(input, {height.value_or(input.size(-2)), width.value_or(input.size(-1))});
}

MaxPool2dImpl::MaxPool2dImpl(ExpandingArray<2> kernel_size) : ParameterFreeLayer(kernel_size) {}
AvgPool2dImpl::AvgPool2dImpl(ExpandingArray<2> kernel_size) : ParameterFreeLayer(kernel_size) {}
AdaptiveAvgPool2dImpl::AdaptiveAvgPool2dImpl(ExpandingArrayWithOptionalElem<2> output_size)
    : ParameterFreeLayer(output_size) {}

std::tuple<Tensor, Tensor> MaxPool2dImpl::forward_with_indices(const Tensor& input) {
  return functional::max_pool2d_with_indices(input, options);
}

}  // namespace wick::nn
