#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Attention", "");

WICK_DOC(
    "softmax(scale * query key^T + mask) value, for query [..., L, E], key [..., S, E] and value [..., S, V], in "
    "memory linear in L and S. `scale` defaults to 1 / sqrt(E). A bool mask says which keys a query may attend to, and "
    "`is_causal` allows query i keys 0 to i. A query that may attend to nothing gives zeros. With `enable_gqa`, groups "
    "of query heads (dimension -3) share a key and a value head.");
WICK_FUNCTION(scaled_dot_product_attention, "",
              (const Tensor& query, const Tensor& key, const Tensor& value, const optional<Tensor>& attn_mask = nullopt,
               double dropout_p = 0, bool is_causal = false, optional<double> scale = nullopt, bool enable_gqa = false)
                  -> Tensor);

}  // namespace wick

namespace wick::ops {

// query [B, H, L, E], key [B, H, S, E] and value [B, H, S, V] have one floating dtype. The key and the value may have
// a divisor of H heads, each of which then serves a group of the query's. The optional mask [B, H, L, S]
// is bool, or floating. If `dropout` is not 0, the int64 number in `seed` fixes which weights are dropped.

WICK_PRIMITIVE(attention, Op<Tensor(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                                    const Tensor& seed, bool causal, double scale, double dropout)>);

/// The gradients of the query, the key and the value. Each has H heads.
WICK_PRIMITIVE(attention_backward,
               Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor& grad_output, const Tensor& query, const Tensor& key,
                                                     const Tensor& value, const Tensor& mask, const Tensor& seed,
                                                     bool causal, double scale, double dropout)>);

/// The gradient of a floating mask, in the mask's dtype. It has an element for every weight.
WICK_PRIMITIVE(attention_mask_backward,
               Op<Tensor(const Tensor& grad_output, const Tensor& query, const Tensor& key, const Tensor& value,
                         const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout)>);

/// `attention` for a device whose fused backward kernel needs the result and a float32 record [B, H, L], which only
/// that kernel can read. The dropout mask is the device's own, but the other arguments still fix it. Unless
/// `deterministic`, the gradients may be summed in any order.
WICK_PRIMITIVE(
    flash_attention,
    Op<std::tuple<Tensor, Tensor>(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                                  const Tensor& seed, bool causal, double scale, double dropout, bool deterministic)>);

/// The gradients of the query, the key and the value. Each has the sizes of its operand.
WICK_PRIMITIVE(flash_attention_backward,
               Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor& grad_output, const Tensor& result,
                                                     const Tensor& record, const Tensor& query, const Tensor& key,
                                                     const Tensor& value, const Tensor& mask, const Tensor& seed,
                                                     bool causal, double scale, double dropout, bool deterministic)>);

}  // namespace wick::ops
