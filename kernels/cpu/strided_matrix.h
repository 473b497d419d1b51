#pragma once

#include <cstdint>

namespace wick::cpu {

/// A pointer to a matrix, and its strides. The sizes are passed separately.
template <class T>
struct StridedMatrix {
  T* data = nullptr;
  int64_t row_stride = 0;
  int64_t column_stride = 1;

  T* at(int64_t row, int64_t column) const { return data + (row * row_stride) + (column * column_stride); }
  /// The part whose first element is at that row and column.
  StridedMatrix from(int64_t row, int64_t column) const { return {at(row, column), row_stride, column_stride}; }
  StridedMatrix transposed() const { return {data, column_stride, row_stride}; }
};

}  // namespace wick::cpu
