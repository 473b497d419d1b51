#include "kernels/cpu/simd/gemm/pack.h"

#include <algorithm>

#include "kernels/cpu/simd/gemm/tile.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
HWY_INLINE void copy_row(const T* from, T* to, int64_t count) {
  if (count < kLanes<T>) {
    // Without masks, two halves that overlap are far quicker than a partial vector.
    constexpr int64_t kHalfway = kLanes<T> / 2;
    if (HWY_TARGET == HWY_AVX3) {
      store_first(load_first(from, count), to, count);
    } else if (count >= kHalfway) {
      std::memcpy(to, from, kHalfway * sizeof(T));
      std::memcpy(to + count - kHalfway, from + count - kHalfway, kHalfway * sizeof(T));
    } else {
      for (int64_t i = 0; i < count; ++i) to[i] = from[i];
    }
    return;
  }
  const int64_t last = count - kLanes<T>;
  for (int64_t i = 0; i < last; i += kLanes<T>) store(load(from + i), to + i);
  store(load(from + last), to + last);
}

#if HWY_TARGET != HWY_SCALAR

/// Copies every second element, as a stride of 2 asks, without reading past the last of them.
template <class T>
HWY_INLINE void copy_alternate(const T* from, T* to, int64_t count) {
  int64_t i = 0;
  for (; i + kLanes<T> < count; i += kLanes<T>) {
    store<T>(hn::ConcatEven(Tag<T>(), load(from + (2 * i) + kLanes<T>).raw, load(from + (2 * i)).raw), to + i);
  }
  const int64_t span = (2 * (count - i)) - 1;
  const Vec<T> low = load_first(from + (2 * i), std::min(span, kLanes<T>));
  const Vec<T> high = span > kLanes<T> ? load_first(from + (2 * i) + kLanes<T>, span - kLanes<T>) : low;
  store_first<T>(hn::ConcatEven(Tag<T>(), high.raw, low.raw), to + i, count - i);
}

/// Each round rotates the bits of an element's position by one, so that row and column end up exchanged.
template <class T>
HWY_INLINE void transpose_square(Vec<T> (&rows)[kLanes<T>]) {
  constexpr int kHalfway = kLanes<T> / 2;
#pragma GCC unroll 4
  for (int round = 0; round < __builtin_ctz(kLanes<T>); ++round) {
    Vec<T> next[kLanes<T>];
#pragma GCC unroll 8
    for (int i = 0; i < kHalfway; ++i) {
      next[i] = hn::ConcatEven(Tag<T>(), rows[(2 * i) + 1].raw, rows[2 * i].raw);
      next[kHalfway + i] = hn::ConcatOdd(Tag<T>(), rows[(2 * i) + 1].raw, rows[2 * i].raw);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes<T>; ++i) rows[i] = next[i];
  }
}

/// Copies at most a vector's worth of rows and columns, from contiguous columns to contiguous rows.
template <class T>
HWY_INLINE void copy_square(const T* from, int64_t from_stride, T* to, int64_t to_stride, int64_t rows,
                            int64_t columns) {
  Vec<T> square[kLanes<T>];
#pragma GCC unroll 16
  for (int j = 0; j < kLanes<T>; ++j) square[j] = j < columns ? load_first(from + (j * from_stride), rows) : 0;
  transpose_square(square);
#pragma GCC unroll 16
  for (int i = 0; i < kLanes<T>; ++i) {
    if (i < rows) store_first(square[i], to + (i * to_stride), columns);
  }
}

template <class T>
void copy_transposing(StridedMatrix<const T> from, StridedMatrix<T> to, int64_t rows, int64_t columns) {
  for (int64_t j = 0; j < columns; j += kLanes<T>) {
    for (int64_t i = 0; i < rows; i += kLanes<T>) {
      if (i + kLanes<T> <= rows && j + kLanes<T> <= columns) {
        copy_square(from.at(i, j), from.column_stride, to.at(i, j), to.row_stride, kLanes<T>, kLanes<T>);
      } else {
        copy_square(from.at(i, j), from.column_stride, to.at(i, j), to.row_stride, std::min(rows - i, kLanes<T>),
                    std::min(columns - j, kLanes<T>));
      }
    }
  }
}

#endif

/// Copies to contiguous rows if vectors can do it, and says whether they could.
template <class T>
bool copy_by_vectors(StridedMatrix<const T> from, StridedMatrix<T> to, int64_t rows, int64_t columns) {
  if (from.column_stride == 1) {
    for (int64_t i = 0; i < rows; ++i) copy_row(from.at(i, 0), to.at(i, 0), columns);
    return true;
  }
#if HWY_TARGET != HWY_SCALAR
  // A square costs the same however little of it is wanted.
  if (from.row_stride == 1 && std::min(rows, columns) * 4 > kLanes<T>) {
    copy_transposing(from, to, rows, columns);
    return true;
  }
  if (from.column_stride == 2) {
    for (int64_t i = 0; i < rows; ++i) copy_alternate(from.at(i, 0), to.at(i, 0), columns);
    return true;
  }
#endif
  return false;
}

}  // namespace

template <class In>
void copy_matrix(StridedMatrix<const In> from, StridedMatrix<Widened<In>> to, int64_t rows, int64_t columns) {
  if (rows <= 0 || columns <= 0) return;
  if (rows > 1 && (columns == 1 || to.row_stride < to.column_stride)) {
    from = from.transposed();
    to = to.transposed();
    std::swap(rows, columns);
  }
  if constexpr (std::is_floating_point_v<In>) {
    if (to.column_stride == 1 && copy_by_vectors(from, to, rows, columns)) return;
  }
  for (int64_t i = 0; i < rows; ++i) {
    const In* const source = from.at(i, 0);
    Widened<In>* const target = to.at(i, 0);
    for (int64_t j = 0; j < columns; ++j) target[j * to.column_stride] = source[j * from.column_stride];
  }
}

template <class In>
void pack_panel(StridedMatrix<const In> from, Widened<In>* panel, int64_t rows, int64_t columns) {
  using T = Widened<In>;
  // Stale memory in the spare lanes would never reach a result, but a subnormal there slows some processors.
  if (const int64_t spare = columns % kLanes<T>; spare != 0) {
    for (int64_t i = 0; i < rows; ++i) store<T>(0, panel + (i * kPanelWidth<T>)+columns - spare);
  }
  copy_matrix<In>(from, {panel, kPanelWidth<T>}, rows, columns);
}

template void copy_matrix(StridedMatrix<const float>, StridedMatrix<float>, int64_t, int64_t);
template void copy_matrix(StridedMatrix<const double>, StridedMatrix<double>, int64_t, int64_t);
template void copy_matrix(StridedMatrix<const Half>, StridedMatrix<float>, int64_t, int64_t);
template void copy_matrix(StridedMatrix<const BFloat16>, StridedMatrix<float>, int64_t, int64_t);
template void pack_panel(StridedMatrix<const float>, float*, int64_t, int64_t);
template void pack_panel(StridedMatrix<const double>, double*, int64_t, int64_t);
template void pack_panel(StridedMatrix<const Half>, float*, int64_t, int64_t);
template void pack_panel(StridedMatrix<const BFloat16>, float*, int64_t, int64_t);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
