#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

// Attention for any device, composed of that device's other kernels. It processes a block of queries at a time and
// discards their attention weights, which the backward pass computes again.

namespace wick {

/// How a device divides the work into blocks, and runs them.
struct AttentionPlan {
  /// About how many weights a block holds.
  int64_t block_elements;
  /// Calls `job` on each of [0, count). The jobs are independent.
  void (*for_each_job)(int64_t count, FunctionRef<void(int64_t)> job);
};

/// The arguments of `ops::attention`.
struct AttentionCall {
  Tensor query;
  Tensor key;
  Tensor value;
  Tensor mask;
  Tensor seed;
  bool causal;
  double scale;
  double dropout;
};

void attend(const AttentionPlan& plan, const Tensor& out, const AttentionCall& call);
void attend_backward(const AttentionPlan& plan, const Tensor& grad_query, const Tensor& grad_key,
                     const Tensor& grad_value, const Tensor& grad_output, const AttentionCall& call);

template <const AttentionPlan& kPlan>
void attention_kernel(const Tensor& out, const Tensor& query, const Tensor& key, const Tensor& value,
                      const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout) {
  attend(kPlan, out, {query, key, value, mask, seed, causal, scale, dropout});
}

template <const AttentionPlan& kPlan>
void attention_backward_kernel(const Tensor& grad_query, const Tensor& grad_key, const Tensor& grad_value,
                               const Tensor& grad_output, const Tensor& query, const Tensor& key, const Tensor& value,
                               const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout) {
  attend_backward(kPlan, grad_query, grad_key, grad_value, grad_output,
                  {query, key, value, mask, seed, causal, scale, dropout});
}

}  // namespace wick
