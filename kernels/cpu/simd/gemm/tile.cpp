#include "kernels/cpu/simd/gemm/tile.h"

#include <algorithm>
#include <utility>

#include "src/core/arithmetic.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class T>
constexpr std::array<T, std::max<size_t>(kPanelWidth<T>, kTileRows)> kZeroRow{};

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

/// Hides where a pointer came from. Otherwise the compiler factors a common base out of several, and pays for it with
/// an instruction in each step.
template <class T>
HWY_INLINE const T* opaque(const T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

template <class T, int Rows, int Vectors>
HWY_INLINE void add_step(const T* (&a)[Rows], int64_t a_step, const T* b_row, Vec<T> (&sums)[Rows][Vectors]) {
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

/// Walks over memory that is to be prefetched, in even steps.
struct Lookahead {
  HWY_INLINE void fetch() {
    __builtin_prefetch(next, 0, 2);
    next += stride;
  }

  const char* next;
  int64_t stride;
};

/// Which operands take their steps from tables. Each look-up costs a few percent where a core runs two threads.
enum class Tables { None, A, Both };

template <class T, Tables Listed, int Rows, int Vectors>
void multiply_tile(const BlockProduct<T>& block, int64_t row, int64_t column, Lookahead ahead) {
  const T* a[Rows];
  Vec<T> sums[Rows][Vectors];
  const T* const bias = block.row_bias && !block.accumulates ? block.row_bias + row : kZeroRow<T>.data();
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
    a[i] = opaque(block.a + block.a_rows[row + i]);
#pragma GCC unroll 8
    for (int j = 0; j < Vectors; ++j) {
      sums[i][j] = bias[i];
      __builtin_prefetch(block.out + block.out_rows[row + i] + column + (j * kLanes<T>));
    }
  }
  const T* b = block.b + (column / kPanelWidth<T> * block.panel_stride);
  if constexpr (Listed == Tables::None) {
#pragma GCC unroll 4
    for (int64_t k = 0; k < block.depth; ++k, b += kPanelWidth<T>) {
      ahead.fetch();
      add_step(a, k, b, sums);
    }
  } else if constexpr (Listed == Tables::A) {
    const int64_t* const end = block.a_steps + block.depth;
#pragma GCC unroll 4
    for (const int64_t* step = block.a_steps; step != end; ++step, b += kPanelWidth<T>) {
      ahead.fetch();
      add_step(a, *step, b, sums);
    }
  } else {
#pragma GCC unroll 2
    for (int64_t k = 0; k < block.depth; ++k) add_step(a, block.a_steps[k], opaque(b + block.b_steps[k]), sums);
  }
  store_tile(block, row, column, sums);
}

/// A kernel for each size of tile, by rows and then by vectors.
template <class T, Tables Listed, int... Sizes>
constexpr auto list_tiles(std::integer_sequence<int, Sizes...> /*sizes*/) {
  return std::array{&multiply_tile<T, Listed, (Sizes / kTileVectors) + 1, (Sizes % kTileVectors) + 1>...};
}

template <class T, Tables Listed>
constexpr auto kTiles = list_tiles<T, Listed>(std::make_integer_sequence<int, kTileRows * kTileVectors>());

}  // namespace

template <class T>
void multiply_block(const BlockProduct<T>& block) {
  const auto& tiles = block.b_steps   ? kTiles<T, Tables::Both>
                      : block.a_steps ? kTiles<T, Tables::A>
                                      : kTiles<T, Tables::None>;
  Lookahead ahead{reinterpret_cast<const char*>(block.upcoming.empty() ? block.b : block.upcoming.data()), 0};
  if (!block.upcoming.empty()) {
    const int64_t steps = ceil_div(block.rows, kTileRows) * ceil_div(block.columns, kPanelWidth<T>) * block.depth;
    ahead.stride = std::min<int64_t>(std::ssize(std::as_bytes(block.upcoming)) / steps, 64);
  }
  for (int64_t row = 0, rows = 0; row < block.rows; row += rows) {
    // The last two tiles share their rows evenly, since a tile of one or two has too few sums to hide their latency.
    const int64_t left = block.rows - row;
    rows = left <= kTileRows ? left : std::min<int64_t>((left + 1) / 2, kTileRows);
    for (int64_t column = 0; column < block.columns; column += kPanelWidth<T>) {
      const int64_t vectors = ceil_div(std::min(block.columns - column, kPanelWidth<T>), kLanes<T>);
      tiles[((rows - 1) * kTileVectors) + vectors - 1](block, row, column, ahead);
      ahead.next += ahead.stride * block.depth;
    }
  }
}

template void multiply_block(const BlockProduct<float>&);
template void multiply_block(const BlockProduct<double>&);

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
