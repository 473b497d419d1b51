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
  /// Whether equal calls must give equal bits. Only cuDNN's kernels have a choice.
  bool deterministic = true;
};

/// The gradients of attention's operands, and that of its result.
struct AttentionGradients {
  Tensor query;
  Tensor key;
  Tensor value;
  Tensor output;
};

// These write through `data()`, so that the outputs' version counters are not bumped a second time.

inline void zero_outputs(TensorList outputs) {
  for (const Tensor& out : outputs) out.data().zero_();
}

/// The kernels of `ops::flash_attention` and its backward, in terms of those of `ops::attention`.
void attend_without_record(const Tensor& out, const Tensor& record, const AttentionCall& call);
void differentiate_without_record(const AttentionGradients& gradients, const AttentionCall& call);

}  // namespace wick
