#include "kernels/cpu/simd/gemm/few_rows.h"

#include "kernels/cpu/simd/gemm/dots.h"
#include "kernels/cpu/simd/registers.h"
#include "kernels/cpu/simd/sixteen_bits.h"
#include "src/core/read_ahead.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

// How far ahead each of a tile's four streams is fetched. Together they cover the latency of memory.
constexpr int64_t kBytesAhead = 1024;
// The rows of B that are read side by side while those below them are fetched, and the bytes of each.
constexpr int64_t kBandRows = 16;
constexpr int64_t kBandBytes = 4096;
// A B that is only one tile wide is a single stream, so its sums can stay in registers for longer.
constexpr int64_t kNarrowBandRows = 256;

/// Adds the terms in `steps` to a tile of the result. A tile of one vector has that many `lanes`.
template <class In, int Rows, int Vectors>
HWY_NOINLINE void add_rows_to_tile(const Part<In, Widened<In>>& part, int64_t row, int64_t column, Span steps,
                                   int64_t lanes) {
  using T = Widened<In>;
  const int64_t a_stride = part.a.row_stride;
  const int64_t b_stride = part.b.row_stride;
  const T* a = part.a.at(row, steps.first);
  const In* b = part.b.at(steps.first, column);
  Vec<T> sums[Rows][Vectors];
  for_each_sum(sums, [](Vec<T>& sum, int /*i*/, int64_t /*lane*/) { sum = 0; });
  for (int64_t k = 0; k < steps.count; ++k, ++a, b += b_stride) {
    Vec<T> factors[Rows];
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) factors[i] = a[i * a_stride];
#pragma GCC unroll 4
    for (int j = 0; j < Vectors; ++j) {
      const In* const from = b + (j * kLanes<T>);
      if (j * kLanes<T> * sizeof(In) % 64 == 0) prefetch_far(from, kBandRows * b_stride);
      const Vec<T> terms = Vectors > 1 || lanes == kLanes<T> ? load_widened(from) : load_first_widened(from, lanes);
#pragma GCC unroll 4
      for (int i = 0; i < Rows; ++i) sums[i][j] = mul_add(factors[i], terms, sums[i][j]);
    }
  }
  const Vec<T> alpha = part.alpha;
  const StridedMatrix<T> out = part.out.from(row, column);
  for_each_sum(sums, [&](Vec<T>& sum, int i, int64_t lane) {
    T* const to = out.data + (i * out.row_stride) + lane;
    if constexpr (Vectors > 1) {
      store(mul_add(sum, alpha, load(to)), to);
    } else {
      store_first(mul_add(sum, alpha, load_first(to, lanes)), to, lanes);
    }
  });
}

template <class In, int Rows = kDotRows>
void add_band(const Part<In, Widened<In>>& part, Span rows, Span columns, Span steps) {
  if constexpr (Rows > 1) {
    if (rows.count < Rows) return add_band<In, Rows - 1>(part, rows, columns, steps);
  }
  constexpr int64_t kVector = kLanes<Widened<In>>;
  int64_t column = columns.first;
  for (; column + (kDotColumns * kVector) <= columns.end(); column += kDotColumns * kVector)
    add_rows_to_tile<In, Rows, kDotColumns>(part, rows.first, column, steps, kVector);
  for (; column < columns.end(); column += kVector)
    add_rows_to_tile<In, Rows, 1>(part, rows.first, column, steps, std::min(kVector, columns.end() - column));
}

}  // namespace

template <class In>
void multiply_by_sums_of_rows(const Part<In, Widened<In>>& part) {
  using T = Widened<In>;
  for (int64_t i = 0; i < part.rows && part.addend.data != part.out.data; ++i) {
    if (part.addend.data) {
      for (int64_t j = 0; j < part.columns; ++j) *part.out.at(i, j) = *part.addend.at(i, j);
    } else {
      std::fill_n(part.out.at(i, 0), part.columns, T{0});
    }
  }
  if (part.b.row_stride == part.columns) note_stream(part.b.data, part.depth * part.columns * int64_t{sizeof(In)});
  const bool is_narrow = part.columns <= kDotColumns * kLanes<T>;
  for (const Span columns : Spans(part.columns, kBandBytes / sizeof(In))) {
    for (const Span steps : Spans(part.depth, is_narrow ? kNarrowBandRows : kBandRows)) {
      for (const Span rows : Spans(part.rows, even_size(part.rows, kDotRows))) add_band(part, rows, columns, steps);
    }
  }
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

// This is compiled as `for_each_dot` is, for any processor, so that its lambdas can be inlined there.
namespace wick::cpu::WICK_SIMD {

template <class In>
void multiply_by_dots(const Part<In, Widened<In>>& part) {
  using T = Widened<In>;
  if (part.b.column_stride == part.depth) note_stream(part.b.data, part.depth * part.columns * int64_t{sizeof(In)});
  constexpr int64_t kAhead = kBytesAhead / sizeof(In);
  // Short columns may have gaps between them, as the keys of one head among several have.
  const int64_t ahead =
      part.depth >= kAhead ? kAhead : ceil_div(kAhead, std::max<int64_t>(part.depth, 1)) * part.b.column_stride;
  for_each_dot<In>(
      part.rows, part.columns, part.depth, [a = part.a](int64_t i) { return a.at(i, 0); },
      [b = part.b](int64_t j) { return b.at(0, j); },
      [out = part.out, addend = part.addend, alpha = part.alpha](int64_t i, int64_t j, T sum) {
        *out.at(i, j) = (alpha * sum) + (addend.data ? *addend.at(i, j) : 0);
      },
      ahead);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WICK_INSTANTIATE(In)                                    \
  template void multiply_by_dots(const Part<In, Widened<In>>&); \
  template void multiply_by_sums_of_rows(const Part<In, Widened<In>>&);
// NOLINTEND(bugprone-macro-parentheses)
WICK_INSTANTIATE(float)
WICK_INSTANTIATE(double)
WICK_INSTANTIATE(Half)
WICK_INSTANTIATE(BFloat16)
#undef WICK_INSTANTIATE

}  // namespace wick::cpu::WICK_SIMD
