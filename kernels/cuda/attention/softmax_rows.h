#pragma once

#include "kernels/common/attention.h"

// The step between the products of composed attention.

namespace wick::gpu {

/// Some queries of consecutive heads, with the keys that they may attend to. Its tensors are contiguous
/// [samples, heads, rows, keys], except for the mask, which may have any strides or be undefined.
struct ScoreBlock {
  /// In the dtype in which attention is computed.
  Tensor scores;
  Tensor mask;
  /// Its first head's position in [B, H] order.
  int64_t first_head;
  int64_t first_row;
};

/// Writes the softmax of the masked scores, with dropout. `weights` may be the scores themselves.
void attention_softmax(const Tensor& weights, const AttentionCall& call, const ScoreBlock& block);

/// Writes those weights again and, given their gradient, that of the scores. `grad_scores` may be `grad_weights`.
void attention_softmax_backward(const Tensor& weights, const Tensor& grad_scores, const Tensor& grad_weights,
                                const AttentionCall& call, const ScoreBlock& block);

}  // namespace wick::gpu
