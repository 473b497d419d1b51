// Those of attention's kernels that only call other operators. The CPU's backward pass computes each softmax again, so
// it has no use for a record.

#include <wick/dispatch/op.h>
#include <wick/ops/attention.h>

#include "kernels/common/attention.h"
#include "src/common/unfused_attention.h"

namespace wick::cpu {
namespace {

void attention_mask_backward_kernel(const Tensor& grad_mask, const Tensor& grad_output, const Tensor& query,
                                    const Tensor& key, const Tensor& value, const Tensor& mask, const Tensor& seed,
                                    bool causal, double scale, double dropout) {
  const UnfusedAttention attention(query, key, value, mask, kept_by_attention(query, key, seed, dropout), causal, scale,
                                   dropout);
  grad_mask.data().copy_(attention.score_gradient(grad_output));
}

void flash_attention_kernel(const Tensor& out, const Tensor& record, const Tensor& query, const Tensor& key,
                            const Tensor& value, const Tensor& mask, const Tensor& seed, bool causal, double scale,
                            double dropout, bool /*deterministic*/) {
  attend_without_record(out, record, {query, key, value, mask, seed, causal, scale, dropout});
}

void flash_attention_backward_kernel(const Tensor& grad_query, const Tensor& grad_key, const Tensor& grad_value,
                                     const Tensor& grad_output, const Tensor& /*result*/, const Tensor& /*record*/,
                                     const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                                     const Tensor& seed, bool causal, double scale, double dropout,
                                     bool /*deterministic*/) {
  differentiate_without_record({grad_query, grad_key, grad_value, grad_output},
                               {query, key, value, mask, seed, causal, scale, dropout});
}

}  // namespace

void register_composed_attention_kernels() {
  ops::attention_mask_backward.set_kernel(kCPU, attention_mask_backward_kernel);
  ops::flash_attention.set_kernel(kCPU, flash_attention_kernel);
  ops::flash_attention_backward.set_kernel(kCPU, flash_attention_backward_kernel);
}

}  // namespace wick::cpu
