#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>

namespace wick::nn {

struct ReLUOptions {
  ReLUOptions(bool inplace = false) : inplace_(inplace) {}

  WICK_ARG(bool, inplace);
};

struct SoftmaxOptions {
  SoftmaxOptions(int64_t dim) : dim_(dim) {}

  WICK_ARG(int64_t, dim);
};
using LogSoftmaxOptions = SoftmaxOptions;

namespace functional {

using ReLUFuncOptions = ReLUOptions;

struct SoftmaxFuncOptions {
  SoftmaxFuncOptions(int64_t dim) : dim_(dim) {}

  WICK_ARG(int64_t, dim);
  /// The dtype to convert the input to first.
  WICK_ARG(optional<Dtype>, dtype);
};
using LogSoftmaxFuncOptions = SoftmaxFuncOptions;

/// max(x, 0).
WICK_API Tensor relu(const Tensor& input, const ReLUFuncOptions& options = {});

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
