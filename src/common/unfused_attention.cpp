#include "src/common/unfused_attention.h"

#include <wick/dispatch/op.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>
#include <wick/ops/random.h>
#include <wick/ops/softmax.h>

#include "src/common/attention_weights.h"
#include "src/common/widen.h"
#include "src/core/arithmetic.h"

namespace wick {

Tensor kept_by_attention(const Tensor& query, const Tensor& key, const Tensor& seed, double dropout) {
  if (dropout == 0) return {};
  // As in the kernels, each row starts at a Philox counter of its own.
  constexpr int64_t kDrawsPerCounter = 4;
  Dims sizes = query.sizes();
  sizes.back() = round_up(key.size(2), kDrawsPerCounter);
  return ops::bernoulli(sizes, query.device(), 1 - dropout, Generator(seed.item<int64_t>())).narrow(3, 0, key.size(2));
}

UnfusedAttention::UnfusedAttention(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                                   Tensor kept, bool causal, double scale, double dropout)
    : query_(widen(query)),
      key_(widen(key)),
      value_(widen(value)),
      kept_(std::move(kept)),
      scale_(scale),
      dropout_(dropout),
      weights_(attention_weights(query_ * scale, for_each_query_head(key_), mask, causal)) {}

Tensor UnfusedAttention::result() const { return matmul(dropped(weights_), for_each_query_head(value_)); }

Tensor UnfusedAttention::score_gradient(const Tensor& grad) const {
  return ops::softmax_backward(dropped(matmul(widen(grad), for_each_query_head(value_).mT())), weights_, -1);
}

std::tuple<Tensor, Tensor, Tensor> UnfusedAttention::operand_gradients(const Tensor& grad) const {
  const Tensor of_products = score_gradient(grad) * scale_;
  return {matmul(of_products, for_each_query_head(key_)), summed_in_groups(matmul(of_products.mT(), query_), key_),
          summed_in_groups(matmul(dropped(weights_).mT(), widen(grad)), value_)};
}

Tensor UnfusedAttention::for_each_query_head(const Tensor& shared) const {
  return has_grouped_heads(shared, query_) ? shared.repeat_interleave(query_.size(1) / shared.size(1), 1) : shared;
}

Tensor UnfusedAttention::dropped(const Tensor& per_weight) const {
  return kept_.defined() ? per_weight * kept_ * (dropout_ < 1 ? 1 / (1 - dropout_) : 0) : per_weight;
}

}  // namespace wick
