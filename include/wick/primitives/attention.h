#pragma once

#include <wick/dispatch/op.h>

// query [B, H, L, E], key [B, H, S, E] and value [B, H, S, V] have one floating dtype. The optional mask [B, H, L, S]
// is bool, or floating. If `dropout` is not 0, the int64 number in `seed` fixes which weights are dropped.

namespace wick::ops {

extern WICK_API Op<Tensor(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                          const Tensor& seed, bool causal, double scale, double dropout)>
    attention;

/// The gradients of the query, the key and the value.
extern WICK_API Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor& grad_output, const Tensor& query, const Tensor& key,
                                                      const Tensor& value, const Tensor& mask, const Tensor& seed,
                                                      bool causal, double scale, double dropout)>
    attention_backward;

}  // namespace wick::ops
