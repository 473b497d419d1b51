#pragma once

#include <wick/core/arg.h>
#include <wick/tensor.h>

namespace wick::nn {

struct CosineSimilarityOptions {
  WICK_ARG(int64_t, dim) = 1;
  WICK_ARG(double, eps) = 1e-8;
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

}  // namespace functional
}  // namespace wick::nn
