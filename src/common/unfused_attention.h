#pragma once

#include <wick/tensor.h>

#include <tuple>

// Attention and its gradients in simple operators, which can be differentiated again. They hold all the weights at
// once. The operands are those of `ops::attention`.

namespace wick {

/// Whether several heads of the query share each head of a key or a value.
inline bool has_grouped_heads(const Tensor& shared, const Tensor& query) {
  return shared.size(-3) > 0 && shared.size(-3) < query.size(-3) && query.size(-3) % shared.size(-3) == 0;
}

/// Sums a gradient [B, H, S, E] over the heads that share each head of a key or a value.
inline Tensor summed_in_groups(const Tensor& of_each_head, const Tensor& shared) {
  return of_each_head.size(1) == shared.size(1) ? of_each_head : of_each_head.unflatten(1, {shared.size(1), -1}).sum(2);
}

/// Which weights `ops::attention` keeps. It is undefined without dropout.
Tensor kept_by_attention(const Tensor& query, const Tensor& key, const Tensor& seed, double dropout);

class UnfusedAttention {
 public:
  /// `kept` says which weights dropout keeps, and is undefined without it.
  UnfusedAttention(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask, Tensor kept,
                   bool causal, double scale, double dropout);

  /// In the dtype in which attention is computed.
  Tensor result() const;
  /// The gradient of the scores, which is also that of the mask.
  Tensor score_gradient(const Tensor& grad) const;
  /// Those of the query, the key and the value.
  std::tuple<Tensor, Tensor, Tensor> operand_gradients(const Tensor& grad) const;

 private:
  Tensor for_each_query_head(const Tensor& shared) const;
  Tensor dropped(const Tensor& per_weight) const;

  Tensor query_;
  Tensor key_;
  Tensor value_;
  Tensor kept_;
  double scale_;
  double dropout_;
  Tensor weights_;
};

}  // namespace wick
