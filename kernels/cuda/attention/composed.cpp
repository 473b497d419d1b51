// It takes a block of queries at a time and discards their weights, which the backward pass computes again. With 16-bit
// operands the scores are float32, and the weights are rounded to 16 bits, so that every product runs on tensor cores.

#include "kernels/cuda/attention/composed.h"

#include <wick/dispatch/operator.h>
#include <wick/ops/create.h>

#include "kernels/cuda/attention/softmax_rows.h"
#include "kernels/cuda/cublas.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

#include <algorithm>

namespace wick::gpu {
namespace {

/// A block has enough weights for each kernel to fill a GPU, and takes 64 MB in float32.
constexpr int64_t kBlockElements = int64_t{1} << 24;
/// Each block reads all its keys and values, which fewer queries than this would not repay.
constexpr int64_t kLeastRows = 96;

/// A group of heads: either all heads of some samples, or some heads of one sample. They are therefore consecutive in
/// [B, H] order.
struct Heads {
  Tensor of(const Tensor& all) const { return all.narrow(0, first_sample, samples).narrow(1, first_head, heads); }

  /// The same for a key or a value, each of whose heads may serve several of the query's.
  Tensor of_shared(const Tensor& all, const Tensor& query) const {
    const int64_t group = query.size(1) / all.size(1);
    if (group == 1) return of(all);
    const Tensor used =
        all.narrow(0, first_sample, samples).slice(1, first_head / group, ceil_div(first_head + heads, group));
    return used.unsqueeze(2).expand({-1, -1, group, -1, -1}).flatten(1, 2).narrow(1, first_head % group, heads);
  }

  int64_t first_sample;
  int64_t samples;
  int64_t first_head;
  int64_t heads;
};

/// Some queries of a group, which may attend to the first `keys` keys.
struct QueryBlock {
  Tensor rows_of(const Tensor& per_query) const { return per_query.narrow(2, first_row, rows); }
  Tensor visible(const Tensor& per_key) const { return per_key.narrow(2, 0, keys); }

  int64_t first_row;
  int64_t rows;
  int64_t keys;
};

/// Heads whose matrices are evenly spaced, as cuBLAS needs them. They are copied only if they are not.
Tensor evenly_spaced(const Tensor& heads) { return heads.flatten(0, 1).unflatten(0, {heads.size(0), heads.size(1)}); }

/// out = factor * a b, for evenly spaced heads `a` and `b`.
void multiply_heads(const Tensor& out, const Tensor& a, const Tensor& b, double factor = 1) {
  if (out.numel() == 0 || a.size(3) == 0) {
    out.zero_();
    return;
  }
  const Tensor dense = out.is_contiguous() ? out : out.new_empty(out.sizes());
  gemm(dense.flatten(0, 1), a.flatten(0, 1), b.flatten(0, 1), factor, 0);
  if (!dense.is_same(out)) out.copy_(dense);
}

Tensor wide_product(const Tensor& a, const Tensor& b, double factor = 1) {
  Tensor product = empty({a.size(0), a.size(1), a.size(2), b.size(3)}, a.options().dtype(widened(a.scalar_type())));
  multiply_heads(product, a, b, factor);
  return product;
}

/// Where to write a block's values in the operands' dtype: over `wide`, if that has it.
Tensor narrow_like(const Tensor& wide, ScalarType dtype) {
  return wide.scalar_type() == dtype ? wide : empty_like(wide, dtype);
}

class HeadGroup {
 public:
  HeadGroup(const AttentionCall& call, const Heads& heads, int64_t rows_at_once)
      : call_(call),
        heads_(heads),
        query_(evenly_spaced(heads.of(call.query))),
        key_(evenly_spaced(heads.of_shared(call.key, call.query))),
        value_(evenly_spaced(heads.of_shared(call.value, call.query))) {
    for (int64_t row = 0; row < query_.size(2); row += rows_at_once) {
      const int64_t rows = std::min(rows_at_once, query_.size(2) - row);
      blocks_.push_back({row, rows, call.causal ? std::min(row + rows, key_.size(2)) : key_.size(2)});
    }
  }

  void attend(const Tensor& out) const {
    for (const QueryBlock& block : blocks_) {
      const ScoreBlock scored = score(block);
      const Tensor weights = narrow_like(scored.scores, out.scalar_type());
      attention_softmax(weights, call_, scored);
      multiply_heads(block.rows_of(heads_.of(out)), weights, block.visible(value_));
    }
  }

  void differentiate(const AttentionGradients& gradients) const {
    const ScalarType dtype = query_.scalar_type();
    const Tensor grad = evenly_spaced(heads_.of(gradients.output));
    const bool is_one_block = blocks_.size() == 1 && blocks_[0].keys == key_.size(2);
    const auto sums_for = [&](const Tensor& gradient) {
      return is_one_block ? heads_.of(gradient) : zeros_like(heads_.of(gradient), widened(dtype));
    };
    const Tensor key_sums = sums_for(gradients.key);
    const Tensor value_sums = sums_for(gradients.value);
    for (const QueryBlock& block : blocks_) {
      const ScoreBlock scored = score(block);
      const Tensor grad_weights = wide_product(block.rows_of(grad), block.visible(value_).mT());
      const Tensor weights = narrow_like(scored.scores, dtype);
      const Tensor grad_scores = narrow_like(grad_weights, dtype);
      attention_softmax_backward(weights, grad_scores, grad_weights, call_, scored);

      multiply_heads(block.rows_of(heads_.of(gradients.query)), grad_scores, block.visible(key_), call_.scale);
      const auto add_product = [&](const Tensor& sums, const Tensor& per_pair, const Tensor& rows, double factor) {
        if (is_one_block) return multiply_heads(sums, per_pair.mT(), rows, factor);
        block.visible(sums).add_(wide_product(per_pair.mT(), block.rows_of(rows), factor));
      };
      add_product(key_sums, grad_scores, query_, call_.scale);
      add_product(value_sums, weights, grad, 1);
    }
    if (is_one_block) return;
    heads_.of(gradients.key).copy_(key_sums);
    heads_.of(gradients.value).copy_(value_sums);
  }

  void differentiate_mask(const Tensor& grad_mask, const Tensor& grad_output) const {
    const Tensor grad = evenly_spaced(heads_.of(grad_output));
    for (const QueryBlock& block : blocks_) {
      const ScoreBlock scored = score(block);
      const Tensor gradient = wide_product(block.rows_of(grad), block.visible(value_).mT());
      attention_softmax_backward(scored.scores, gradient, gradient, call_, scored);
      const Tensor rows = block.rows_of(heads_.of(grad_mask));
      rows.slice(3, 0, block.keys).copy_(gradient);
      rows.slice(3, block.keys).zero_();
    }
  }

 private:
  ScoreBlock score(const QueryBlock& block) const {
    return {wide_product(block.rows_of(query_), block.visible(key_).mT(), call_.scale),
            call_.mask.defined() ? block.rows_of(heads_.of(call_.mask)).narrow(3, 0, block.keys) : Tensor(),
            (heads_.first_sample * call_.query.size(1)) + heads_.first_head, block.first_row};
  }

  const AttentionCall& call_;
  Heads heads_;
  Tensor query_;
  Tensor key_;
  Tensor value_;
  std::vector<QueryBlock> blocks_;
};

/// Calls `job` on groups that cover all heads.
void for_each_group(const AttentionCall& call, FunctionRef<void(const HeadGroup&)> job) {
  const int64_t samples = call.query.size(0);
  const int64_t heads = call.query.size(1);
  const int64_t length = call.query.size(2);
  const int64_t row_budget = std::max(kBlockElements / call.key.size(2), kLeastRows);
  const int64_t heads_at_once = std::clamp<int64_t>(row_budget / length, 1, heads);
  const int64_t samples_at_once = std::clamp<int64_t>(row_budget / length / heads, 1, samples);
  const int64_t rows_at_once = ceil_div(length, ceil_div(length, row_budget));
  for (int64_t sample = 0; sample < samples; sample += samples_at_once) {
    for (int64_t head = 0; head < heads; head += heads_at_once) {
      job(HeadGroup(call,
                    {sample, std::min(samples_at_once, samples - sample), head, std::min(heads_at_once, heads - head)},
                    rows_at_once));
    }
  }
  trace_algorithm("matrix products");
}

}  // namespace

void attend_by_products(const Tensor& out, const AttentionCall& call) {
  for_each_group(call, [&out](const HeadGroup& group) { group.attend(out); });
}

void differentiate_by_products(const AttentionGradients& gradients, const AttentionCall& call) {
  for_each_group(call, [&gradients](const HeadGroup& group) { group.differentiate(gradients); });
}

void differentiate_mask_by_products(const Tensor& grad_mask, const Tensor& grad_output, const AttentionCall& call) {
  for_each_group(call, [&](const HeadGroup& group) { group.differentiate_mask(grad_mask, grad_output); });
}

}  // namespace wick::gpu
