#pragma once

#include <wick/core/arg.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {
namespace functional {

/// input [..., in] by the transpose of weight [out, in], plus bias [out].
WICK_API Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias = {});

/// input1 [..., m] by weight [out, m, n] by input2 [..., n], plus bias [out].
WICK_API Tensor bilinear(const Tensor& input1, const Tensor& input2, const Tensor& weight, const Tensor& bias = {});

}  // namespace functional

/// Returns its input.
class WICK_API IdentityImpl : public detail::ParameterFreeLayer<IdentityImpl> {
 public:
  Tensor forward(const Tensor& input) { return input; }
};
using Identity = ModuleHolder<IdentityImpl>;

struct LinearOptions {
  LinearOptions(int64_t in_features, int64_t out_features) : in_features_(in_features), out_features_(out_features) {}

  WICK_ARG(int64_t, in_features);
  WICK_ARG(int64_t, out_features);
  WICK_ARG(bool, bias) = true;
};

/// An affine map of the last dimension, with `weight` [out_features, in_features] and `bias` [out_features].
class WICK_API LinearImpl : public Cloneable<LinearImpl> {
 public:
  LinearImpl(int64_t in_features, int64_t out_features);
  explicit LinearImpl(const LinearOptions& settings);

  Tensor forward(const Tensor& input);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  LinearOptions options;
  Tensor weight;
  Tensor bias;
  /// A buffer that `quantize` adds: the version of the weight's layout.
  Tensor quantized_version;
};
WICK_MODULE(Linear);

struct WICK_API FlattenOptions {
  WICK_ARG(int64_t, start_dim) = 1;
  WICK_ARG(int64_t, end_dim) = -1;
};

/// Merges dimensions, by default all but the batch.
class WICK_API FlattenImpl : public detail::ParameterFreeLayer<FlattenImpl, FlattenOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return input.flatten(options.start_dim(), options.end_dim()); }
};
using Flatten = ModuleHolder<FlattenImpl>;

struct WICK_API UnflattenOptions {
  UnflattenOptions(int64_t dim, std::vector<int64_t> sizes) : dim_(dim), sizes_(std::move(sizes)) {}

  WICK_ARG(int64_t, dim);
  WICK_ARG(std::vector<int64_t>, sizes);
};

/// Splits a dimension.
class WICK_API UnflattenImpl : public detail::ParameterFreeLayer<UnflattenImpl, UnflattenOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return input.unflatten(options.dim(), options.sizes()); }
};
using Unflatten = ModuleHolder<UnflattenImpl>;

struct WICK_API BilinearOptions {
  BilinearOptions(int64_t in1_features, int64_t in2_features, int64_t out_features)
      : in1_features_(in1_features), in2_features_(in2_features), out_features_(out_features) {}

  WICK_ARG(int64_t, in1_features);
  WICK_ARG(int64_t, in2_features);
  WICK_ARG(int64_t, out_features);
  WICK_ARG(bool, bias) = true;
};

/// `functional::bilinear` as a module.
class WICK_API BilinearImpl : public Cloneable<BilinearImpl> {
 public:
  BilinearImpl(int64_t in1_features, int64_t in2_features, int64_t out_features);
  explicit BilinearImpl(BilinearOptions settings);

  Tensor forward(const Tensor& input1, const Tensor& input2) {
    return functional::bilinear(input1, input2, weight, bias);
  }
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  BilinearOptions options;
  Tensor weight;
  Tensor bias;
};
WICK_MODULE(Bilinear);

}  // namespace wick::nn
