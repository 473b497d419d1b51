#include "kernels/common/attention.h"

#include <wick/dispatch/op.h>
#include <wick/ops/attention.h>

#include "src/common/unfused_attention.h"

namespace wick {

void attend_without_record(const Tensor& out, const Tensor& record, const AttentionCall& call) {
  const auto& [query, key, value, mask, seed, causal, scale, dropout, deterministic] = call;
  out.data().copy_(ops::attention(query, key, value, mask, seed, causal, scale, dropout));
  zero_outputs(record);
}

void differentiate_without_record(const AttentionGradients& gradients, const AttentionCall& call) {
  const auto& [query, key, value, mask, seed, causal, scale, dropout, deterministic] = call;
  const auto [of_query, of_key, of_value] =
      ops::attention_backward(gradients.output, query, key, value, mask, seed, causal, scale, dropout);
  gradients.query.data().copy_(of_query);
  gradients.key.data().copy_(summed_in_groups(of_key, key));
  gradients.value.data().copy_(summed_in_groups(of_value, value));
}

}  // namespace wick
