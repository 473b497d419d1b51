#include <wick/nn/pooling.h>

#include <wick/ops.h>
#include <wick/ops/pooling.h>

#include "src/core/check.h"

namespace wick::nn {
namespace {

/// The sizes that were asked for, with the input's in place of `nullopt`.
template <size_t D, class Size>
Dims adapted_sizes(const Tensor& input, const ExpandingArray<D, Size>& wanted) {
  constexpr int64_t kAxes = D;
  check(input.dim() > kAxes, "adaptive pooling",
        "the input has sizes {}; pass [N, C, ...] or [C, ...] with {} more dimensions", input.sizes(), D);
  Dims sizes;
  for (int64_t axis = 0; axis < kAxes; ++axis)
    sizes.push_back(optional<int64_t>((*wanted)[axis]).value_or(input.size(axis - kAxes)));
  return sizes;
}

}  // namespace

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
  return wick::adaptive_avg_pool2d(input, adapted_sizes(input, options.output_size()));
}

MaxPool2dImpl::MaxPool2dImpl(ExpandingArray<2> kernel_size) : ParameterFreeLayer(kernel_size) {}
AvgPool2dImpl::AvgPool2dImpl(ExpandingArray<2> kernel_size) : ParameterFreeLayer(kernel_size) {}
AdaptiveAvgPool2dImpl::AdaptiveAvgPool2dImpl(ExpandingArrayWithOptionalElem<2> output_size)
    : ParameterFreeLayer(output_size) {}

std::tuple<Tensor, Tensor> MaxPool2dImpl::forward_with_indices(const Tensor& input) {
  return functional::max_pool2d_with_indices(input, options);
}

Tensor functional::max_pool3d(const Tensor& input, const MaxPool3dFuncOptions& options) {
  return wick::max_pool3d(input, options.kernel_size(), options.stride(), options.padding(), options.dilation(),
                          options.ceil_mode());
}

std::tuple<Tensor, Tensor> functional::max_pool3d_with_indices(const Tensor& input,
                                                               const MaxPool3dFuncOptions& options) {
  return wick::max_pool3d_with_indices(input, options.kernel_size(), options.stride(), options.padding(),
                                       options.dilation(), options.ceil_mode());
}

Tensor functional::avg_pool1d(const Tensor& input, const AvgPool1dFuncOptions& options) {
  return wick::avg_pool1d(input, options.kernel_size(), options.stride(), options.padding(), options.ceil_mode(),
                          options.count_include_pad());
}

Tensor functional::avg_pool3d(const Tensor& input, const AvgPool3dFuncOptions& options) {
  return wick::avg_pool3d(input, options.kernel_size(), options.stride(), options.padding(), options.ceil_mode(),
                          options.count_include_pad(), options.divisor_override());
}

Tensor functional::adaptive_avg_pool1d(const Tensor& input, const AdaptiveAvgPool1dFuncOptions& options) {
  return wick::adaptive_avg_pool1d(input, adapted_sizes(input, options.output_size()));
}

Tensor functional::adaptive_avg_pool3d(const Tensor& input, const AdaptiveAvgPool3dFuncOptions& options) {
  return wick::adaptive_avg_pool3d(input, adapted_sizes(input, options.output_size()));
}

Tensor functional::adaptive_max_pool1d(const Tensor& input, const AdaptiveMaxPool1dFuncOptions& options) {
  return std::get<0>(adaptive_max_pool1d_with_indices(input, options));
}

std::tuple<Tensor, Tensor> functional::adaptive_max_pool1d_with_indices(const Tensor& input,
                                                                        const AdaptiveMaxPool1dFuncOptions& options) {
  return wick::adaptive_max_pool1d(input, adapted_sizes(input, options.output_size()));
}

Tensor functional::adaptive_max_pool2d(const Tensor& input, const AdaptiveMaxPool2dFuncOptions& options) {
  return std::get<0>(adaptive_max_pool2d_with_indices(input, options));
}

std::tuple<Tensor, Tensor> functional::adaptive_max_pool2d_with_indices(const Tensor& input,
                                                                        const AdaptiveMaxPool2dFuncOptions& options) {
  return wick::adaptive_max_pool2d(input, adapted_sizes(input, options.output_size()));
}

Tensor functional::adaptive_max_pool3d(const Tensor& input, const AdaptiveMaxPool3dFuncOptions& options) {
  return std::get<0>(adaptive_max_pool3d_with_indices(input, options));
}

std::tuple<Tensor, Tensor> functional::adaptive_max_pool3d_with_indices(const Tensor& input,
                                                                        const AdaptiveMaxPool3dFuncOptions& options) {
  return wick::adaptive_max_pool3d(input, adapted_sizes(input, options.output_size()));
}

}  // namespace wick::nn
