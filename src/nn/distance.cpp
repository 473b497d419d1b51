#include <wick/nn/distance.h>

#include <wick/ops.h>
#include <wick/ops/statistics.h>

#include "src/ops/composite.h"
#include "src/ops/forms.h"

namespace wick::nn::functional {

WICK_COMPOSITE(normalize, (const Tensor& input, const NormalizeFuncOptions& options) -> Tensor) {
  const auto compute = [&] {
    const Tensor wide = widen(input);
    return wide.div(wide.norm(options.p(), options.dim(), true).clamp_min(options.eps())).to(input.scalar_type());
  };
  Tensor out = or_undefined(options.out());
  return out.defined() ? forms::copy_to_out(out, forms::Overlap::Identical, {input}, compute) : compute();
}

Tensor cosine_similarity(const Tensor& x1, const Tensor& x2, const CosineSimilarityFuncOptions& options) {
  return wick::cosine_similarity(x1, x2, options.dim(), options.eps());
}

Tensor pairwise_distance(const Tensor& x1, const Tensor& x2, const PairwiseDistanceFuncOptions& options) {
  return wick::pairwise_distance(x1, x2, options.p(), options.eps(), options.keepdim());
}

Tensor pdist(const Tensor& input, double p) { return wick::pdist(input, p); }

}  // namespace wick::nn::functional
