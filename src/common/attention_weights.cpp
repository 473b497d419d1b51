#include "src/common/attention_weights.h"

#include <wick/ops/create.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include <limits>

namespace wick {

Tensor attention_weights(const Tensor& query, const Tensor& key, const Tensor& mask, bool causal) {
  constexpr double kMasked = -std::numeric_limits<double>::infinity();
  Tensor scores = matmul(query, key.transpose(-1, -2));
  if (causal) {
    const TensorOptions positions = scores.options().dtype(kLong);
    scores.masked_fill_(arange(scores.size(-1), positions) > arange(scores.size(-2), positions).unsqueeze(1), kMasked);
  }
  if (!mask.defined() || scores.numel() == 0) return scores.softmax(-1);
  scores = mask.scalar_type() == kBool ? where(mask, scores, kMasked) : scores.add_(mask);
  const Tensor is_fully_masked = scores.detach().amax(-1, true) == kMasked;
  // The gradient of a softmax that gave NaN is NaN, even if its result is not used.
  if (scores.requires_grad()) return scores.masked_fill(is_fully_masked, 0).softmax(-1).masked_fill(is_fully_masked, 0);
  return scores.softmax(-1).masked_fill_(is_fully_masked, 0);
}

}  // namespace wick
