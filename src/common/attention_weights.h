#pragma once

#include <wick/tensor.h>

namespace wick {

/// softmax(query key^T + mask), where the query has already been scaled. A row that may attend to nothing is all zero.
Tensor attention_weights(const Tensor& query, const Tensor& key, const Tensor& mask, bool causal);

}  // namespace wick
