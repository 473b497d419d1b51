#include "kernels/cuda/attention/softmax_rows.h"

#include "kernels/common/random.h"
#include "kernels/cuda/attention/mask.cuh"
#include "kernels/cuda/device/lines.cuh"
#include "kernels/cuda/device/totals.cuh"

#include <cmath>

namespace wick::gpu {
namespace {

/// What a thread needs to compute any weight of its row.
template <class T>
struct WeightRow {
  /// The row's position among those of all heads.
  int64_t number;
  /// The last key that its query may see.
  int64_t last_key;
  /// A weight is exp(score - top) * factor.
  T top;
  T factor;
};

/// A line is a row of the scores and of the mask. It is read again from the cache.
template <class T>
class AttentionWeights {
 public:
  AttentionWeights(const AttentionCall& call, const ScoreBlock& block)
      : scores_(block.scores),
        mask_(block.mask),
        rows_(block.scores.size(2)),
        keys_(block.scores.size(3)),
        all_rows_(call.query.size(2)),
        first_head_(block.first_head),
        first_row_(block.first_row),
        is_causal_(call.causal),
        seed_(call.dropout > 0 ? call.seed.data_ptr<int64_t>() : nullptr),
        counters_per_row_(ceil_div(call.key.size(2), kLanes)),
        is_kept_(1 - call.dropout),
        dropout_scale_(static_cast<T>(call.dropout < 1 ? 1 / (1 - call.dropout) : 0)) {}

  __device__ WeightRow<T> row_of(const Line<2>& line) const {
    const int64_t query = first_row_ + (line.index() % rows_);
    WeightRow<T> row{((first_head_ + (line.index() / rows_)) * all_rows_) + query, is_causal_ ? query : keys_, 0, 1};
    const auto largest_of = [&](const Pack<2>& pack) { return largest_lane(masked_scores(row, pack), pack.count); };
    const T top = line.fold<Largest<T>>(largest_of).value;
    row.top = top == MaskTerms<T>::kHidden ? 0 : top;
    const auto sum_of = [&](const Pack<2>& pack) {
      const Lanes<T> powers = weights(row, pack);
      return Sums<double>{{sum_lanes<T>(pack.count, [&](int lane) { return powers[lane]; })}};
    };
    const auto sum = static_cast<T>(line.fold<Sums<double>>(sum_of).values[0]);
    row.factor = sum == 0 ? 0 : 1 / sum;
    return row;
  }

  __device__ __forceinline__ Lanes<T> weights(const WeightRow<T>& row, const Pack<2>& pack) const {
    Lanes<T> values = masked_scores(row, pack);
    for_each_lane(kLanes, [&](int lane) { values[lane] = std::exp(values[lane] - row.top) * row.factor; });
    return values;
  }

  /// As on the CPU, each row starts at its own Philox counter, so the draws do not depend on the blocks.
  __device__ __forceinline__ Lanes<T> dropout_factors(const WeightRow<T>& row, const Pack<2>& pack) const {
    static_assert(kLanes == RandomWords<uint32_t>::kPerCounter);
    if (seed_ == nullptr) return {{1, 1, 1, 1}};
    const auto [a, b, c, d] = philox(*seed_, (row.number * counters_per_row_) + (pack.first / kLanes));
    const auto factor = [this](uint32_t word) { return is_kept_(word) ? dropout_scale_ : 0; };
    return {{factor(a), factor(b), factor(c), factor(d)}};
  }

 private:
  /// A hidden score may be anything, even NaN.
  __device__ __forceinline__ Lanes<T> masked_scores(const WeightRow<T>& row, const Pack<2>& pack) const {
    constexpr T kHidden = MaskTerms<T>::kHidden;
    Lanes<T> values = scores_.load(pack[0]);
    const Lanes<T> terms = mask_.load(pack[1]);
    for_each_lane(kLanes, [&](int lane) {
      values[lane] = terms[lane] == kHidden || pack.first + lane > row.last_key ? kHidden : values[lane] + terms[lane];
    });
    return values;
  }

  Operand<Only<T>> scores_;
  MaskTerms<T> mask_;
  int64_t rows_;
  int64_t keys_;
  int64_t all_rows_;
  int64_t first_head_;
  int64_t first_row_;
  bool is_causal_;
  const int64_t* seed_;
  int64_t counters_per_row_;
  BernoulliThreshold is_kept_;
  T dropout_scale_;
};

template <class T>
struct AttentionSoftmax {
  __device__ void operator()(const Line<2>& line) const {
    const WeightRow<T> row = source.row_of(line);
    line.for_each_pack([&](const Pack<2>& pack) {
      const Lanes<T> weights = source.weights(row, pack);
      const Lanes<T> kept = source.dropout_factors(row, pack);
      out.store(pack[0], [&](int lane) { return weights[lane] * kept[lane]; });
    });
  }

  AttentionWeights<T> source;
  Operand<Reals<T>> out;
};

template <class T>
struct AttentionSoftmaxBackward {
  __device__ void operator()(const Line<2>& line) const {
    const WeightRow<T> row = source.row_of(line);
    const auto sum_of = [&](const Pack<2>& pack) {
      const Lanes<T> weights = source.weights(row, pack);
      const Lanes<T> kept = source.dropout_factors(row, pack);
      const Lanes<T> grads = grad_weights.load(pack[0]);
      return Sums<double>{
          {sum_lanes<T>(pack.count, [&](int lane) { return weights[lane] * kept[lane] * grads[lane]; })}};
    };
    const auto sum = static_cast<T>(line.fold<Sums<double>>(sum_of).values[0]);
    line.for_each_pack([&](const Pack<2>& pack) {
      const Lanes<T> weights = source.weights(row, pack);
      const Lanes<T> kept = source.dropout_factors(row, pack);
      const Lanes<T> grads = grad_weights.load(pack[0]);
      out.store(pack[0], [&](int lane) { return weights[lane] * kept[lane]; });
      grad_scores.store(pack[0], [&](int lane) { return weights[lane] * ((kept[lane] * grads[lane]) - sum); });
    });
  }

  AttentionWeights<T> source;
  Operand<Reals<T>> out;
  Operand<Reals<T>> grad_scores;
  Operand<Only<T>> grad_weights;
};

Lines<2> score_rows(const ScoreBlock& block) {
  return {block.scores, block.mask.defined() ? &block.mask : &block.scores, {0, 0, 0, 1}, Parts::One};
}

}  // namespace

void attention_softmax(const Tensor& weights, const AttentionCall& call, const ScoreBlock& block) {
  visit_widened(weights.scalar_type(), [&]<class T> {
    for_each_line(score_rows(block), AttentionSoftmax<T>{{call, block}, Operand<Reals<T>>(weights)});
  });
}

void attention_softmax_backward(const Tensor& weights, const Tensor& grad_scores, const Tensor& grad_weights,
                                const AttentionCall& call, const ScoreBlock& block) {
  visit_widened(weights.scalar_type(), [&]<class T> {
    using Elements = Operand<Reals<T>>;
    for_each_line(score_rows(block),
                  AttentionSoftmaxBackward<T>{
                      {call, block}, Elements(weights), Elements(grad_scores), Operand<Only<T>>(grad_weights)});
  });
}

}  // namespace wick::gpu
