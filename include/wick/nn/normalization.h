#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>

namespace wick::nn {
namespace functional {

struct BatchNormFuncOptions {
  WICK_ARG(Tensor, weight);
  WICK_ARG(Tensor, bias);
  WICK_ARG(bool, training) = false;
  WICK_ARG(double, momentum) = 0.1;
  WICK_ARG(double, eps) = 1e-5;
};

/// Normalises each channel of input [N, C, ...]: in training by the batch's statistics, else by the running ones.
WICK_API Tensor batch_norm(const Tensor& input, const Tensor& running_mean, const Tensor& running_var,
                           const BatchNormFuncOptions& options = {});

}  // namespace functional

struct BatchNormOptions {
  BatchNormOptions(int64_t num_features) : num_features_(num_features) {}

  WICK_ARG(int64_t, num_features);
  WICK_ARG(double, eps) = 1e-5;
  /// The weight of each new batch in the running statistics. With `nullopt`, all batches count equally.
  WICK_ARG(optional<double>, momentum) = 0.1;
  /// Whether to learn a `weight` and a `bias`.
  WICK_ARG(bool, affine) = true;
  /// Without running statistics, evaluation uses the batch's too.
  WICK_ARG(bool, track_running_stats) = true;
};
using BatchNorm1dOptions = BatchNormOptions;
using BatchNorm2dOptions = BatchNormOptions;
using BatchNorm3dOptions = BatchNormOptions;

/// Batch normalisation of inputs with `D` dimensions after the channels.
template <size_t D, class Derived>
class WICK_API BatchNormImplBase : public Cloneable<Derived> {
 public:
  explicit BatchNormImplBase(const BatchNormOptions& settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_running_stats();
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  BatchNormOptions options;
  Tensor weight;
  Tensor bias;
  Tensor running_mean;
  Tensor running_var;
  Tensor num_batches_tracked;

 private:
  /// Many published checkpoints were saved before PyTorch had this buffer.
  bool may_be_missing(const std::string& name) const override { return name == "num_batches_tracked"; }
};

/// Normalises each channel of [N, C] or [N, C, L].
class WICK_API BatchNorm1dImpl : public BatchNormImplBase<1, BatchNorm1dImpl> {
 public:
  using BatchNormImplBase::BatchNormImplBase;
};
WICK_MODULE(BatchNorm1d);

/// Normalises each channel of [N, C, H, W].
class WICK_API BatchNorm2dImpl : public BatchNormImplBase<2, BatchNorm2dImpl> {
 public:
  using BatchNormImplBase::BatchNormImplBase;
};
WICK_MODULE(BatchNorm2d);

/// Normalises each channel of [N, C, D, H, W].
class WICK_API BatchNorm3dImpl : public BatchNormImplBase<3, BatchNorm3dImpl> {
 public:
  using BatchNormImplBase::BatchNormImplBase;
};
WICK_MODULE(BatchNorm3d);

}  // namespace wick::nn
