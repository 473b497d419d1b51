#pragma once

#include <wick/core/arg.h>
#include <wick/nn/parameter_free_layer.h>

namespace wick::nn {

struct WICK_API CosineSimilarityOptions {
  WICK_ARG(int64_t, dim) = 1;
  WICK_ARG(double, eps) = 1e-8;
};

struct WICK_API PairwiseDistanceOptions {
  WICK_ARG(double, p) = 2;
  WICK_ARG(double, eps) = 1e-6;
  WICK_ARG(bool, keepdim) = false;
};

namespace functional {

using CosineSimilarityFuncOptions = CosineSimilarityOptions;

struct NormalizeFuncOptions {
  WICK_ARG(double, p) = 2;
  WICK_ARG(int64_t, dim) = 1;
  WICK_ARG(double, eps) = 1e-12;
  /// Where to write the result.
  WICK_ARG(optional<Tensor>, out);
};

/// Divides the vectors along a dimension by their `p`-norm, or by `eps` if that is larger.
WICK_API Tensor normalize(const Tensor& input, const NormalizeFuncOptions& options = {});

/// The cosine of the angle between the vectors along a dimension.
WICK_API Tensor cosine_similarity(const Tensor& x1, const Tensor& x2, const CosineSimilarityFuncOptions& options = {});

using PairwiseDistanceFuncOptions = PairwiseDistanceOptions;

/// The norm of x1 - x2 + eps along the last dimension.
WICK_API Tensor pairwise_distance(const Tensor& x1, const Tensor& x2, const PairwiseDistanceFuncOptions& options = {});

/// The distance between each pair of rows.
WICK_API Tensor pdist(const Tensor& input, double p = 2);

}  // namespace functional
/// `functional::cosine_similarity` as a module.
class WICK_API CosineSimilarityImpl : public detail::ParameterFreeLayer<CosineSimilarityImpl, CosineSimilarityOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& x1, const Tensor& x2) { return functional::cosine_similarity(x1, x2, options); }
};
using CosineSimilarity = ModuleHolder<CosineSimilarityImpl>;

/// `functional::pairwise_distance` as a module.
class WICK_API PairwiseDistanceImpl : public detail::ParameterFreeLayer<PairwiseDistanceImpl, PairwiseDistanceOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& x1, const Tensor& x2) { return functional::pairwise_distance(x1, x2, options); }
};
using PairwiseDistance = ModuleHolder<PairwiseDistanceImpl>;

}  // namespace wick::nn
