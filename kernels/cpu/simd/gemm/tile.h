#pragma once

#include "kernels/cpu/simd/gemm/register_epilogue.h"
#include "kernels/cpu/simd/vec.h"

// The micro-kernel of every matrix product and convolution. It addresses its operands through tables of offsets, so it
// treats a matrix in place, a packed panel and the patches of an image alike.

namespace wick::cpu::WICK_SIMD {

// A tile's sums, one row of B and one element of A fill the registers: 24 + 4 + 1 of 32, or 12 + 2 + 1 of 16.
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = kRegisters / 8;

/// The columns of a tile, and so of a panel of B.
template <class T>
inline constexpr int64_t kPanelWidth = kTileVectors * kLanes<T>;

/// Whether there are tiles for pairs of bfloat16: see pairs.h.
inline constexpr bool kHasPairTiles = HWY_TARGET == HWY_AVX3;

/// Memory that will soon be needed: `count` pieces that lie `stride` apart. The tiles of a product fetch it into the
/// second-level cache as they go, at most a line a step. It need not exist.
template <class T>
struct Upcoming {
  int64_t size() const { return length * count; }

  const T* data = nullptr;
  int64_t length = 0;
  int64_t count = 1;
  int64_t stride = 0;
  /// How far beyond `data` the first piece starts.
  int64_t offset = 0;
};

/// out = alpha * (row_bias + A B) + column_bias, with A [rows, depth] and B [depth, columns].
template <class T>
struct BlockProduct {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t depth = 0;

  /// A(i, k) is `a[a_rows[i] + a_steps[k]]`.
  const T* a = nullptr;
  const int64_t* a_rows = nullptr;
  const int64_t* a_steps = nullptr;

  /// Row k of panel p of B starts at `b[p * panel_stride + b_steps[k]]`. Rows are read in whole vectors.
  /// Without `b_steps` the panels are packed: their rows follow one another.
  const T* b = nullptr;
  const int64_t* b_steps = nullptr;
  int64_t panel_stride = kPanelWidth<T>;

  /// Row i of the result starts at `out[out_rows[i]]`.
  T* out = nullptr;
  const int64_t* out_rows = nullptr;

  T alpha = 1;
  /// One value for each row, or null.
  const T* row_bias = nullptr;
  /// One value for each column, or null.
  const T* column_bias = nullptr;
  /// Adds alpha * A B to what `out` holds, and ignores the biases.
  bool accumulates = false;
  RegisterEpilogue<T> epilogue{};

  Upcoming<T> upcoming{};
  /// Each element of A and B is a pair of bfloat16. There are then no tables of steps.
  bool has_pairs = false;
};

template <class T>
void multiply_block(const BlockProduct<T>& block);

/// Fills a table with the multiples of `stride`.
inline void list_offsets(int64_t* offsets, int64_t count, int64_t stride) {
  for (int64_t i = 0; i < count; ++i) offsets[i] = i * stride;
}

}  // namespace wick::cpu::WICK_SIMD
