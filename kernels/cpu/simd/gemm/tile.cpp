#include "kernels/cpu/simd/gemm/tile.h"

#include <algorithm>
#include <utility>

#include "src/core/arithmetic.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
constexpr std::array<T, kPanelWidth<T>> kZeroRow{};

// Every loop over a tile is unrolled, or its sums would not stay in registers.
template <class T, int Rows, int Vectors>
HWY_INLINE void store_tile(const BlockProduct<T>& block, int64_t row, int64_t column, Vec<T> (&sums)[Rows][Vectors]) {
  constexpr int64_t kLast = (Vectors - 1) * kLanes<T>;
  const int64_t last_lanes = std::min(block.columns - column - kLast, kLanes<T>);
  const T* const bias = block.column_bias ? block.column_bias + column : kZeroRow<T>.data();
  T* const first_out = block.out + column;
  const int64_t* const out_rows = block.out_rows + row;
  const bool accumulates = block.accumulates;
  const Vec<T> alpha = block.alpha;
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
    T* const out = first_out + out_rows[i];
    const T* const addend = accumulates ? out : bias;
#pragma GCC unroll 8
    for (int j = 0; j + 1 < Vectors; ++j) {
      store(mul_add(sums[i][j], alpha, load(addend + (j * kLanes<T>))), out + (j * kLanes<T>));
    }
    store_first(mul_add(sums[i][Vectors - 1], alpha, load_first(addend + kLast, last_lanes)), out + kLast, last_lanes);
  }
}

template <class T, int Rows, int Vectors>
void multiply_tile(const BlockProduct<T>& block, int64_t row, int64_t column) {
  const T* a[Rows];
  Vec<T> sums[Rows][Vectors];
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
    a[i] = block.a + block.a_rows[row + i];
    const Vec<T> bias = block.row_bias && !block.accumulates ? block.row_bias[row + i] : T{0};
#pragma GCC unroll 8
    for (int j = 0; j < Vectors; ++j) {
      sums[i][j] = bias;
      __builtin_prefetch(block.out + block.out_rows[row + i] + column + (j * kLanes<T>));
    }
  }
  const T* const panel = block.b + (column / kPanelWidth<T> * block.panel_stride);
  for (int64_t k = 0; k < block.depth; ++k) {
    const int64_t a_step = block.a_steps[k];
    const T* const b_row = panel + block.b_steps[k];
    Vec<T> b[Vectors];
#pragma GCC unroll 8
    for (int j = 0; j < Vectors; ++j) b[j] = load(b_row + (j * kLanes<T>));
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      const Vec<T> factor = a[i][a_step];
#pragma GCC unroll 8
      for (int j = 0; j < Vectors; ++j) sums[i][j] = mul_add(factor, b[j], sums[i][j]);
    }
  }
  store_tile(block, row, column, sums);
}

/// A kernel for each size of tile, by rows and then by vectors.
template <class T, int... Sizes>
constexpr auto list_tiles(std::integer_sequence<int, Sizes...> /*sizes*/) {
  return std::array{&multiply_tile<T, (Sizes / kTileVectors) + 1, (Sizes % kTileVectors) + 1>...};
}

template <class T>
constexpr auto kTiles = list_tiles<T>(std::make_integer_sequence<int, kTileRows * kTileVectors>());

}  // namespace

template <class T>
void multiply_block(const BlockProduct<T>& block) {
  for (int64_t row = 0, rows = 0; row < block.rows; row += rows) {
    // The last two tiles share their rows evenly, since a tile of one or two has too few sums to hide their latency.
    const int64_t left = block.rows - row;
    rows = left <= kTileRows ? left : std::min<int64_t>((left + 1) / 2, kTileRows);
    for (int64_t column = 0; column < block.columns; column += kPanelWidth<T>) {
      const int64_t vectors = ceil_div(std::min(block.columns - column, kPanelWidth<T>), kLanes<T>);
      kTiles<T>[((rows - 1) * kTileVectors) + vectors - 1](block, row, column);
    }
  }
}

template void multiply_block(const BlockProduct<float>&);
template void multiply_block(const BlockProduct<double>&);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
