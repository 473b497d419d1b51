#pragma once

#include <wick/core/arg.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {
namespace functional {

struct DropoutFuncOptions {
  WICK_ARG(double, p) = 0.5;
  WICK_ARG(bool, training) = true;
  WICK_ARG(bool, inplace) = false;
};
using Dropout2dFuncOptions = DropoutFuncOptions;

/// In training, zeroes each element with probability `p` and divides the others by 1 - p.
WICK_API Tensor dropout(const Tensor& input, const DropoutFuncOptions& options = {});

/// The same for whole channels of input [N, C, ...].
WICK_API Tensor dropout2d(const Tensor& input, const Dropout2dFuncOptions& options = {});

using Dropout3dFuncOptions = DropoutFuncOptions;

struct WICK_API AlphaDropoutFuncOptions {
  WICK_ARG(double, p) = 0.5;
  WICK_ARG(bool, training) = false;
  WICK_ARG(bool, inplace) = false;
};

using FeatureAlphaDropoutFuncOptions = AlphaDropoutFuncOptions;

/// The same for volumes [N, C, D, H, W] or [C, D, H, W].
WICK_API Tensor dropout3d(const Tensor& input, const Dropout3dFuncOptions& options = {});

/// <wick/ops/random.h> describes these.
WICK_API Tensor alpha_dropout(const Tensor& input, const AlphaDropoutFuncOptions& options = {});
WICK_API Tensor feature_alpha_dropout(const Tensor& input, const FeatureAlphaDropoutFuncOptions& options = {});

}  // namespace functional

struct WICK_API DropoutOptions {
  DropoutOptions(double p = 0.5) : p_(p) {}

  WICK_ARG(double, p);
  WICK_ARG(bool, inplace) = false;
};
using Dropout2dOptions = DropoutOptions;

/// `functional::dropout` as a module. In evaluation it returns its input.
class WICK_API DropoutImpl : public detail::ParameterFreeLayer<DropoutImpl, DropoutOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
using Dropout = ModuleHolder<DropoutImpl>;

/// `functional::dropout2d` as a module. In evaluation it returns its input.
class WICK_API Dropout2dImpl : public detail::ParameterFreeLayer<Dropout2dImpl, Dropout2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
using Dropout2d = ModuleHolder<Dropout2dImpl>;

using Dropout3dOptions = DropoutOptions;
using AlphaDropoutOptions = DropoutOptions;
using FeatureAlphaDropoutOptions = DropoutOptions;

/// `functional::dropout3d` as a module. In evaluation it returns its input.
class WICK_API Dropout3dImpl : public detail::ParameterFreeLayer<Dropout3dImpl, Dropout3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
using Dropout3d = ModuleHolder<Dropout3dImpl>;

/// `functional::alpha_dropout` as a module. In evaluation it returns its input.
class WICK_API AlphaDropoutImpl : public detail::ParameterFreeLayer<AlphaDropoutImpl, AlphaDropoutOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
using AlphaDropout = ModuleHolder<AlphaDropoutImpl>;

/// `functional::feature_alpha_dropout` as a module. In evaluation it returns its input.
class WICK_API FeatureAlphaDropoutImpl
    : public detail::ParameterFreeLayer<FeatureAlphaDropoutImpl, FeatureAlphaDropoutOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
using FeatureAlphaDropout = ModuleHolder<FeatureAlphaDropoutImpl>;

}  // namespace wick::nn
