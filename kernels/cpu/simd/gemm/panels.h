#pragma once

#include <utility>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/convert.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/gemm/part.h"

// The working matrices of a fused kernel, and one thread's products with a B that it packs once and uses often.

namespace wick::cpu::WICK_SIMD {

inline Block transposed(Block block) { return {block.data, block.dtype, block.row_stride, block.column_stride}; }

/// A matrix in working memory, whose rows end in whole cache lines.
template <class T>
class Buffer {
 public:
  Buffer(int64_t rows, int64_t columns) : stride_(odd_lines(columns)), memory_(checked_mul(rows, stride_)) {}

  T* row(int64_t index) const { return &memory_[index * stride_]; }
  StridedMatrix<T> matrix() const { return {memory_.data(), stride_}; }
  StridedMatrix<const T> read() const { return {memory_.data(), stride_}; }
  Block block() const { return {reinterpret_cast<char*>(memory_.data()), kScalarTypeOf<T>, 1, stride_}; }
  void zero(int64_t rows) const { std::fill_n(memory_.data(), rows * stride_, T{0}); }

 private:
  int64_t stride_;
  Scratch<T> memory_;
};

/// The B of products, packed in panels.
template <class T>
class Panels {
 public:
  Panels(int64_t most_rows, int64_t columns)
      : columns_(columns), memory_(checked_mul(most_rows, round_up(columns, kPanelWidth<T>))) {}

  /// It does nothing if it holds that matrix already.
  void pack(const Block& from, int64_t rows) {
    if (std::exchange(source_, from.data) == from.data && rows == rows_) return;
    rows_ = rows;
    const auto pack_as = [&]<class In> {
      pack_panels<In>({reinterpret_cast<const In*>(from.data), from.row_stride, from.column_stride}, memory_.data(),
                      rows, columns_);
    };
    if constexpr (std::is_same_v<T, float>) {
      if (from.dtype == kHalf) return pack_as.template operator()<Half>();
      if (from.dtype == kBFloat16) return pack_as.template operator()<BFloat16>();
    }
    pack_as.template operator()<T>();
  }

  /// `column` starts a panel.
  const T* at(int64_t row, int64_t column) const { return &memory_[(column * rows_) + (row * kPanelWidth<T>)]; }
  int64_t panel_stride() const { return rows_ * kPanelWidth<T>; }

 private:
  int64_t columns_;
  Scratch<T> memory_;
  const char* source_ = nullptr;
  int64_t rows_ = 0;
};

/// out = alpha * A B + bias, or alpha * A B added to `out`, where B is the part of the panels in `steps` and `columns`.
template <class T>
struct PanelProduct {
  void operator()() const {
    // The elements of B that stay in the second-level cache while the rows pass by.
    constexpr int64_t kBlockElements = 128 * 1024 / sizeof(T);
    constexpr int64_t kRowsPerCall = 16 * kTileRows;
    const int64_t depth = std::max<int64_t>(even_size(steps.count, kBlockDepth), 1);
    std::array<int64_t, kRowsPerCall> a_rows;
    std::array<int64_t, kRowsPerCall> out_rows;
    std::array<int64_t, kBlockDepth> a_steps;
    list_offsets(a_rows.data(), std::min(rows, kRowsPerCall), a.row_stride);
    list_offsets(out_rows.data(), std::min(rows, kRowsPerCall), out.row_stride);
    if (a.column_stride != 1) list_offsets(a_steps.data(), depth, a.column_stride);
    // A product with no terms still writes its zeros.
    for (const Span terms : Spans(std::max<int64_t>(steps.count, 1), depth)) {
      for (const Span across : Spans(columns.count, round_up(kBlockElements / depth, kPanelWidth<T>))) {
        for (const Span down : Spans(rows, kRowsPerCall)) {
          multiply_block<T>({.rows = down.count,
                             .columns = across.count,
                             .depth = std::min(terms.count, steps.count),
                             .a = a.at(down.first, terms.first),
                             .a_rows = a_rows.data(),
                             .a_steps = a.column_stride == 1 ? nullptr : a_steps.data(),
                             .b = b.at(steps.first + terms.first, columns.first + across.first),
                             .panel_stride = b.panel_stride(),
                             .out = out.at(down.first, across.first),
                             .out_rows = out_rows.data(),
                             .alpha = alpha,
                             .column_bias = bias ? bias + across.first : nullptr,
                             .accumulates = accumulates || terms.first > 0});
        }
      }
    }
  }

  StridedMatrix<T> out;
  StridedMatrix<const T> a;
  const Panels<T>& b;
  int64_t rows;
  Span steps;
  Span columns;
  T alpha = 1;
  bool accumulates = false;
  /// One value for each of the columns, or null.
  const T* bias = nullptr;
};

}  // namespace wick::cpu::WICK_SIMD
