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

struct WICK_API ELUOptions {
  WICK_ARG(double, alpha) = 1;
  WICK_ARG(bool, inplace) = false;
};

struct WICK_API GELUOptions {
  /// "none" or "tanh".
  WICK_ARG(std::string, approximate) = "none";
};

struct WICK_API HardtanhOptions {
  WICK_ARG(double, min_val) = -1;
  WICK_ARG(double, max_val) = 1;
  WICK_ARG(bool, inplace) = false;
};

struct WICK_API SoftplusOptions {
  WICK_ARG(double, beta) = 1;
  WICK_ARG(double, threshold) = 20;
};

struct WICK_API SoftmaxOptions {
  SoftmaxOptions(int64_t dim) : dim_(dim) {}

  WICK_ARG(int64_t, dim);
};
using LogSoftmaxOptions = SoftmaxOptions;

using SELUOptions = ReLUOptions;
using CELUOptions = ELUOptions;
using SoftminOptions = SoftmaxOptions;

struct WICK_API GLUOptions {
  GLUOptions(int64_t dim = -1) : dim_(dim) {}

  WICK_ARG(int64_t, dim);
};

struct WICK_API HardshrinkOptions {
  HardshrinkOptions(double lambda = 0.5) : lambda_(lambda) {}

  WICK_ARG(double, lambda);
};
using SoftshrinkOptions = HardshrinkOptions;

struct WICK_API ThresholdOptions {
  ThresholdOptions(double threshold, double value) : threshold_(threshold), value_(value) {}

  WICK_ARG(double, threshold);
  WICK_ARG(double, value);
  WICK_ARG(bool, inplace) = false;
};

struct WICK_API RReLUOptions {
  WICK_ARG(double, lower) = 1.0 / 8;
  WICK_ARG(double, upper) = 1.0 / 3;
  WICK_ARG(bool, inplace) = false;
};

struct WICK_API PReLUOptions {
  /// 1, or the number of channels.
  WICK_ARG(int64_t, num_parameters) = 1;
  WICK_ARG(double, init) = 0.25;
};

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

using SELUFuncOptions = SELUOptions;
using CELUFuncOptions = CELUOptions;
using GLUFuncOptions = GLUOptions;
using HardshrinkFuncOptions = HardshrinkOptions;
using SoftshrinkFuncOptions = SoftshrinkOptions;
using ThresholdFuncOptions = ThresholdOptions;
using SoftminFuncOptions = SoftmaxFuncOptions;

struct WICK_API RReLUFuncOptions {
  WICK_ARG(double, lower) = 1.0 / 8;
  WICK_ARG(double, upper) = 1.0 / 3;
  WICK_ARG(bool, training) = false;
  WICK_ARG(bool, inplace) = false;
};

struct WICK_API GumbelSoftmaxFuncOptions {
  /// The temperature.
  WICK_ARG(double, tau) = 1;
  /// Whether the result is one-hot, with the gradient of the soft one.
  WICK_ARG(bool, hard) = false;
  WICK_ARG(int, dim) = -1;
};

/// <wick/ops/activation.h> gives the formulas of these too.
WICK_API Tensor selu(const Tensor& input, const SELUFuncOptions& options = {});
WICK_API Tensor celu(const Tensor& input, const CELUFuncOptions& options = {});
WICK_API Tensor threshold(const Tensor& input, const ThresholdFuncOptions& options);
WICK_API Tensor rrelu(const Tensor& input, const RReLUFuncOptions& options = {});
WICK_API Tensor prelu(const Tensor& input, const Tensor& weight);
WICK_API Tensor glu(const Tensor& input, const GLUFuncOptions& options = {});
WICK_API Tensor hardshrink(const Tensor& input, const HardshrinkFuncOptions& options = {});
WICK_API Tensor softshrink(const Tensor& input, const SoftshrinkFuncOptions& options = {});
WICK_API Tensor mish(const Tensor& input);

/// x / (1 + |x|).
WICK_API Tensor softsign(const Tensor& input);

/// x - tanh(x).
WICK_API Tensor tanhshrink(const Tensor& input);

/// `softmax` of -x.
WICK_API Tensor softmin(const Tensor& input, const SoftminFuncOptions& options);

/// A differentiable sample of classes (Jang, Gu and Poole, 2017).
WICK_API Tensor gumbel_softmax(const Tensor& logits, const GumbelSoftmaxFuncOptions& options = {});

}  // namespace functional

/// max(x, 0).
class WICK_API ReLUImpl : public detail::ParameterFreeLayer<ReLUImpl, ReLUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::relu(input, options); }
};
using ReLU = ModuleHolder<ReLUImpl>;

/// `functional::leaky_relu` as a module.
class WICK_API LeakyReLUImpl : public detail::ParameterFreeLayer<LeakyReLUImpl, LeakyReLUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::leaky_relu(input, options); }
};
using LeakyReLU = ModuleHolder<LeakyReLUImpl>;

/// `functional::gelu` as a module.
class WICK_API GELUImpl : public detail::ParameterFreeLayer<GELUImpl, GELUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::gelu(input, options); }
};
using GELU = ModuleHolder<GELUImpl>;

/// x * sigmoid(x).
class WICK_API SiLUImpl : public detail::ParameterFreeLayer<SiLUImpl> {
 public:
  Tensor forward(const Tensor& input) { return functional::silu(input); }
};
using SiLU = ModuleHolder<SiLUImpl>;

/// 1 / (1 + exp(-x)).
class WICK_API SigmoidImpl : public detail::ParameterFreeLayer<SigmoidImpl> {
 public:
  Tensor forward(const Tensor& input) { return input.sigmoid(); }
};
using Sigmoid = ModuleHolder<SigmoidImpl>;

/// The hyperbolic tangent.
class WICK_API TanhImpl : public detail::ParameterFreeLayer<TanhImpl> {
 public:
  Tensor forward(const Tensor& input) { return input.tanh(); }
};
using Tanh = ModuleHolder<TanhImpl>;

/// `functional::softmax` as a module.
class WICK_API SoftmaxImpl : public detail::ParameterFreeLayer<SoftmaxImpl, SoftmaxOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return input.softmax(options.dim()); }
};
using Softmax = ModuleHolder<SoftmaxImpl>;

/// `functional::log_softmax` as a module.
class WICK_API LogSoftmaxImpl : public detail::ParameterFreeLayer<LogSoftmaxImpl, LogSoftmaxOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return input.log_softmax(options.dim()); }
};
using LogSoftmax = ModuleHolder<LogSoftmaxImpl>;

/// `functional::relu6` as a module.
class WICK_API ReLU6Impl : public detail::ParameterFreeLayer<ReLU6Impl, ReLU6Options> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::relu6(input, options); }
};
using ReLU6 = ModuleHolder<ReLU6Impl>;

/// `functional::elu` as a module.
class WICK_API ELUImpl : public detail::ParameterFreeLayer<ELUImpl, ELUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::elu(input, options); }
};
using ELU = ModuleHolder<ELUImpl>;

/// `functional::selu` as a module.
class WICK_API SELUImpl : public detail::ParameterFreeLayer<SELUImpl, SELUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::selu(input, options); }
};
using SELU = ModuleHolder<SELUImpl>;

/// `functional::celu` as a module.
class WICK_API CELUImpl : public detail::ParameterFreeLayer<CELUImpl, CELUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::celu(input, options); }
};
using CELU = ModuleHolder<CELUImpl>;

/// `functional::glu` as a module.
class WICK_API GLUImpl : public detail::ParameterFreeLayer<GLUImpl, GLUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::glu(input, options); }
};
using GLU = ModuleHolder<GLUImpl>;

/// `functional::hardtanh` as a module.
class WICK_API HardtanhImpl : public detail::ParameterFreeLayer<HardtanhImpl, HardtanhOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::hardtanh(input, options); }
};
using Hardtanh = ModuleHolder<HardtanhImpl>;

/// `functional::hardshrink` as a module.
class WICK_API HardshrinkImpl : public detail::ParameterFreeLayer<HardshrinkImpl, HardshrinkOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::hardshrink(input, options); }
};
using Hardshrink = ModuleHolder<HardshrinkImpl>;

/// `functional::softshrink` as a module.
class WICK_API SoftshrinkImpl : public detail::ParameterFreeLayer<SoftshrinkImpl, SoftshrinkOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::softshrink(input, options); }
};
using Softshrink = ModuleHolder<SoftshrinkImpl>;

/// `functional::softplus` as a module.
class WICK_API SoftplusImpl : public detail::ParameterFreeLayer<SoftplusImpl, SoftplusOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::softplus(input, options); }
};
using Softplus = ModuleHolder<SoftplusImpl>;

/// `functional::threshold` as a module.
class WICK_API ThresholdImpl : public detail::ParameterFreeLayer<ThresholdImpl, ThresholdOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::threshold(input, options); }
};
using Threshold = ModuleHolder<ThresholdImpl>;

/// `functional::logsigmoid` as a module.
class WICK_API LogSigmoidImpl : public detail::ParameterFreeLayer<LogSigmoidImpl> {
 public:
  Tensor forward(const Tensor& input) { return functional::logsigmoid(input); }
};
using LogSigmoid = ModuleHolder<LogSigmoidImpl>;

/// `functional::mish` as a module.
class WICK_API MishImpl : public detail::ParameterFreeLayer<MishImpl> {
 public:
  Tensor forward(const Tensor& input) { return functional::mish(input); }
};
using Mish = ModuleHolder<MishImpl>;

/// `functional::softsign` as a module.
class WICK_API SoftsignImpl : public detail::ParameterFreeLayer<SoftsignImpl> {
 public:
  Tensor forward(const Tensor& input) { return functional::softsign(input); }
};
using Softsign = ModuleHolder<SoftsignImpl>;

/// `functional::tanhshrink` as a module.
class WICK_API TanhshrinkImpl : public detail::ParameterFreeLayer<TanhshrinkImpl> {
 public:
  Tensor forward(const Tensor& input) { return functional::tanhshrink(input); }
};
using Tanhshrink = ModuleHolder<TanhshrinkImpl>;

/// `functional::softmin` as a module.
class WICK_API SoftminImpl : public detail::ParameterFreeLayer<SoftminImpl, SoftminOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::softmin(input, options.dim()); }
};
using Softmin = ModuleHolder<SoftminImpl>;

/// `softmax` over the channels of [N, C, H, W] or [C, H, W].
class WICK_API Softmax2dImpl : public detail::ParameterFreeLayer<Softmax2dImpl> {
 public:
  Tensor forward(const Tensor& input);
};
using Softmax2d = ModuleHolder<Softmax2dImpl>;

/// `functional::rrelu` as a module.
class WICK_API RReLUImpl : public detail::ParameterFreeLayer<RReLUImpl, RReLUOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
using RReLU = ModuleHolder<RReLUImpl>;

/// `functional::prelu` with a learned `weight`.
class WICK_API PReLUImpl : public Cloneable<PReLUImpl> {
 public:
  explicit PReLUImpl(PReLUOptions settings = {});

  Tensor forward(const Tensor& input) { return functional::prelu(input, weight); }
  void reset() override;
  void pretty_print(std::ostream& out) const override;

  PReLUOptions options;
  Tensor weight;
};
WICK_MODULE(PReLU);

}  // namespace wick::nn
