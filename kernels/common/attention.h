#pragma once

#include <wick/tensor.h>

namespace wick {

/// The arguments of `ops::attention`.
struct AttentionCall {
  /// Whether the result has no elements or sums no values, so that it and all gradients are zero.
  bool has_no_terms() const { return value.numel() == 0 || query.size(2) == 0; }

  Tensor query;
  Tensor key;
  Tensor value;
  Tensor mask;
  Tensor seed;
  bool causal;
  double scale;
  double dropout;
};

/// It writes through `data()`, so that their version counters are not bumped a second time.
inline void zero_outputs(TensorList outputs) {
  for (const Tensor& out : outputs) out.data().zero_();
}

}  // namespace wick
