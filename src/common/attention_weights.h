#pragma once

#include <wick/tensor.h>

namespace wick {

/// softmax(query key^T + mask), where the query has already been scaled. A row that may attend to nothing is all zero.
/// `first_query` makes the attention causal: it is the position of the query's first row, and no row attends to a key
/// that comes after it.
WICK_API Tensor attention_weights(const Tensor& query, const Tensor& key, const Tensor& mask,
                                  optional<int64_t> first_query);

}  // namespace wick
