// Attention, composed of other kernels. It processes a block of queries at a time and discards their attention weights,
// which the backward pass computes again.

#include "kernels/common/attention.h"

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/attention.h>
#include <wick/ops/create.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>
#include <wick/ops/random.h>
#include <wick/ops/softmax.h>

#include "kernels/common/random.h"
#include "kernels/cuda/kernels.h"
#include "src/common/attention_weights.h"
#include "src/common/widen.h"

#include <algorithm>

namespace wick::gpu {
namespace {

/// A block has enough weights for each kernel to fill a GPU, and takes 64 MB in float32.
constexpr int64_t kBlockElements = int64_t{1} << 24;
/// Each block reads all its keys and values, which fewer queries than this would not repay.
constexpr int64_t kLeastRows = 96;

/// A group of heads: either all heads of some samples, or some heads of one sample. Their rows are therefore
/// consecutive in [B, H, L] order.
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

/// Some queries of some heads, with the keys that they may attend to.
class Block {
 public:
  /// `key` and `value` belong to these heads, and have been converted to the dtype in which attention is computed.
  Block(const AttentionCall& call, uint64_t seed, const Heads& heads, int64_t first_row, int64_t rows,
        const Tensor& key, const Tensor& value)
      : heads_(heads),
        first_row_(first_row),
        rows_(rows),
        key_count_(call.causal ? std::min(first_row + rows, key.size(2)) : key.size(2)) {
    keys = visible_keys(key);
    values = visible_keys(value);
    queries = widen(rows_of(call.query)) * call.scale;
    const Tensor mask = call.mask.defined() ? rows_of(call.mask).narrow(3, 0, key_count_) : Tensor();
    weights = attention_weights(queries, keys, mask, call.causal ? optional(first_row) : nullopt);
    if (call.dropout > 0) draw_dropout(call, seed);
  }

  Tensor rows_of(const Tensor& all) const { return heads_.of(all).narrow(2, first_row_, rows_); }
  Tensor visible_keys(const Tensor& per_key) const { return per_key.narrow(2, 0, key_count_); }
  Tensor dropped(const Tensor& per_weight) const {
    return keep_mask_.defined() ? ops::masked_scale(per_weight, keep_mask_, dropout_scale_) : per_weight;
  }

  Tensor queries;
  Tensor keys;
  Tensor values;
  Tensor weights;

 private:
  /// Each row starts at its own Philox counter, so the dropout mask does not depend on how the rows are divided into
  /// blocks.
  void draw_dropout(const AttentionCall& call, uint64_t seed) {
    constexpr int64_t kPerCounter = RandomWords<uint32_t>::kPerCounter;
    const int64_t counters = ceil_div(call.key.size(2), kPerCounter);
    const int64_t row =
        (((heads_.first_sample * call.query.size(1)) + heads_.first_head) * call.query.size(2)) + first_row_;
    const Generator generator(seed);
    generator.reserve(row * counters);
    keep_mask_ = ops::bernoulli({heads_.samples, heads_.heads, rows_, counters * kPerCounter}, weights.device(),
                                1 - call.dropout, generator)
                     .narrow(3, 0, key_count_);
    dropout_scale_ = wrap_number(call.dropout < 1 ? 1 / (1 - call.dropout) : 0);
  }

  Heads heads_;
  int64_t first_row_;
  int64_t rows_;
  int64_t key_count_;
  Tensor keep_mask_;
  Tensor dropout_scale_;
};

using ForEachBlock = FunctionRef<void(FunctionRef<void(const Block&)>)>;

/// Calls `job(heads, for_each_block)` on groups that cover all heads.
void for_each_group(const AttentionCall& call, FunctionRef<void(const Heads&, ForEachBlock)> job) {
  const int64_t samples = call.query.size(0);
  const int64_t heads = call.query.size(1);
  const int64_t length = call.query.size(2);
  const int64_t row_budget = std::max(kBlockElements / call.key.size(2), kLeastRows);
  const int64_t heads_at_once = std::clamp<int64_t>(row_budget / length, 1, heads);
  const int64_t samples_at_once = std::clamp<int64_t>(row_budget / length / heads, 1, samples);
  const int64_t rows_at_once = ceil_div(length, ceil_div(length, row_budget));
  const int64_t groups_per_sample = ceil_div(heads, heads_at_once);
  const uint64_t seed = call.dropout > 0 ? call.seed.item<int64_t>() : 0;

  for (int64_t number = 0; number < ceil_div(samples, samples_at_once) * groups_per_sample; ++number) {
    const int64_t sample = number / groups_per_sample * samples_at_once;
    const int64_t head = number % groups_per_sample * heads_at_once;
    const Heads group{sample, std::min(samples_at_once, samples - sample), head, std::min(heads_at_once, heads - head)};
    const Tensor key = widen(group.of_shared(call.key, call.query));
    const Tensor value = widen(group.of_shared(call.value, call.query));
    job(group, [&](FunctionRef<void(const Block&)> visit) {
      for (int64_t row = 0; row < length; row += rows_at_once)
        visit(Block(call, seed, group, row, std::min(rows_at_once, length - row), key, value));
    });
  }
}

/// Writes a part of an output through `data()`, so that its version counter is not bumped a second time.
void write_part(const Tensor& part, const Tensor& values) { part.data().copy_(values); }

Tensor transposed(const Tensor& matrices) { return matrices.transpose(-1, -2); }

void attend(const Tensor& out, const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
            const Tensor& seed, bool causal, double scale, double dropout) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout};
  if (call.has_no_terms()) return zero_outputs({out});
  for_each_group(call, [&out](const Heads& /*heads*/, ForEachBlock for_each_block) {
    for_each_block([&out](const Block& block) {
      write_part(block.rows_of(out), matmul(block.dropped(block.weights), block.values));
    });
  });
}

void differentiate(const Tensor& grad_query, const Tensor& grad_key, const Tensor& grad_value,
                   const Tensor& grad_output, const Tensor& query, const Tensor& key, const Tensor& value,
                   const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout};
  if (call.has_no_terms()) return zero_outputs({grad_query, grad_key, grad_value});
  for_each_group(call, [&](const Heads& heads, ForEachBlock for_each_block) {
    const ScalarType wide = widened(grad_key.scalar_type());
    const Tensor key_sums = zeros_like(heads.of(grad_key), wide);
    const Tensor value_sums = zeros_like(heads.of(grad_value), wide);
    for_each_block([&](const Block& block) {
      const Tensor grad = widen(block.rows_of(grad_output));
      const Tensor grad_scores =
          ops::softmax_backward(block.dropped(matmul(grad, transposed(block.values))), block.weights, -1);
      write_part(block.rows_of(grad_query), matmul(grad_scores, block.keys).mul_(call.scale));
      block.visible_keys(key_sums).add_(matmul(transposed(grad_scores), block.queries));
      block.visible_keys(value_sums).add_(matmul(transposed(block.dropped(block.weights)), grad));
    });
    write_part(heads.of(grad_key), key_sums);
    write_part(heads.of(grad_value), value_sums);
  });
}

}  // namespace

void register_attention_kernels() {
  set_kernel<attend>(ops::attention);
  set_kernel<differentiate>(ops::attention_backward);
}

}  // namespace wick::gpu
