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

MaxPool2dImpl::MaxPool2dImpl(ExpandingArray<2> kernel_size) : options(kernel_size) {}
MaxPool2dImpl::MaxPool2dImpl(const MaxPool2dOptions& settings) : options(settings) {}
Tensor MaxPool2dImpl::forward(const Tensor& input) { return functional::max_pool2d(input, options); }

std::tuple<Tensor, Tensor> MaxPool2dImpl::forward_with_indices(const Tensor& input) {
  return functional::max_pool2d_with_indices(input, options);
}

void MaxPool2dImpl::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::MaxPool2d(kernel_size=", options.kernel_size(), ", stride=", options.stride(),
             ", padding=", options.padding(), ", dilation=", options.dilation(), ", ceil_mode=", options.ceil_mode(),
             ')');
}

AvgPool2dImpl::AvgPool2dImpl(ExpandingArray<2> kernel_size) : options(kernel_size) {}
AvgPool2dImpl::AvgPool2dImpl(const AvgPool2dOptions& settings) : options(settings) {}
Tensor AvgPool2dImpl::forward(const Tensor& input) { return functional::avg_pool2d(input, options); }

void AvgPool2dImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::AvgPool2d(kernel_size=" << options.kernel_size() << ", stride=" << options.stride()
      << ", padding=" << options.padding() << ')';
}

AdaptiveAvgPool2dImpl::AdaptiveAvgPool2dImpl(ExpandingArrayWithOptionalElem<2> output_size) : options(output_size) {}
AdaptiveAvgPool2dImpl::AdaptiveAvgPool2dImpl(const AdaptiveAvgPool2dOptions& settings) : options(settings) {}
Tensor AdaptiveAvgPool2dImpl::forward(const Tensor& input) { return functional::adaptive_avg_pool2d(input, options); }

void AdaptiveAvgPool2dImpl::pretty_print(std::ostream& out) const {
  const auto text = [](optional<int64_t> size) { return size ? std::to_string(*size) : "None"; };
  const auto& [height, width] = *options.output_size();
  out << "torch::nn::AdaptiveAvgPool2d(output_size=[" << text(height) << ", " << text(width) << "])";
}

}  // namespace wick::nn
