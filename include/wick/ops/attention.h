#pragma once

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
