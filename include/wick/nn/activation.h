#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>

namespace wick::nn {

struct ReLUOptions {
  ReLUOptions(bool inplace = false) : inplace_(inplace) {}

  WICK_ARG(bool, inplace);
};

using ReLU6Options = ReLUOptions;

struct LeakyReLUOptions {
  WICK_ARG(double, negative_slope) = 0.01;
  WICK_ARG(bool, inplace) = false;
};

struct ELUOptions {
  WICK_ARG(double, alpha) = 1;
  WICK_ARG(bool, inplace) = false;
};

struct GELUOptions {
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

struct SoftmaxOptions {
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

/// <wick/ops/activation.h> defines these.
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
class WICK_API ReLUImpl : public Cloneable<ReLUImpl> {
 public:
  explicit ReLUImpl(const ReLUOptions& settings = {});

  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

  ReLUOptions options;
};
WICK_MODULE(ReLU);

/// `functional::leaky_relu` as a module.
class WICK_API LeakyReLUImpl : public Cloneable<LeakyReLUImpl> {
 public:
  explicit LeakyReLUImpl(const LeakyReLUOptions& settings = {});

  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

  LeakyReLUOptions options;
};
WICK_MODULE(LeakyReLU);

/// `functional::gelu` as a module.
class WICK_API GELUImpl : public Cloneable<GELUImpl> {
 public:
  explicit GELUImpl(GELUOptions settings = {});

  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

  GELUOptions options;
};
WICK_MODULE(GELU);

/// x * sigmoid(x).
class WICK_API SiLUImpl : public Cloneable<SiLUImpl> {
 public:
  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;
};
WICK_MODULE(SiLU);

/// 1 / (1 + exp(-x)).
class WICK_API SigmoidImpl : public Cloneable<SigmoidImpl> {
 public:
  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;
};
WICK_MODULE(Sigmoid);

/// The hyperbolic tangent.
class WICK_API TanhImpl : public Cloneable<TanhImpl> {
 public:
  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;
};
WICK_MODULE(Tanh);

/// `functional::softmax` as a module.
class WICK_API SoftmaxImpl : public Cloneable<SoftmaxImpl> {
 public:
  explicit SoftmaxImpl(const SoftmaxOptions& settings);

  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

  SoftmaxOptions options;
};
WICK_MODULE(Softmax);

/// `functional::log_softmax` as a module.
class WICK_API LogSoftmaxImpl : public Cloneable<LogSoftmaxImpl> {
 public:
  explicit LogSoftmaxImpl(const LogSoftmaxOptions& settings);

  Tensor forward(const Tensor& input);
  void reset() override {}
  void pretty_print(std::ostream& out) const override;

  LogSoftmaxOptions options;
};
WICK_MODULE(LogSoftmax);

}  // namespace wick::nn
