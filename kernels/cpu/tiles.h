#pragma once

#include <wick/core/function_ref.h>

#include "kernels/common/iteration.h"

namespace wick::cpu {

/// The most elements in a tile. The buffers of a float32 operator's operands fit the first-level cache together.
inline constexpr int64_t kTileElements = 2048;

/// Strips that need no buffers are longer, so that finding each costs less.
inline constexpr int64_t kUnbufferedTileElements = 4 * kTileElements;

/// The grain size for cheap elementwise work: with fewer elements, waking another thread costs more than it saves.
inline constexpr int64_t kElementGrain = 32768;

/// One operand's share of a tile. Strides count elements.
struct Block {
  char* data;
  ScalarType dtype;
  int64_t column_stride;
  int64_t row_stride;

  char* row(int64_t index) const { return data + (index * row_stride * static_cast<int64_t>(elementSize(dtype))); }
};

/// A rectangle of an iteration's two innermost loops.
struct Tile {
  int64_t rows;
  int64_t columns;
  std::array<Block, Iteration::kMaxOperands> blocks;
};

/// Cuts an iteration into tiles. They are usually long strips, but squares if an input is transposed relative to the
/// output, so that both use whole cache lines.
class Tiling {
 public:
  explicit Tiling(const Iteration& iteration, int64_t strip_elements = kTileElements);

  int64_t count() const { return count_; }
  /// The grain size for `parallel_for`, in tiles.
  int64_t grain() const { return kElementGrain / (rows_ * columns_); }
  bool is_square() const { return square_; }

  /// Visits the tiles numbered [first, last).
  void for_each(int64_t first, int64_t last, FunctionRef<void(const Tile&)> visit) const;

 private:
  const Iteration& iteration_;
  /// The loop that runs over a tile's rows.
  size_t row_dim_ = 1;
  bool square_ = false;
  int64_t rows_;
  int64_t columns_;
  /// The tiles along each loop.
  Dims counts_;
  int64_t count_ = 1;
};

}  // namespace wick::cpu
