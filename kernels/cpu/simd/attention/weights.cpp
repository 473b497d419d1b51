#include "kernels/cpu/simd/attention/weights.h"

#include "kernels/cpu/simd/gemm/few_rows.h"

namespace wick::cpu::WICK_SIMD::attention {

template <class T>
Weights<T>::Weights(const AttentionCall& call, int64_t most_rows)
    : call_(call),
      key_count_(call.key.size(2)),
      queries_(most_rows, call.query.size(3)),
      powers_(most_rows, key_count_),
      totals_(most_rows),
      dropout_(call.dropout > 0 ? key_count_ + kDrawsAtOnce : 0) {
  if (!reads_in_place(call.key)) packed_keys_.emplace(call.key.size(3), key_count_);
  if (call.mask.defined() && (call.mask.scalar_type() != kScalarTypeOf<T> || call.mask.stride(3) != 1))
    converted_mask_.emplace(call.mask.stride(2) == 0 ? 1 : most_rows, key_count_);
  if (call.dropout > 0) bits_.emplace(Generator(*call.seed.const_data_ptr<int64_t>()), 0);
}

template <class T>
bool Weights<T>::reads_in_place(const Tensor& per_key) const {
  return call_.query.size(2) <= kFewQueries && per_key.stride(3) == 1 && per_key.size(3) >= kLanes<T>;
}

template <class T>
void Weights<T>::compute(Head head, Span rows, Span share) {
  first_row_ = (((head.sample * call_.query.size(1)) + head.head) * call_.query.size(2)) + rows.first;
  const Span visible = call_.mask.defined() ? read_mask(head, rows) : Span{0, key_count_};
  const int64_t first = std::max(visible.first & -kPanelWidth<T>, share.first);
  const int64_t end = std::min({visible.end(), share.end(), call_.causal ? rows.end() : key_count_});
  keys_ = end > first ? Span{first, end - first} : Span{0, 0};
  if (keys_.count > 0) multiply(head, rows);

  for (int64_t i = 0; i < rows.count; ++i) {
    const int64_t count = call_.causal ? within(keys_, {0, rows.first + i + 1}).count : keys_.count;
    T* const row = powers_.row(i);
    totals_[i] = count > 0 ? exponentiate(row, mask_.data ? mask_.at(i, keys_.first) : nullptr, count) : PowerSum<T>();
    std::fill(row + count, row + std::max(keys_.count, count), T{0});
  }
}

/// Returns the keys that it shows to any of the rows.
template <class T>
Span Weights<T>::read_mask(Head head, Span rows) {
  Block mask = head.in(call_.mask, rows.first);
  const int64_t distinct = mask.row_stride == 0 ? 1 : rows.count;
  if (converted_mask_) {
    convert(converted_mask_->block(), mask, distinct, key_count_);
    for (int64_t i = 0; i < distinct && mask.dtype == kBool; ++i) flags_to_terms(converted_mask_->row(i), key_count_);
    mask = converted_mask_->block();
  }
  mask_ = {reinterpret_cast<const T*>(mask.data), distinct == 1 ? 0 : mask.row_stride};
  int64_t first = key_count_;
  int64_t end = 0;
  for (int64_t i = 0; i < distinct; ++i) {
    const Span visible = visible_span(mask_.at(i, 0), key_count_);
    if (visible.count == 0) continue;
    first = std::min(first, visible.first);
    end = std::max(end, visible.end());
  }
  return {first, end - first};
}

template <class T>
void Weights<T>::multiply(Head head, Span rows) {
  const int64_t features = call_.query.size(3);
  const auto scale = static_cast<T>(call_.scale);
  if (features > 0) convert(queries_.block(), head.in(call_.query, rows.first), rows.count, features);
  if (packed_keys_) {
    packed_keys_->pack(transposed(head.in(call_.key)), features);
    // With no features the default scale is infinite, and the scores are 0.
    return PanelProduct<T>{powers_.matrix(), queries_.read(), *packed_keys_,           rows.count,
                           {0, features},    keys_,           features > 0 ? scale : 1}();
  }
  visit_matrix<T>(transposed(head.in(call_.key, keys_.first)), [&]<class In>(StridedMatrix<const In> keys) {
    multiply_by_dots<In>({rows.count, keys_.count, features, queries_.read(), keys, powers_.matrix(), {}, scale});
  });
}

/// Each row starts at its own Philox counter, so the draws do not depend on how the rows are divided into blocks.
template <class T>
const T* Weights<T>::draw_dropout(int64_t row) const {
  constexpr int64_t kPerCounter = RandomWords<uint32_t>::kPerCounter;
  const int64_t skipped = keys_.first % kPerCounter;
  const int64_t counter = ((first_row_ + row) * ceil_div(key_count_, kPerCounter)) + (keys_.first / kPerCounter);
  attention::draw_dropout(*bits_, counter, call_.dropout, dropout_.data(), skipped + keys_.count);
  return &dropout_[skipped];
}

template class Weights<float>;
template class Weights<double>;

}  // namespace wick::cpu::WICK_SIMD::attention
