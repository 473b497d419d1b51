#pragma once

#include <algorithm>

#include "kernels/cpu/simd/vec.h"

// Products whose vectors run along the inner dimension. They need no packing and waste no lanes on a narrow result.

namespace wick::cpu::WICK_SIMD {

// The sums, a vector of each row and one of a column fit the registers: 16 + 4 + 1 of 32, or 12 + 3 + 1 of 16.
inline constexpr int kDotRows = kRegisters == 32 ? 4 : 3;
inline constexpr int kDotColumns = 4;

/// The dot product of each of a few contiguous rows with each of `kDotColumns` contiguous columns.
template <class T>
struct DotTile {
  std::array<const T*, kDotRows> rows;
  std::array<const T*, kDotColumns> columns;
  /// Partial sums are short and meet in double, so that the error does not grow with the depth.
  std::array<std::array<double, kDotColumns>, kDotRows> sums{};
};

template <class T>
void add_dots(DotTile<T>& tile, int64_t rows, int64_t depth);

/// Calls `use(i, j, sum)` with the dot product of the `depth` elements at `row_at(i)` and those at `column_at(j)`.
/// Each column is read once, so the rows should be the fewer.
template <class T, class RowAt, class ColumnAt, class Use>
void for_each_dot(int64_t rows, int64_t columns, int64_t depth, const RowAt& row_at, const ColumnAt& column_at,
                  const Use& use) {
  for (int64_t column = 0; column < columns; column += kDotColumns) {
    const int64_t width = std::min<int64_t>(columns - column, kDotColumns);
    for (int64_t row = 0; row < rows; row += kDotRows) {
      const int64_t height = std::min<int64_t>(rows - row, kDotRows);
      DotTile<T> tile;
      for (int64_t i = 0; i < height; ++i) tile.rows[i] = row_at(row + i);
      for (int64_t j = 0; j < kDotColumns; ++j) tile.columns[j] = column_at(column + std::min(j, width - 1));
      add_dots(tile, height, depth);
      for (int64_t i = 0; i < height; ++i) {
        for (int64_t j = 0; j < width; ++j) use(row + i, column + j, static_cast<T>(tile.sums[i][j]));
      }
    }
  }
}

}  // namespace wick::cpu::WICK_SIMD
