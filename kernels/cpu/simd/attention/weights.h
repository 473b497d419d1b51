#pragma once

#include "kernels/common/attention.h"
#include "kernels/cpu/simd/attention/rows.h"
#include "kernels/cpu/simd/gemm/panels.h"

namespace wick::cpu::WICK_SIMD::attention {

/// Up to this many queries use each key too seldom to repay packing it.
inline constexpr int64_t kFewQueries = 8;

/// One head of one sample.
struct Head {
  /// Its matrix in a tensor [B, H, rows, columns], from that row on. A tensor with fewer heads has one for each group.
  Block in(const Tensor& tensor, int64_t row = 0) const {
    const TensorSpec& spec = tensor.spec();
    const int64_t own = spec.sizes[1] == heads ? head : head / (heads / spec.sizes[1]);
    const int64_t offset = (sample * spec.strides[0]) + (own * spec.strides[1]) + (row * spec.strides[2]);
    return {static_cast<char*>(tensor.impl().data()) + (offset * static_cast<int64_t>(elementSize(spec.dtype))),
            spec.dtype, spec.strides[3], spec.strides[2]};
  }

  int64_t sample;
  int64_t head;
  int64_t heads;
};

/// Calls `use(matrix)` with a block of floats that are computed as `T`.
template <class T, class Use>
void visit_matrix(const Block& block, const Use& use) {
  constexpr DtypeSet kDtypes = std::is_same_v<T, float> ? DtypeSet{kFloat, kHalf, kBFloat16} : DtypeSet{kDouble};
  visit_among<kDtypes>(block.dtype, [&]<class In> {
    use(StridedMatrix<const In>{reinterpret_cast<const In*>(block.data), block.row_stride, block.column_stride});
  });
}

/// One thread's attention weights for a block of queries. It holds only the span of keys that some of them may see, so
/// masked blocks at either end cost nothing.
template <class T>
class Weights {
 public:
  Weights(const AttentionCall& call, int64_t most_rows);

  /// The weights are those of a softmax over `share` of the keys alone, which starts a panel.
  void compute(Head head, Span rows, Span share);

  /// The keys that the rows hold, from the start of a panel.
  Span keys() const { return keys_; }
  /// The weights are these times each row's `factor`.
  const Buffer<T>& powers() const { return powers_; }
  T factor(int64_t row) const { return totals_[row].factor(); }
  PowerSum<T> total(int64_t row) const { return totals_[row]; }
  /// A row's factors of dropout, which last until the next call.
  const T* draw_dropout(int64_t row) const;

  /// Whether the keys or values are better read where they lie than packed, as they are for very few queries.
  bool reads_in_place(const Tensor& per_key) const;

 private:
  Span read_mask(Head head, Span rows);
  void multiply(Head head, Span rows);

  const AttentionCall& call_;
  int64_t key_count_;
  Buffer<T> queries_;
  Buffer<T> powers_;
  std::vector<PowerSum<T>> totals_;
  optional<Panels<T>> packed_keys_;
  optional<Buffer<T>> converted_mask_;
  StridedMatrix<const T> mask_;
  optional<RandomWords<uint32_t>> bits_;
  Scratch<T> dropout_;
  Span keys_{};
  /// The block's first row, among those of all heads.
  int64_t first_row_ = 0;
};

}  // namespace wick::cpu::WICK_SIMD::attention
