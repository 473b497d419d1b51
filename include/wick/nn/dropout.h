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
WICK_MODULE(Dropout);

/// `functional::dropout2d` as a module. In evaluation it returns its input.
class WICK_API Dropout2dImpl : public detail::ParameterFreeLayer<Dropout2dImpl, Dropout2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
WICK_MODULE(Dropout2d);

}  // namespace wick::nn
