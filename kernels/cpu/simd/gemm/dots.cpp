#include "kernels/cpu/simd/gemm/dots.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

// Long enough to hide the sums across lanes, and short enough for float to lose about one digit at worst.
constexpr int64_t kStepsPerPartialSum = 256;

template <class T, int Rows, bool Whole>
HWY_INLINE void add_dot_step(const DotTile<T>& tile, int64_t k, int64_t lanes, Vec<T> (&sums)[Rows][kDotColumns]) {
  Vec<T> rows[Rows];
#pragma GCC unroll 4
  for (int i = 0; i < Rows; ++i) rows[i] = Whole ? load(tile.rows[i] + k) : load_first(tile.rows[i] + k, lanes);
#pragma GCC unroll 4
  for (int j = 0; j < kDotColumns; ++j) {
    const Vec<T> column = Whole ? load(tile.columns[j] + k) : load_first(tile.columns[j] + k, lanes);
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) sums[i][j] = mul_add(rows[i], column, sums[i][j]);
  }
}

template <class T, int Rows>
void add_partial_sums(DotTile<T>& tile, int64_t rows, int64_t first, int64_t last) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return add_partial_sums<T, Rows - 1>(tile, rows, first, last);
  }
  Vec<T> sums[Rows][kDotColumns];
#pragma GCC unroll 16
  for (int i = 0; i < Rows * kDotColumns; ++i) sums[i / kDotColumns][i % kDotColumns] = 0;
  int64_t k = first;
  for (; k + kLanes<T> <= last; k += kLanes<T>) add_dot_step<T, Rows, true>(tile, k, kLanes<T>, sums);
  if (k < last) add_dot_step<T, Rows, false>(tile, k, last - k, sums);
#pragma GCC unroll 16
  for (int i = 0; i < Rows * kDotColumns; ++i) {
    tile.sums[i / kDotColumns][i % kDotColumns] += sum_of_lanes(sums[i / kDotColumns][i % kDotColumns]);
  }
}

}  // namespace

template <class T>
void add_dots(DotTile<T>& tile, int64_t rows, int64_t depth) {
  constexpr int64_t kSpan = kStepsPerPartialSum * kLanes<T>;
  for (int64_t k = 0; k < depth; k += kSpan) add_partial_sums<T, kDotRows>(tile, rows, k, std::min(k + kSpan, depth));
}

template void add_dots(DotTile<float>&, int64_t, int64_t);
template void add_dots(DotTile<double>&, int64_t, int64_t);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
