#pragma once

#include <algorithm>

#include "kernels/cpu/simd/vec.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

// Products whose vectors run along the inner dimension. They need no packing and waste no lanes on a narrow result.

namespace wick::cpu::WICK_SIMD {

// The sums, a vector of each row and one of a column fit the registers: 16 + 4 + 1 of 32, or 12 + 3 + 1 of 16.
inline constexpr int kDotRows = kRegisters == 32 ? 4 : 3;
inline constexpr int kDotColumns = 4;

/// The dot product of each of a few contiguous rows with each of `kDotColumns` contiguous columns. Columns of 16-bit
/// floats are widened in registers.
template <class In>
struct DotTile {
  std::array<const Widened<In>*, kDotRows> rows;
  std::array<const In*, kDotColumns> columns;
  /// How far beyond each element of a column to prefetch.
  int64_t ahead = 0;
  std::array<std::array<Widened<In>, kDotColumns>, kDotRows> sums;
};

template <class In>
void compute_dots(DotTile<In>& tile, int64_t rows, int64_t depth);

/// Calls `use(i, j, sum)` with the dot product of the `depth` elements at `row_at(i)` and those at `column_at(j)`.
/// Each column is read once, so the rows should be the fewer.
template <class In, class RowAt, class ColumnAt, class Use>
void for_each_dot(int64_t rows, int64_t columns, int64_t depth, const RowAt& row_at, const ColumnAt& column_at,
                  const Use& use, int64_t ahead = 0) {
  // The columns of a tile are far apart, so that each goes on where the last tile's ended, as one long stream.
  const int64_t apart = ceil_div(columns, kDotColumns);
  DotTile<In> tile;
  tile.ahead = ahead;
  for (int64_t first = 0; first < apart; ++first) {
    for (int j = 0; j < kDotColumns; ++j) tile.columns[j] = column_at(std::min(first + (j * apart), columns - 1));
    for (int64_t row = 0; row < rows; row += kDotRows) {
      const int64_t height = std::min<int64_t>(rows - row, kDotRows);
      for (int64_t i = 0; i < height; ++i) tile.rows[i] = row_at(row + i);
      compute_dots(tile, height, depth);
      for (int64_t i = 0; i < height; ++i) {
        for (int j = 0; j < kDotColumns; ++j) {
          if (first + (j * apart) < columns) use(row + i, first + (j * apart), tile.sums[i][j]);
        }
      }
    }
  }
}

}  // namespace wick::cpu::WICK_SIMD
