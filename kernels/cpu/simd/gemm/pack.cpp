#include "kernels/cpu/simd/gemm/pack.h"

#include <algorithm>

#include "kernels/cpu/simd/gemm/tile.h"
#include "kernels/cpu/simd/sixteen_bits.h"
#include "kernels/cpu/work.h"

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

// The elements in the 16 bytes within which shuffles are cheap.
template <class T>
constexpr int kStripRows = 16 / sizeof(T);

/// A vector whose blocks of 16 bytes come from `first` and from every `kStripRows`-th column after it.
template <class T, class D, bool Whole>
HWY_INLINE hn::Vec<D> gather_blocks(const T* from, int64_t stride, int64_t first, int64_t last) {
  if constexpr (hn::MaxLanes(D()) == kStripRows<T>) {
    return hn::LoadU(D(), from + ((Whole ? first : std::min(first, last)) * stride));
  } else {
    using Part = hn::Half<D>;
    return hn::Combine(D(), gather_blocks<T, Part, Whole>(from, stride, first + hn::MaxLanes(Part()), last),
                       gather_blocks<T, Part, Whole>(from, stride, first, last));
  }
}

/// Copies `kStripRows` rows of at most a vector's worth of columns, from contiguous columns to contiguous rows. The
/// loads move the blocks, which leaves only shuffles within them.
template <class T, bool Whole>
HWY_INLINE void copy_strip(const T* from, int64_t from_stride, T* to, int64_t to_stride, int64_t columns) {
  constexpr int kRows = kStripRows<T>;
  Vec<T> rows[kRows];
#pragma GCC unroll 4
  for (int i = 0; i < kRows; ++i) rows[i] = gather_blocks<T, Tag<T>, Whole>(from, from_stride, i, columns - 1);
#pragma GCC unroll 2
  for (int round = 0; round < kRows / 2; ++round) {
    Vec<T> next[kRows];
#pragma GCC unroll 2
    for (int i = 0; i < kRows / 2; ++i) {
      next[2 * i] = hn::InterleaveLower(Tag<T>(), rows[i].raw, rows[i + (kRows / 2)].raw);
      next[(2 * i) + 1] = hn::InterleaveUpper(Tag<T>(), rows[i].raw, rows[i + (kRows / 2)].raw);
    }
#pragma GCC unroll 4
    for (int i = 0; i < kRows; ++i) rows[i] = next[i];
  }
#pragma GCC unroll 4
  for (int i = 0; i < kRows; ++i) store_first(rows[i], to + (i * to_stride), Whole ? kLanes<T> : columns);
}

/// Copies a vector's worth of rows and columns. Unlike strips it reads each line only once, which matters when columns
/// that are whole pages apart overflow a set of the first-level cache.
template <class T>
HWY_INLINE void copy_square(const T* from, int64_t from_stride, T* to, int64_t to_stride) {
  constexpr int kSide = kLanes<T>;
  Vec<T> rows[kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) rows[i] = load(from + (i * from_stride));
#pragma GCC unroll 4
  for (int round = 1; round < kSide; round *= 2) {
    Vec<T> next[kSide];
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      next[i] = hn::ConcatEven(Tag<T>(), rows[(2 * i) + 1].raw, rows[2 * i].raw);
      next[i + (kSide / 2)] = hn::ConcatOdd(Tag<T>(), rows[(2 * i) + 1].raw, rows[2 * i].raw);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) rows[i] = next[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) store(rows[i], to + (i * to_stride));
}

/// Needs at least one whole square. A last one that would be partial overlaps the one before it.
template <class T>
void copy_by_squares(StridedMatrix<const T> from, StridedMatrix<T> to, int64_t rows, int64_t columns) {
  const int64_t band = to.row_stride > from.column_stride ? kLanes<T> : rows;
  for (int64_t top = 0; top < rows; top += band) {
    for (int64_t j = 0; j < columns; j += kLanes<T>) {
      for (int64_t i = top; i < std::min(top + band, rows); i += kLanes<T>) {
        const int64_t row = std::min(i, rows - kLanes<T>);
        const int64_t column = std::min(j, columns - kLanes<T>);
        copy_square(from.at(row, column), from.column_stride, to.at(row, column), to.row_stride);
      }
    }
  }
}

/// Copies the strips of at most a vector's worth of columns. A last one that would be partial overlaps the one before
/// it.
template <class T, bool Whole>
HWY_NOINLINE void copy_strips(const T* from, int64_t from_stride, T* to, int64_t to_stride, int64_t rows,
                              int64_t columns) {
  const int64_t last = rows - kStripRows<T>;
  for (int64_t row = 0; row < last; row += kStripRows<T>)
    copy_strip<T, Whole>(from + row, from_stride, to + (row * to_stride), to_stride, columns);
  copy_strip<T, Whole>(from + last, from_stride, to + (last * to_stride), to_stride, columns);
}

/// A last band or vector that would be partial overlaps the one before it.
template <class T>
void copy_transposing(StridedMatrix<const T> from, StridedMatrix<T> to, int64_t rows, int64_t columns) {
  // The side with the longer stride is the likelier to come from memory, so it is walked as a few streams.
  for (const Span band : Spans(rows, to.row_stride > from.column_stride ? 4 * kStripRows<T> : rows)) {
    const int64_t top = std::min(band.first, band.end() - kStripRows<T>);
    if (columns < kLanes<T>) {
      copy_strips<T, false>(from.at(top, 0), from.column_stride, to.at(top, 0), to.row_stride, band.end() - top,
                            columns);
      continue;
    }
    for (int64_t j = 0; j < columns; j += kLanes<T>) {
      const int64_t column = std::min(j, columns - kLanes<T>);
      copy_strips<T, true>(from.at(top, column), from.column_stride, to.at(top, column), to.row_stride,
                           band.end() - top, kLanes<T>);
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
  // Only here does one instruction shuffle across two whole vectors.
  if (HWY_TARGET == HWY_AVX3 && from.row_stride == 1 && std::min(rows, columns) >= kLanes<T>) {
    copy_by_squares(from, to, rows, columns);
    return true;
  }
  // A strip costs the same however few of its columns are wanted.
  if (from.row_stride == 1 && rows >= kStripRows<T> && columns * 3 > kLanes<T>) {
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

/// `copy_by_vectors` for 16-bit floats. Contiguous columns are widened a block at a time, and transposed from there.
template <class In>
bool widen_by_vectors(StridedMatrix<const In> from, StridedMatrix<float> to, int64_t rows, int64_t columns) {
  if (from.column_stride == 1) {
    for (int64_t i = 0; i < rows; ++i) widen_row(from.at(i, 0), to.at(i, 0), columns);
    return true;
  }
  if (from.row_stride != 1) return false;
  constexpr int64_t kBlockRows = 240;
  alignas(64) std::array<float, kBlockRows * kLineFloats> block;
  for (const Span across : Spans(columns, kLineFloats)) {
    for (const Span down : Spans(rows, kBlockRows)) {
      for (int64_t j = 0; j < across.count; ++j)
        widen_row(from.at(down.first, across.first + j), &block[j * kBlockRows], down.count);
      copy_matrix<float>({block.data(), 1, kBlockRows}, to.from(down.first, across.first), down.count, across.count);
    }
  }
  return true;
}

/// Zeroes the last vector of each row, if `columns` leaves some of its lanes spare. Uninitialised values there would
/// never reach a result, but a subnormal slows some processors.
template <class T>
void clear_spare_lanes(StridedMatrix<T> panel, int64_t rows, int64_t columns) {
  const int64_t spare = columns % kLanes<T>;
  if (spare == 0) return;
  for (int64_t i = 0; i < rows; ++i) store<T>(0, panel.at(i, columns - spare));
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
  } else {
    if (to.column_stride == 1 && widen_by_vectors(from, to, rows, columns)) return;
  }
  for (int64_t i = 0; i < rows; ++i) {
    const In* const source = from.at(i, 0);
    Widened<In>* const target = to.at(i, 0);
    for (int64_t j = 0; j < columns; ++j) target[j * to.column_stride] = source[j * from.column_stride];
  }
}

template <class In>
void pack_panels(StridedMatrix<const In> from, Widened<In>* panels, int64_t rows, int64_t columns) {
  using T = Widened<In>;
  // Contiguous rows are read a few at a time from end to end, as a prefetcher expects.
  const int64_t band = from.column_stride == 1 && columns > kPanelWidth<T> ? 8 : rows;
  for (const Span down : Spans(rows, band)) {
    for (const Span across : Spans(columns, kPanelWidth<T>)) {
      const StridedMatrix<T> to{panels + (across.first * rows) + (down.first * kPanelWidth<T>), kPanelWidth<T>};
      clear_spare_lanes(to, down.count, across.count);
      copy_matrix<In>(from.from(down.first, across.first), to, down.count, across.count);
    }
  }
}

template void copy_matrix(StridedMatrix<const float>, StridedMatrix<float>, int64_t, int64_t);
template void copy_matrix(StridedMatrix<const double>, StridedMatrix<double>, int64_t, int64_t);
template void copy_matrix(StridedMatrix<const Half>, StridedMatrix<float>, int64_t, int64_t);
template void copy_matrix(StridedMatrix<const BFloat16>, StridedMatrix<float>, int64_t, int64_t);
template void pack_panels(StridedMatrix<const float>, float*, int64_t, int64_t);
template void pack_panels(StridedMatrix<const double>, double*, int64_t, int64_t);
template void pack_panels(StridedMatrix<const Half>, float*, int64_t, int64_t);
template void pack_panels(StridedMatrix<const BFloat16>, float*, int64_t, int64_t);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
