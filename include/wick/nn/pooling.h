#pragma once

#include <wick/core/arg.h>
#include <wick/nn/expanding_array.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {

template <size_t D>
struct WICK_API MaxPoolOptions {
  MaxPoolOptions(ExpandingArray<D> kernel_size) : kernel_size_(kernel_size), stride_(kernel_size) {}

  WICK_ARG(ExpandingArray<D>, kernel_size);
  WICK_ARG(ExpandingArray<D>, stride);
  WICK_ARG(ExpandingArray<D>, padding) = 0;
  WICK_ARG(ExpandingArray<D>, dilation) = 1;
  /// Whether to keep a last, partial window.
  WICK_ARG(bool, ceil_mode) = false;
};
using MaxPool1dOptions = MaxPoolOptions<1>;
using MaxPool2dOptions = MaxPoolOptions<2>;
using MaxPool3dOptions = MaxPoolOptions<3>;

template <size_t D>
struct WICK_API AvgPoolOptions {
  AvgPoolOptions(ExpandingArray<D> kernel_size) : kernel_size_(kernel_size), stride_(kernel_size) {}

  WICK_ARG(ExpandingArray<D>, kernel_size);
  WICK_ARG(ExpandingArray<D>, stride);
  WICK_ARG(ExpandingArray<D>, padding) = 0;
  /// Whether to keep a last, partial window.
  WICK_ARG(bool, ceil_mode) = false;
  WICK_ARG(bool, count_include_pad) = true;
  /// What to divide each window's sum by, in place of its count.
  WICK_ARG(optional<int64_t>, divisor_override);
};
using AvgPool1dOptions = AvgPoolOptions<1>;
using AvgPool2dOptions = AvgPoolOptions<2>;
using AvgPool3dOptions = AvgPoolOptions<3>;

template <class Sizes>
struct WICK_API AdaptiveAvgPoolOptions {
  AdaptiveAvgPoolOptions(Sizes output_size) : output_size_(output_size) {}

  /// `nullopt` keeps the input's size.
  WICK_ARG(Sizes, output_size);
};
using AdaptiveAvgPool1dOptions = AdaptiveAvgPoolOptions<ExpandingArray<1>>;
using AdaptiveAvgPool2dOptions = AdaptiveAvgPoolOptions<ExpandingArrayWithOptionalElem<2>>;
using AdaptiveAvgPool3dOptions = AdaptiveAvgPoolOptions<ExpandingArrayWithOptionalElem<3>>;
template <class Sizes>
using AdaptiveMaxPoolOptions = AdaptiveAvgPoolOptions<Sizes>;
using AdaptiveMaxPool1dOptions = AdaptiveAvgPool1dOptions;
using AdaptiveMaxPool2dOptions = AdaptiveAvgPool2dOptions;
using AdaptiveMaxPool3dOptions = AdaptiveAvgPool3dOptions;

namespace functional {

using MaxPool1dFuncOptions = MaxPool1dOptions;
using MaxPool2dFuncOptions = MaxPool2dOptions;
using AvgPool2dFuncOptions = AvgPool2dOptions;
using AdaptiveAvgPool2dFuncOptions = AdaptiveAvgPool2dOptions;

/// The largest value in each window, and its position in the flattened image.
WICK_API Tensor max_pool1d(const Tensor& input, const MaxPool1dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> max_pool1d_with_indices(const Tensor& input, const MaxPool1dFuncOptions& options);
WICK_API Tensor max_pool2d(const Tensor& input, const MaxPool2dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> max_pool2d_with_indices(const Tensor& input, const MaxPool2dFuncOptions& options);

/// The mean of each window.
WICK_API Tensor avg_pool2d(const Tensor& input, const AvgPool2dFuncOptions& options);

/// The means of windows chosen so that the result has `output_size`.
WICK_API Tensor adaptive_avg_pool2d(const Tensor& input, const AdaptiveAvgPool2dFuncOptions& options);

using MaxPool3dFuncOptions = MaxPool3dOptions;
using AvgPool1dFuncOptions = AvgPool1dOptions;
using AvgPool3dFuncOptions = AvgPool3dOptions;
using AdaptiveAvgPool1dFuncOptions = AdaptiveAvgPool1dOptions;
using AdaptiveAvgPool3dFuncOptions = AdaptiveAvgPool3dOptions;
using AdaptiveMaxPool1dFuncOptions = AdaptiveMaxPool1dOptions;
using AdaptiveMaxPool2dFuncOptions = AdaptiveMaxPool2dOptions;
using AdaptiveMaxPool3dFuncOptions = AdaptiveMaxPool3dOptions;

/// These are the same for other numbers of dimensions.
WICK_API Tensor max_pool3d(const Tensor& input, const MaxPool3dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> max_pool3d_with_indices(const Tensor& input, const MaxPool3dFuncOptions& options);
WICK_API Tensor avg_pool1d(const Tensor& input, const AvgPool1dFuncOptions& options);
WICK_API Tensor avg_pool3d(const Tensor& input, const AvgPool3dFuncOptions& options);
WICK_API Tensor adaptive_avg_pool1d(const Tensor& input, const AdaptiveAvgPool1dFuncOptions& options);
WICK_API Tensor adaptive_avg_pool3d(const Tensor& input, const AdaptiveAvgPool3dFuncOptions& options);

/// The maxima of such windows.
WICK_API Tensor adaptive_max_pool1d(const Tensor& input, const AdaptiveMaxPool1dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> adaptive_max_pool1d_with_indices(const Tensor& input,
                                                                     const AdaptiveMaxPool1dFuncOptions& options);
WICK_API Tensor adaptive_max_pool2d(const Tensor& input, const AdaptiveMaxPool2dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> adaptive_max_pool2d_with_indices(const Tensor& input,
                                                                     const AdaptiveMaxPool2dFuncOptions& options);
WICK_API Tensor adaptive_max_pool3d(const Tensor& input, const AdaptiveMaxPool3dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> adaptive_max_pool3d_with_indices(const Tensor& input,
                                                                     const AdaptiveMaxPool3dFuncOptions& options);

}  // namespace functional

/// `functional::max_pool2d` as a module.
class WICK_API MaxPool2dImpl : public detail::ParameterFreeLayer<MaxPool2dImpl, MaxPool2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  MaxPool2dImpl(ExpandingArray<2> kernel_size);
  Tensor forward(const Tensor& input) { return functional::max_pool2d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input);
};
using MaxPool2d = ModuleHolder<MaxPool2dImpl>;

/// `functional::avg_pool2d` as a module.
class WICK_API AvgPool2dImpl : public detail::ParameterFreeLayer<AvgPool2dImpl, AvgPool2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  AvgPool2dImpl(ExpandingArray<2> kernel_size);
  Tensor forward(const Tensor& input) { return functional::avg_pool2d(input, options); }
};
using AvgPool2d = ModuleHolder<AvgPool2dImpl>;

/// `functional::adaptive_avg_pool2d` as a module.
class WICK_API AdaptiveAvgPool2dImpl
    : public detail::ParameterFreeLayer<AdaptiveAvgPool2dImpl, AdaptiveAvgPool2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  AdaptiveAvgPool2dImpl(ExpandingArrayWithOptionalElem<2> output_size);
  Tensor forward(const Tensor& input) { return functional::adaptive_avg_pool2d(input, options); }
};
using AdaptiveAvgPool2d = ModuleHolder<AdaptiveAvgPool2dImpl>;

/// `functional::max_pool1d` as a module.
class WICK_API MaxPool1dImpl : public detail::ParameterFreeLayer<MaxPool1dImpl, MaxPool1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::max_pool1d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input) {
    return functional::max_pool1d_with_indices(input, options);
  }
};
using MaxPool1d = ModuleHolder<MaxPool1dImpl>;

/// `functional::max_pool3d` as a module.
class WICK_API MaxPool3dImpl : public detail::ParameterFreeLayer<MaxPool3dImpl, MaxPool3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::max_pool3d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input) {
    return functional::max_pool3d_with_indices(input, options);
  }
};
using MaxPool3d = ModuleHolder<MaxPool3dImpl>;

/// `functional::avg_pool1d` as a module.
class WICK_API AvgPool1dImpl : public detail::ParameterFreeLayer<AvgPool1dImpl, AvgPool1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::avg_pool1d(input, options); }
};
using AvgPool1d = ModuleHolder<AvgPool1dImpl>;

/// `functional::avg_pool3d` as a module.
class WICK_API AvgPool3dImpl : public detail::ParameterFreeLayer<AvgPool3dImpl, AvgPool3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::avg_pool3d(input, options); }
};
using AvgPool3d = ModuleHolder<AvgPool3dImpl>;

/// `functional::adaptive_avg_pool1d` as a module.
class WICK_API AdaptiveAvgPool1dImpl
    : public detail::ParameterFreeLayer<AdaptiveAvgPool1dImpl, AdaptiveAvgPool1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::adaptive_avg_pool1d(input, options); }
};
using AdaptiveAvgPool1d = ModuleHolder<AdaptiveAvgPool1dImpl>;

/// `functional::adaptive_avg_pool3d` as a module.
class WICK_API AdaptiveAvgPool3dImpl
    : public detail::ParameterFreeLayer<AdaptiveAvgPool3dImpl, AdaptiveAvgPool3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::adaptive_avg_pool3d(input, options); }
};
using AdaptiveAvgPool3d = ModuleHolder<AdaptiveAvgPool3dImpl>;

/// `functional::adaptive_max_pool1d` as a module.
class WICK_API AdaptiveMaxPool1dImpl
    : public detail::ParameterFreeLayer<AdaptiveMaxPool1dImpl, AdaptiveMaxPool1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::adaptive_max_pool1d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input) {
    return functional::adaptive_max_pool1d_with_indices(input, options);
  }
};
using AdaptiveMaxPool1d = ModuleHolder<AdaptiveMaxPool1dImpl>;

/// `functional::adaptive_max_pool2d` as a module.
class WICK_API AdaptiveMaxPool2dImpl
    : public detail::ParameterFreeLayer<AdaptiveMaxPool2dImpl, AdaptiveMaxPool2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::adaptive_max_pool2d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input) {
    return functional::adaptive_max_pool2d_with_indices(input, options);
  }
};
using AdaptiveMaxPool2d = ModuleHolder<AdaptiveMaxPool2dImpl>;

/// `functional::adaptive_max_pool3d` as a module.
class WICK_API AdaptiveMaxPool3dImpl
    : public detail::ParameterFreeLayer<AdaptiveMaxPool3dImpl, AdaptiveMaxPool3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::adaptive_max_pool3d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input) {
    return functional::adaptive_max_pool3d_with_indices(input, options);
  }
};
using AdaptiveMaxPool3d = ModuleHolder<AdaptiveMaxPool3dImpl>;

}  // namespace wick::nn
