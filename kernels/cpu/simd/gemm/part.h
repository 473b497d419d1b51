#pragma once

#include "kernels/cpu/simd/gemm/tile.h"
#include "kernels/cpu/strided_matrix.h"
#include "kernels/cpu/work.h"
#include "src/core/visit_dtype.h"

// One thread's work in a matrix product.

namespace wick::cpu::WICK_SIMD {

// A tile's rows of A, at this depth, stay in the first-level cache while the panels of B pass by.
inline constexpr int64_t kBlockDepth = 384;
// Up to this many rows or columns, each element of the larger operand is used too seldom for packing to be worthwhile.
inline constexpr int64_t kSkinny = 2 * kTileRows;
// An operand that spans no more than the first-level cache is as quick to read in place as packed.
inline constexpr int64_t kSmallBytes = 32 * 1024;

/// One product of the batch, or a part of one. The elements of B are `In`.
template <class In, class A = In>
struct Part {
  using T = Widened<In>;

  int64_t rows;
  int64_t columns;
  int64_t depth;
  StridedMatrix<const A> a;
  StridedMatrix<const In> b;
  StridedMatrix<T> out;
  StridedMatrix<const T> addend;
  T alpha;
  /// Each element of A and B is a pair of bfloat16: see pairs.h.
  bool has_pairs = false;

  Part region(Span row_span, Span column_span) const {
    const int64_t row = row_span.first;
    const int64_t column = column_span.first;
    return {row_span.count,
            column_span.count,
            depth,
            a.from(row, 0),
            b.from(0, column),
            out.from(row, column),
            addend.data ? addend.from(row, column) : addend,
            alpha,
            has_pairs};
  }

  /// The terms of the sums in that span, without the addend.
  Part terms(Span steps, T* sums) const {
    return {rows, columns, steps.count, a.from(0, steps.first), b.from(steps.first, 0), {sums, columns}, {}, alpha};
  }

  Part transposed() const {
    return {columns, rows,     depth, b.transposed(), a.transposed(), out.transposed(), addend.transposed(),
            alpha,   has_pairs};
  }

  /// Whether each thread's share of the inner dimension would still be much longer than the result's sides.
  bool has_long_sums(int64_t threads) const {
    return depth / threads >= std::max({kBlockDepth, 16 * rows, 16 * columns});
  }
  bool is_small(int64_t depth_stride) const { return depth_stride * int64_t{sizeof(In)} <= kSmallBytes / depth; }
};

enum class Algorithm { Dots, SumsOfRows, Swapped, InPlace, Packed };

template <class In>
void multiply(const Part<In>& part, Algorithm algorithm);

}  // namespace wick::cpu::WICK_SIMD
