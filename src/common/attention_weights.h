#pragma once

#include <wick/tensor.h>

namespace wick {

/// softmax(query key^T + mask), where the query has already been scaled. A row that may attend to nothing is all zero.
/// `first_query` makes the attention causal: it is the position of the query's first row, and no row attends to a key
/// that comes after it.
WICK_API Tensor attention_weights(const Tensor& query, const Tensor& key, const Tensor& mask,
                                  optional<int64_t> first_query);

/// Sums a gradient [B, H, S, E] over the heads that share each head of a key or a value.
inline Tensor summed_in_groups(const Tensor& of_each_head, const Tensor& shared) {
  return of_each_head.size(1) == shared.size(1) ? of_each_head : of_each_head.unflatten(1, {shared.size(1), -1}).sum(2);
}

}  // namespace wick
