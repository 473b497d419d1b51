#pragma once

#include <wick/core/arg.h>
#include <wick/nn/expanding_array.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {

template <size_t D>
struct WICK_API LPPoolOptions {
  LPPoolOptions(double norm_type, ExpandingArray<D> kernel_size)
      : norm_type_(norm_type), kernel_size_(kernel_size), stride_(kernel_size) {}

  WICK_ARG(double, norm_type);
  WICK_ARG(ExpandingArray<D>, kernel_size);
  WICK_ARG(ExpandingArray<D>, stride);
  WICK_ARG(bool, ceil_mode) = false;
};

using LPPool1dOptions = LPPoolOptions<1>;
using LPPool2dOptions = LPPoolOptions<2>;
using LPPool3dOptions = LPPoolOptions<3>;

template <size_t D>
struct WICK_API MaxUnpoolOptions {
  MaxUnpoolOptions(ExpandingArray<D> kernel_size) : kernel_size_(kernel_size), stride_(kernel_size) {}

  WICK_ARG(ExpandingArray<D>, kernel_size);
  WICK_ARG(ExpandingArray<D>, stride);
  WICK_ARG(ExpandingArray<D>, padding) = 0;
  /// Chooses among the sizes that pooling would shrink to that of the input.
  WICK_ARG(optional<std::vector<int64_t>>, output_size);
};

using MaxUnpool1dOptions = MaxUnpoolOptions<1>;
using MaxUnpool2dOptions = MaxUnpoolOptions<2>;
using MaxUnpool3dOptions = MaxUnpoolOptions<3>;

template <size_t D>
struct WICK_API FractionalMaxPoolOptions {
  using ExpandingArrayDouble = ExpandingArray<D, double>;

  FractionalMaxPoolOptions(ExpandingArray<D> kernel_size) : kernel_size_(kernel_size) {}

  WICK_ARG(ExpandingArray<D>, kernel_size);
  /// Give one of these two.
  WICK_ARG(optional<ExpandingArray<D>>, output_size);
  WICK_ARG(optional<ExpandingArrayDouble>, output_ratio);
  /// [N, C, D] numbers from [0, 1), in place of new ones for each call.
  WICK_ARG(Tensor, _random_samples);
};

using FractionalMaxPool2dOptions = FractionalMaxPoolOptions<2>;
using FractionalMaxPool3dOptions = FractionalMaxPoolOptions<3>;

namespace functional {

using LPPool1dFuncOptions = LPPool1dOptions;
using LPPool2dFuncOptions = LPPool2dOptions;
using LPPool3dFuncOptions = LPPool3dOptions;
using MaxUnpool1dFuncOptions = MaxUnpool1dOptions;
using MaxUnpool2dFuncOptions = MaxUnpool2dOptions;
using MaxUnpool3dFuncOptions = MaxUnpool3dOptions;
using FractionalMaxPool2dFuncOptions = FractionalMaxPool2dOptions;
using FractionalMaxPool3dFuncOptions = FractionalMaxPool3dOptions;

/// The norm of each window.
WICK_API Tensor lp_pool1d(const Tensor& input, const LPPool1dFuncOptions& options);
WICK_API Tensor lp_pool2d(const Tensor& input, const LPPool2dFuncOptions& options);
WICK_API Tensor lp_pool3d(const Tensor& input, const LPPool3dFuncOptions& options);

/// Zeros, with each maximum put back at its index.
WICK_API Tensor max_unpool1d(const Tensor& input, const Tensor& indices, const MaxUnpool1dFuncOptions& options);
WICK_API Tensor max_unpool2d(const Tensor& input, const Tensor& indices, const MaxUnpool2dFuncOptions& options);
WICK_API Tensor max_unpool3d(const Tensor& input, const Tensor& indices, const MaxUnpool3dFuncOptions& options);

/// The maxima of windows that lie at random, and at about equal distances.
WICK_API Tensor fractional_max_pool2d(const Tensor& input, const FractionalMaxPool2dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> fractional_max_pool2d_with_indices(const Tensor& input,
                                                                       const FractionalMaxPool2dFuncOptions& options);
WICK_API Tensor fractional_max_pool3d(const Tensor& input, const FractionalMaxPool3dFuncOptions& options);
WICK_API std::tuple<Tensor, Tensor> fractional_max_pool3d_with_indices(const Tensor& input,
                                                                       const FractionalMaxPool3dFuncOptions& options);

}  // namespace functional

/// `functional::lp_pool1d` as a module.
class WICK_API LPPool1dImpl : public detail::ParameterFreeLayer<LPPool1dImpl, LPPool1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::lp_pool1d(input, options); }
};
using LPPool1d = ModuleHolder<LPPool1dImpl>;

/// `functional::lp_pool2d` as a module.
class WICK_API LPPool2dImpl : public detail::ParameterFreeLayer<LPPool2dImpl, LPPool2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::lp_pool2d(input, options); }
};
using LPPool2d = ModuleHolder<LPPool2dImpl>;

/// `functional::lp_pool3d` as a module.
class WICK_API LPPool3dImpl : public detail::ParameterFreeLayer<LPPool3dImpl, LPPool3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::lp_pool3d(input, options); }
};
using LPPool3d = ModuleHolder<LPPool3dImpl>;

/// `functional::max_unpool1d` as a module.
class WICK_API MaxUnpool1dImpl : public detail::ParameterFreeLayer<MaxUnpool1dImpl, MaxUnpool1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& indices,
                 const optional<std::vector<int64_t>>& output_size = nullopt) {
    return functional::max_unpool1d(input, indices, MaxUnpool1dOptions(options).output_size(output_size));
  }
};
using MaxUnpool1d = ModuleHolder<MaxUnpool1dImpl>;

/// `functional::max_unpool2d` as a module.
class WICK_API MaxUnpool2dImpl : public detail::ParameterFreeLayer<MaxUnpool2dImpl, MaxUnpool2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& indices,
                 const optional<std::vector<int64_t>>& output_size = nullopt) {
    return functional::max_unpool2d(input, indices, MaxUnpool2dOptions(options).output_size(output_size));
  }
};
using MaxUnpool2d = ModuleHolder<MaxUnpool2dImpl>;

/// `functional::max_unpool3d` as a module.
class WICK_API MaxUnpool3dImpl : public detail::ParameterFreeLayer<MaxUnpool3dImpl, MaxUnpool3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input, const Tensor& indices,
                 const optional<std::vector<int64_t>>& output_size = nullopt) {
    return functional::max_unpool3d(input, indices, MaxUnpool3dOptions(options).output_size(output_size));
  }
};
using MaxUnpool3d = ModuleHolder<MaxUnpool3dImpl>;

/// `functional::fractional_max_pool2d` as a module.
class WICK_API FractionalMaxPool2dImpl
    : public detail::ParameterFreeLayer<FractionalMaxPool2dImpl, FractionalMaxPool2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::fractional_max_pool2d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input) {
    return functional::fractional_max_pool2d_with_indices(input, options);
  }
};
using FractionalMaxPool2d = ModuleHolder<FractionalMaxPool2dImpl>;

/// `functional::fractional_max_pool3d` as a module.
class WICK_API FractionalMaxPool3dImpl
    : public detail::ParameterFreeLayer<FractionalMaxPool3dImpl, FractionalMaxPool3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::fractional_max_pool3d(input, options); }
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input) {
    return functional::fractional_max_pool3d_with_indices(input, options);
  }
};
using FractionalMaxPool3d = ModuleHolder<FractionalMaxPool3dImpl>;

}  // namespace wick::nn
