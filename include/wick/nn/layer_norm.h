#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>

// The norms that work on each sample alone, and so behave the same in training and evaluation.

namespace wick::nn {
namespace functional {

struct LayerNormFuncOptions {
  LayerNormFuncOptions(std::vector<int64_t> normalized_shape) : normalized_shape_(std::move(normalized_shape)) {}

  WICK_ARG(std::vector<int64_t>, normalized_shape);
  WICK_ARG(Tensor, weight);
  WICK_ARG(Tensor, bias);
  WICK_ARG(double, eps) = 1e-5;
};

struct GroupNormFuncOptions {
  GroupNormFuncOptions(int64_t num_groups) : num_groups_(num_groups) {}

  WICK_ARG(int64_t, num_groups);
  WICK_ARG(Tensor, weight);
  WICK_ARG(Tensor, bias);
  WICK_ARG(double, eps) = 1e-5;
};

/// <wick/ops/normalization.h> gives the formulas of these.
WICK_API Tensor layer_norm(const Tensor& input, const LayerNormFuncOptions& options);
WICK_API Tensor group_norm(const Tensor& input, const GroupNormFuncOptions& options);

}  // namespace functional

struct LayerNormOptions {
  LayerNormOptions(std::vector<int64_t> normalized_shape) : normalized_shape_(std::move(normalized_shape)) {}

  WICK_ARG(std::vector<int64_t>, normalized_shape);
  WICK_ARG(double, eps) = 1e-5;
  /// Whether to learn a `weight` and, if `bias` is set too, a `bias`.
  WICK_ARG(bool, elementwise_affine) = true;
  WICK_ARG(bool, bias) = true;
};

/// Gives the last dimensions a mean of 0 and a variance of 1.
class WICK_API LayerNormImpl : public Cloneable<LayerNormImpl> {
 public:
  LayerNormImpl(std::vector<int64_t> normalized_shape);
  explicit LayerNormImpl(LayerNormOptions settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  LayerNormOptions options;
  Tensor weight;
  Tensor bias;
};
WICK_MODULE(LayerNorm);

struct RMSNormOptions {
  RMSNormOptions(std::vector<int64_t> normalized_shape) : normalized_shape_(std::move(normalized_shape)) {}

  WICK_ARG(std::vector<int64_t>, normalized_shape);
  /// By default, the machine epsilon of the dtype in which the norm is computed.
  WICK_ARG(optional<double>, eps);
  /// Whether to learn a `weight`.
  WICK_ARG(bool, elementwise_affine) = true;
};

/// Gives the last dimensions a mean square of 1.
class WICK_API RMSNormImpl : public Cloneable<RMSNormImpl> {
 public:
  explicit RMSNormImpl(int64_t size);
  RMSNormImpl(std::vector<int64_t> normalized_shape);
  explicit RMSNormImpl(RMSNormOptions settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  RMSNormOptions options;
  Tensor weight;
};
WICK_MODULE(RMSNorm);

struct GroupNormOptions {
  GroupNormOptions(int64_t num_groups, int64_t num_channels) : num_groups_(num_groups), num_channels_(num_channels) {}

  WICK_ARG(int64_t, num_groups);
  WICK_ARG(int64_t, num_channels);
  WICK_ARG(double, eps) = 1e-5;
  /// Whether to learn a `weight` and a `bias` for each channel.
  WICK_ARG(bool, affine) = true;
};

/// Gives each group of channels of [N, C, ...] a mean of 0 and a variance of 1.
class WICK_API GroupNormImpl : public Cloneable<GroupNormImpl> {
 public:
  GroupNormImpl(int64_t num_groups, int64_t num_channels);
  explicit GroupNormImpl(const GroupNormOptions& settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  GroupNormOptions options;
  Tensor weight;
  Tensor bias;
};
WICK_MODULE(GroupNorm);

}  // namespace wick::nn
