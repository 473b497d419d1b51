#pragma once

#include <wick/core/arg.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {

struct WICK_API ReLUOptions {
  ReLUOptions(bool inplace = false) : inplace_(inplace) {}

  WICK_ARG(bool, inplace);
};

using ReLU6Options = ReLUOptions;

struct WICK_API LeakyReLUOptions {
  WICK_ARG(double, negative_slope) = 0.01;
  WICK_ARG(bool, inplace) = false;
};

struct ELUOptions {
  WICK_ARG(double, alpha) = 1;
  WICK_ARG(bool, inplace) = false;
};

struct WICK_API GELUOptions {
  /// "none" or "tanh".
  WICK_ARG(std::string, approximate) = "none";
};

struct HardtanhOptions {
  WICK_ARG(double, min_val) = -1;
  WICK_ARG(double, max_val) = 1;
  WICK_ARG(bool, inplace) = false;
};

struct SoftplusOptions {
  WICK_ARG(double, beta) = 1;
  WICK_ARG(double, threshold) = 20;
};

struct WICK_API SoftmaxOptions {
  SoftmaxOptions(int64_t dim) : dim_(dim) {}

  WICK_ARG(int64_t, dim);
};
using LogSoftmaxOptions = SoftmaxOptions;

namespace functional {

using ReLUFuncOptions = ReLUOptions;
using ReLU6FuncOptions = ReLU6Options;
using LeakyReLUFuncOptions = LeakyReLUOptions;
using ELUFuncOptions = ELUOptions;
using GELUFuncOptions = GELUOptions;
using HardtanhFuncOptions = HardtanhOptions;
using SoftplusFuncOptions = SoftplusOptions;

struct SoftmaxFuncOptions {
  SoftmaxFuncOptions(int64_t dim) : dim_(dim) {}

  WICK_ARG(int64_t, dim);
  /// The dtype to convert the input to first.
  WICK_ARG(optional<Dtype>, dtype);
};
using LogSoftmaxFuncOptions = SoftmaxFuncOptions;

/// <wick/ops/activation.h> gives the formulas of these.
WICK_API Tensor relu(const Tensor& input, const ReLUFuncOptions& options = {});
WICK_API Tensor relu6(const Tensor& input, const ReLU6FuncOptions& options = {});
WICK_API Tensor leaky_relu(const Tensor& input, const LeakyReLUFuncOptions& options = {});
WICK_API Tensor elu(const Tensor& input, const ELUFuncOptions& options = {});
WICK_API Tensor gelu(const Tensor& input, const GELUFuncOptions& options = {});
WICK_API Tensor hardtanh(const Tensor& input, const HardtanhFuncOptions& options = {});
WICK_API Tensor softplus(const Tensor& input, const SoftplusFuncOptions& options = {});
WICK_API Tensor silu(const Tensor& input);
WICK_API Tensor logsigmoid(const Tensor& input);

/// exp(x) / sum(exp(x)) along a dimension, and its logarithm.
WICK_API Tensor softmax(const Tensor& input, const SoftmaxFuncOptions& options);
WICK_API Tensor log_softmax(const Tensor& input, const LogSoftmaxFuncOptions& options);

}  // namespace functional

/// max(x, 0).
class WICK_API ReLUImpl : public detail::ParameterFreeLayer<ReLUImpl, ReLUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::relu(input, options); }
};
WICK_MODULE(ReLU);

/// `functional::leaky_relu` as a module.
class WICK_API LeakyReLUImpl : public detail::ParameterFreeLayer<LeakyReLUImpl, LeakyReLUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::leaky_relu(input, options); }
};
WICK_MODULE(LeakyReLU);

/// `functional::gelu` as a module.
class WICK_API GELUImpl : public detail::ParameterFreeLayer<GELUImpl, GELUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::gelu(input, options); }
};
WICK_MODULE(GELU);

/// x * sigmoid(x).
class WICK_API SiLUImpl : public detail::ParameterFreeLayer<SiLUImpl> {
 public:
  Tensor forward(const Tensor& input) { return functional::silu(input); }
};
WICK_MODULE(SiLU);

/// 1 / (1 + exp(-x)).
class WICK_API SigmoidImpl : public detail::ParameterFreeLayer<SigmoidImpl> {
 public:
  Tensor forward(const Tensor& input) { return input.sigmoid(); }
};
WICK_MODULE(Sigmoid);

/// The hyperbolic tangent.
class WICK_API TanhImpl : public detail::ParameterFreeLayer<TanhImpl> {
 public:
  Tensor forward(const Tensor& input) { return input.tanh(); }
};
WICK_MODULE(Tanh);

/// `functional::softmax` as a module.
class WICK_API SoftmaxImpl : public detail::ParameterFreeLayer<SoftmaxImpl, SoftmaxOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return input.softmax(options.dim()); }
};
WICK_MODULE(Softmax);

/// `functional::log_softmax` as a module.
class WICK_API LogSoftmaxImpl : public detail::ParameterFreeLayer<LogSoftmaxImpl, LogSoftmaxOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return input.log_softmax(options.dim()); }
};
WICK_MODULE(LogSoftmax);

}  // namespace wick::nn
