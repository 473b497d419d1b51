// Attention, a block of queries at a time. The weights of a block stay in cache and are then discarded, so the backward
// pass computes them again.

#include <wick/dispatch/op.h>
#include <wick/ops/attention.h>

#include "kernels/cpu/simd/attention/weights.h"
#include "kernels/cpu/simd/gemm/few_rows.h"

#include <cmath>

namespace wick::cpu::WICK_SIMD::attention {
namespace {

// Few, so that a causal block has little that is masked. The backward pass also sums over a block's rows.
constexpr int64_t kForwardRows = 8 * kTileRows;
constexpr int64_t kBackwardRows = 12 * kTileRows;
// The fewest keys that are worth a merge of their own.
constexpr int64_t kLeastShare = 64;

/// One thread's state for the forward pass.
template <class T>
class Forward {
 public:
  Forward(const AttentionCall& call, int64_t most_rows)
      : call_(call), features_(call.value.size(3)), weights_(call, most_rows), sums_(most_rows, features_) {
    if (!weights_.reads_in_place(call.value)) values_.emplace(call.value.size(2), features_);
  }

  void attend(const Tensor& out, Head head, Span rows) {
    sum_values(head, rows, {0, call_.key.size(2)});
    for (int64_t i = 0; i < rows.count; ++i) scale_row(sums_.row(i), weights_.factor(i), features_);
    convert(head.in(out, rows.first), sums_.block(), rows.count, features_);
  }

  /// For all queries and a share of the keys, writes the sums of the values times their powers, and of the powers.
  void attend_to_share(Head head, Span share, StridedMatrix<T> sums, PowerSum<T>* totals) {
    const int64_t rows = call_.query.size(2);
    sum_values(head, {0, rows}, share);
    copy_matrix<T>(sums_.read(), sums, rows, features_);
    for (int64_t i = 0; i < rows; ++i) totals[i] = weights_.total(i);
  }

 private:
  void sum_values(Head head, Span rows, Span share) {
    weights_.compute(head, rows, share);
    const Span keys = weights_.keys();
    for (int64_t i = 0; i < rows.count && call_.dropout > 0; ++i)
      multiply_rows(weights_.powers().row(i), weights_.draw_dropout(i), keys.count);
    const StridedMatrix<const T> powers = weights_.powers().read();
    if (keys.count == 0) {
      sums_.zero(rows.count);
    } else if (values_) {
      values_->pack(head.in(call_.value), call_.value.size(2));
      PanelProduct<T>{sums_.matrix(), powers, *values_, rows.count, keys, {0, features_}}();
    } else {
      visit_matrix<T>(head.in(call_.value, keys.first), [&]<class In>(StridedMatrix<const In> values) {
        multiply_by_sums_of_rows<In>({rows.count, features_, keys.count, powers, values, sums_.matrix(), {}, 1});
      });
    }
  }

  const AttentionCall& call_;
  int64_t features_;
  Weights<T> weights_;
  optional<Panels<T>> values_;
  Buffer<T> sums_;
};

/// One thread's state for the backward pass.
template <class T>
class Backward {
 public:
  Backward(const AttentionCall& call, const AttentionGradients& gradients)
      : call_(call), gradients_(gradients), rows_(even_size(call.query.size(2), kBackwardRows)) {}

  void differentiate(Head head) {
    keys_.pack(head.in(call_.key), key_count_);
    transposed_values_.pack(transposed(head.in(call_.value)), value_features_);
    of_keys_.zero(key_count_);
    of_values_.zero(key_count_);
    for (const Span rows : Spans(call_.query.size(2), rows_)) add_block(head, rows);
    if (features_ > 0) convert(head.in(gradients_.key), of_keys_.block(), key_count_, features_);
    convert(head.in(gradients_.value), of_values_.block(), key_count_, value_features_);
  }

 private:
  void add_block(Head head, Span rows) {
    weights_.compute(head, rows, {0, key_count_});
    const Span keys = weights_.keys();
    convert(of_output_.block(), head.in(gradients_.output, rows.first), rows.count, value_features_);
    PanelProduct<T>{of_scores_.matrix(), of_output_.read(),    transposed_values_,
                    rows.count,          {0, value_features_}, keys}();
    for (int64_t i = 0; i < rows.count; ++i) {
      T* const weights = weights_.powers().row(i);
      const T* const kept = call_.dropout > 0 ? weights_.draw_dropout(i) : nullptr;
      scale_row(weights, weights_.factor(i), keys.count);
      if (kept) multiply_rows(of_scores_.row(i), kept, keys.count);
      softmax_gradient(of_scores_.row(i), weights, keys.count);
      if (kept) multiply_rows(weights, kept, keys.count);
    }
    packed_of_output_.pack(head.in(gradients_.output, rows.first), rows.count);
    PanelProduct<T>{of_values_.matrix().from(keys.first, 0),
                    weights_.powers().read().transposed(),
                    packed_of_output_,
                    keys.count,
                    {0, rows.count},
                    {0, value_features_},
                    1,
                    /*accumulates=*/true}();
    if (features_ == 0) return;
    const auto scale = static_cast<T>(call_.scale);
    queries_.pack(head.in(call_.query, rows.first), rows.count);
    PanelProduct<T>{of_keys_.matrix().from(keys.first, 0),
                    of_scores_.read().transposed(),
                    queries_,
                    keys.count,
                    {0, rows.count},
                    {0, features_},
                    scale,
                    /*accumulates=*/true}();
    PanelProduct<T>{of_queries_.matrix(), of_scores_.read(), keys_, rows.count, keys, {0, features_}, scale}();
    convert(head.in(gradients_.query, rows.first), of_queries_.block(), rows.count, features_);
  }

  const AttentionCall& call_;
  const AttentionGradients& gradients_;
  int64_t rows_;
  int64_t key_count_ = call_.key.size(2);
  int64_t features_ = call_.key.size(3);
  int64_t value_features_ = call_.value.size(3);
  Weights<T> weights_{call_, rows_};
  Panels<T> queries_{rows_, features_};
  Panels<T> keys_{key_count_, features_};
  Panels<T> transposed_values_{value_features_, key_count_};
  // The rest are gradients.
  Panels<T> packed_of_output_{rows_, value_features_};
  Buffer<T> of_output_{rows_, value_features_};
  Buffer<T> of_scores_{rows_, key_count_};
  Buffer<T> of_queries_{rows_, features_};
  Buffer<T> of_keys_{key_count_, features_};
  Buffer<T> of_values_{key_count_, value_features_};
};

int64_t head_count(const AttentionCall& call) { return call.query.size(0) * call.query.size(1); }

Head head_at(const AttentionCall& call, int64_t number) {
  return {number / call.query.size(1), number % call.query.size(1), call.query.size(1)};
}

int64_t threads_of(const AttentionCall& call) {
  return threads_for({head_count(call), std::max<int64_t>(call.query.size(2), kTileRows), call.key.size(2),
                      ceil_div(call.key.size(3) + call.value.size(3), kLanes<float>)});
}

/// A few queries of a few heads cannot keep all threads busy, so each head's keys are cut into that many shares, whose
/// results are then merged.
template <class T>
void attend_in_shares(const Tensor& out, const AttentionCall& call, int64_t shares, int64_t threads) {
  const int64_t rows = call.query.size(2);
  const int64_t features = call.value.size(3);
  const int64_t jobs = head_count(call) * shares;
  const Buffer<T> sums(jobs * rows, features);
  std::vector<PowerSum<T>> totals(jobs * rows);
  share_out(jobs, threads, [&](int64_t first, int64_t last) {
    Forward<T> forward(call, rows);
    for (int64_t job = first; job < last; ++job) {
      forward.attend_to_share(head_at(call, job / shares),
                              share_of(call.key.size(2), job % shares, shares, kPanelWidth<T>),
                              sums.matrix().from(job * rows, 0), &totals[job * rows]);
    }
  });
  const Buffer<T> merged(rows, features);
  for (int64_t head = 0; head < head_count(call); ++head) {
    merged.zero(rows);
    for (int64_t i = 0; i < rows; ++i) {
      const auto row_of = [&](int64_t share) { return (((head * shares) + share) * rows) + i; };
      PowerSum<T> whole;
      for (int64_t share = 0; share < shares; ++share) whole.top = std::max(whole.top, totals[row_of(share)].top);
      for (int64_t share = 0; share < shares; ++share) {
        const auto [top, sum] = totals[row_of(share)];
        const T factor = top == whole.top ? 1 : std::exp(top - whole.top);
        whole.sum += factor * sum;
        for (int64_t j = 0; j < features; ++j) merged.row(i)[j] += factor * sums.row(row_of(share))[j];
      }
      scale_row(merged.row(i), whole.factor(), features);
    }
    convert(head_at(call, head).in(out), merged.block(), rows, features);
  }
}

void attend(const Tensor& out, const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
            const Tensor& seed, bool causal, double scale, double dropout) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout};
  if (call.has_no_terms()) return zero_outputs({out});
  const int64_t length = query.size(2);
  const int64_t rows = std::min(length, round_up(even_size(length, kForwardRows), kTileRows));
  const int64_t blocks = ceil_div(length, rows);
  const int64_t threads = threads_of(call);
  const int64_t shares =
      length <= kFewQueries ? std::min(parts_to_balance(head_count(call), threads), key.size(2) / kLeastShare) : 1;
  visit_widened(widened(out.scalar_type()), [&]<class T> {
    if (shares > 1) return attend_in_shares<T>(out, call, shares, threads);
    share_out(head_count(call) * blocks, threads, [&](int64_t first, int64_t last) {
      Forward<T> forward(call, rows);
      for (int64_t job = first; job < last; ++job) {
        // Early and late blocks alternate, so that threads which share a causal head get equal work.
        const int64_t turn = job % blocks;
        const int64_t block = turn % 2 == 0 ? turn / 2 : blocks - 1 - (turn / 2);
        forward.attend(out, head_at(call, job / blocks), span_at(block, rows, length));
      }
    });
  });
}

void differentiate(const Tensor& grad_query, const Tensor& grad_key, const Tensor& grad_value,
                   const Tensor& grad_output, const Tensor& query, const Tensor& key, const Tensor& value,
                   const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout) {
  const AttentionCall call{query, key, value, mask, seed, causal, scale, dropout};
  if (call.has_no_terms()) return zero_outputs({grad_query, grad_key, grad_value});
  const AttentionGradients gradients{grad_query, grad_key, grad_value, grad_output.to(query.scalar_type())};
  visit_widened(widened(query.scalar_type()), [&]<class T> {
    share_out(head_count(call), threads_of(call), [&](int64_t first, int64_t last) {
      Backward<T> backward(call, gradients);
      for (int64_t head = first; head < last; ++head) backward.differentiate(head_at(call, head));
    });
  });
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD::attention

namespace wick::cpu::WICK_SIMD {

void register_attention_kernels() {
  ops::attention.set_kernel(kCPU, attention::attend);
  ops::attention_backward.set_kernel(kCPU, attention::differentiate);
}

}  // namespace wick::cpu::WICK_SIMD
