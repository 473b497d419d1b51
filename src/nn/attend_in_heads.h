#pragma once

#include <wick/nn/attention.h>

#include <array>

namespace wick::nn {

/// `multi_head_attention_forward` of a query, a key and a value whose samples lie along `batch_dim`, 0 or 1.
/// `is_causal` takes the place of the masks, and is for calls that need no weights.
WICK_API std::tuple<Tensor, Tensor> attend_in_heads(const std::array<Tensor, 3>& inputs,
                                                    const functional::MultiheadAttentionForwardFuncOptions& options,
                                                    int64_t batch_dim, bool is_causal = false);

}  // namespace wick::nn
