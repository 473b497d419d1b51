#include "kernels/cpu/simd/gemm/dots.h"

#include "kernels/cpu/simd/sixteen_bits.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

// Long enough to hide the sums across lanes, and short enough for float to lose about one digit at worst.
constexpr int64_t kStepsPerPartialSum = 256;

#if HWY_TARGET != HWY_SCALAR

/// Adds the 16-byte blocks of a vector, and stores the result.
template <class D>
HWY_INLINE void store_sum_of_blocks(D tag, hn::Vec<D> x, float* to) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    hn::StoreU(x, tag, to);
  } else {
    const hn::Half<D> half;
    store_sum_of_blocks(half, hn::Add(hn::LowerHalf(half, x), hn::UpperHalf(half, x)), to);
  }
}

HWY_INLINE Vec<float> sum_interleaved(Vec<float> a, Vec<float> b) {
  return hn::Add(hn::InterleaveLower(Tag<float>(), a.raw, b.raw), hn::InterleaveUpper(Tag<float>(), a.raw, b.raw));
}

/// Sums the lanes of four vectors together, in a third of the instructions that they would take one by one.
HWY_INLINE void store_sums_of_lanes(const Vec<float> (&x)[kDotColumns], float* to) {
  store_sum_of_blocks(Tag<float>(), sum_interleaved(sum_interleaved(x[0], x[2]), sum_interleaved(x[1], x[3])).raw, to);
}

#endif

template <class T>
HWY_INLINE void store_sums_of_lanes(const Vec<T> (&x)[kDotColumns], T* to) {
#pragma GCC unroll 4
  for (int j = 0; j < kDotColumns; ++j) to[j] = sum_of_lanes(x[j]);
}

template <class In, int Rows, bool Whole, class T>
HWY_INLINE void add_dot_step(const DotTile<In>& tile, int64_t k, int64_t lanes, Vec<T> (&sums)[Rows][kDotColumns]) {
  Vec<T> rows[Rows];
#pragma GCC unroll 4
  for (int i = 0; i < Rows; ++i) rows[i] = Whole ? load(tile.rows[i] + k) : load_first(tile.rows[i] + k, lanes);
#pragma GCC unroll 4
  for (int j = 0; j < kDotColumns; ++j) {
    if constexpr (kLanes<T> > 1) prefetch(tile.columns[j] + k, tile.ahead);
    const Vec<T> column = Whole ? load_widened(tile.columns[j] + k) : load_first_widened(tile.columns[j] + k, lanes);
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) sums[i][j] = mul_add(rows[i], column, sums[i][j]);
  }
}

template <class In, int Rows>
HWY_NOINLINE void compute_partial_dots(DotTile<In>& tile, int64_t first, int64_t last) {
  using T = Widened<In>;
  Vec<T> sums[Rows][kDotColumns];
#pragma GCC unroll 16
  for (int i = 0; i < Rows * kDotColumns; ++i) sums[i / kDotColumns][i % kDotColumns] = 0;
  // The partial vector comes first, so that the sums need not be spilled around a call.
  const int64_t spare = (last - first) % kLanes<T>;
  if (HWY_UNLIKELY(spare > 0)) add_dot_step<In, Rows, false>(tile, last - spare, spare, sums);
  for (int64_t k = first; k < last - spare; k += kLanes<T>) add_dot_step<In, Rows, true>(tile, k, kLanes<T>, sums);
#pragma GCC unroll 4
  for (int i = 0; i < Rows; ++i) store_sums_of_lanes(sums[i], tile.sums[i].data());
}

template <class In, int Rows = kDotRows>
HWY_INLINE void compute_partial_dots(DotTile<In>& tile, int64_t rows, int64_t first, int64_t last) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return compute_partial_dots<In, Rows - 1>(tile, rows, first, last);
  }
  compute_partial_dots<In, Rows>(tile, first, last);
}

}  // namespace

template <class In>
void compute_dots(DotTile<In>& tile, int64_t rows, int64_t depth) {
  using T = Widened<In>;
  constexpr int64_t kSpan = kStepsPerPartialSum * kLanes<T>;
  if (depth <= kSpan) return compute_partial_dots(tile, rows, 0, depth);
  // Partial sums meet in double, so that the error does not grow with the depth.
  std::array<std::array<double, kDotColumns>, kDotRows> totals{};
  for (int64_t k = 0; k < depth; k += kSpan) {
    compute_partial_dots(tile, rows, k, std::min(k + kSpan, depth));
    for (int64_t i = 0; i < rows; ++i) {
      for (int j = 0; j < kDotColumns; ++j) tile.sums[i][j] = static_cast<T>(totals[i][j] += tile.sums[i][j]);
    }
  }
}

template void compute_dots(DotTile<float>&, int64_t, int64_t);
template void compute_dots(DotTile<double>&, int64_t, int64_t);
template void compute_dots(DotTile<Half>&, int64_t, int64_t);
template void compute_dots(DotTile<BFloat16>&, int64_t, int64_t);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
