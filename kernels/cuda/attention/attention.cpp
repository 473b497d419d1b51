// Attention's kernels: cuDNN's fused ones where they apply, and otherwise matrix products.

#include <wick/cuda.h>
#include <wick/dispatch/op.h>
#include <wick/ops/attention.h>

#include "kernels/cuda/attention/composed.h"
#include "kernels/cuda/attention/fused.h"
#include "kernels/cuda/kernels.h"

// The outputs are written through `data()`, so that their version counters are not bumped a second time.

namespace wick::gpu {
namespace {

void attend(const Tensor& out, const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
            const Tensor& seed, bool causal, double scale, double dropout) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout, cuda::deterministic()};
  if (call.has_no_terms()) return zero_outputs({out});
  // With dropout, this operator must draw the mask that its backward kernel will.
  if (dropout == 0 && cuda::cudnn_enabled() && try_to_attend_fused(out.data(), call)) return;
  attend_by_products(out.data(), call);
}

void differentiate(const Tensor& grad_query, const Tensor& grad_key, const Tensor& grad_value,
                   const Tensor& grad_output, const Tensor& query, const Tensor& key, const Tensor& value,
                   const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout};
  if (call.has_no_terms()) return zero_outputs({grad_query, grad_key, grad_value});
  differentiate_by_products(
      {grad_query.data(), grad_key.data(), grad_value.data(), grad_output.to(query.scalar_type())}, call);
}

void differentiate_mask(const Tensor& grad_mask, const Tensor& grad_output, const Tensor& query, const Tensor& key,
                        const Tensor& value, const Tensor& mask, const Tensor& seed, bool causal, double scale,
                        double dropout) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout};
  if (call.has_no_terms()) return zero_outputs({grad_mask});
  differentiate_mask_by_products(grad_mask.data(), grad_output.to(query.scalar_type()), call);
}

void attend_and_record(const Tensor& out, const Tensor& record, const Tensor& query, const Tensor& key,
                       const Tensor& value, const Tensor& mask, const Tensor& seed, bool causal, double scale,
                       double dropout, bool deterministic) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout, deterministic};
  if (!call.has_no_terms() && try_to_attend_fused(out.data(), record.data(), call)) return;
  attend_without_record(out, record, call);
}

void differentiate_from_record(const Tensor& grad_query, const Tensor& grad_key, const Tensor& grad_value,
                               const Tensor& grad_output, const Tensor& result, const Tensor& record,
                               const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                               const Tensor& seed, bool causal, double scale, double dropout, bool deterministic) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout, deterministic};
  const AttentionGradients gradients{grad_query, grad_key, grad_value, grad_output};
  if (!call.has_no_terms() && try_to_differentiate_fused(gradients, call, result, record)) return;
  differentiate_without_record(gradients, call);
}

}  // namespace

void register_attention_kernels() {
  set_kernel<attend>(ops::attention);
  set_kernel<differentiate>(ops::attention_backward);
  set_kernel<differentiate_mask>(ops::attention_mask_backward);
  set_kernel<attend_and_record>(ops::flash_attention);
  set_kernel<differentiate_from_record>(ops::flash_attention_backward);
}

}  // namespace wick::gpu
