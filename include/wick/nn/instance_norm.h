#pragma once

#include <wick/core/arg.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {

struct WICK_API InstanceNormOptions {
  InstanceNormOptions(int64_t num_features) : num_features_(num_features) {}

  WICK_ARG(int64_t, num_features);
  WICK_ARG(double, eps) = 1e-5;
  WICK_ARG(double, momentum) = 0.1;
  /// Whether to learn a `weight` and a `bias`.
  WICK_ARG(bool, affine) = false;
  /// Whether to keep running statistics, which evaluation then uses.
  WICK_ARG(bool, track_running_stats) = false;
};

using InstanceNorm1dOptions = InstanceNormOptions;
using InstanceNorm2dOptions = InstanceNormOptions;
using InstanceNorm3dOptions = InstanceNormOptions;

struct WICK_API LocalResponseNormOptions {
  LocalResponseNormOptions(int64_t size) : size_(size) {}

  WICK_ARG(int64_t, size);
  WICK_ARG(double, alpha) = 1e-4;
  WICK_ARG(double, beta) = 0.75;
  WICK_ARG(double, k) = 1;
};

namespace functional {

using LocalResponseNormFuncOptions = LocalResponseNormOptions;

struct WICK_API InstanceNormFuncOptions {
  WICK_ARG(Tensor, running_mean);
  WICK_ARG(Tensor, running_var);
  WICK_ARG(Tensor, weight);
  WICK_ARG(Tensor, bias);
  WICK_ARG(bool, use_input_stats) = true;
  WICK_ARG(double, momentum) = 0.1;
  WICK_ARG(double, eps) = 1e-5;
};

/// Normalises each channel of each sample of [N, C, ...].
WICK_API Tensor instance_norm(const Tensor& input, const InstanceNormFuncOptions& options = {});

/// Divides by (k + alpha * the mean square of `size` neighbouring channels) to the power beta.
WICK_API Tensor local_response_norm(const Tensor& input, const LocalResponseNormFuncOptions& options);

}  // namespace functional

/// `functional::local_response_norm` as a module.
class WICK_API LocalResponseNormImpl
    : public detail::ParameterFreeLayer<LocalResponseNormImpl, LocalResponseNormOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return functional::local_response_norm(input, options); }
};
using LocalResponseNorm = ModuleHolder<LocalResponseNormImpl>;

/// `functional::instance_norm` of inputs with `D` dimensions after the channels. They may lack N.
template <size_t D, class Derived>
class WICK_API InstanceNormImpl : public Cloneable<Derived> {
 public:
  explicit InstanceNormImpl(const InstanceNormOptions& settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_running_stats();
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  InstanceNormOptions options;
  Tensor weight;
  Tensor bias;
  Tensor running_mean;
  Tensor running_var;
  /// It stays 0, and is there for the sake of PyTorch's files.
  Tensor num_batches_tracked;
};

/// Normalises each channel of each of some sequences.
class WICK_API InstanceNorm1dImpl : public InstanceNormImpl<1, InstanceNorm1dImpl> {
 public:
  using InstanceNormImpl::InstanceNormImpl;
};
WICK_MODULE(InstanceNorm1d);

/// Normalises each channel of each of some images.
class WICK_API InstanceNorm2dImpl : public InstanceNormImpl<2, InstanceNorm2dImpl> {
 public:
  using InstanceNormImpl::InstanceNormImpl;
};
WICK_MODULE(InstanceNorm2d);

/// Normalises each channel of each of some volumes.
class WICK_API InstanceNorm3dImpl : public InstanceNormImpl<3, InstanceNorm3dImpl> {
 public:
  using InstanceNormImpl::InstanceNormImpl;
};
WICK_MODULE(InstanceNorm3d);

}  // namespace wick::nn
