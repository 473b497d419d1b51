#include "kernels/cpu/tiles.h"

#include "src/core/arithmetic.h"

#include <algorithm>

namespace wick::cpu {
namespace {

constexpr int64_t kSquareColumns = 128;

/// The outer loop along which an input lies closer in memory than along the innermost, or 0 if there is none.
size_t crossing_dim(const Iteration& iteration) {
  for (size_t i = 1; i < iteration.operand_count; ++i) {
    const Dims& strides = iteration.operands[i].strides;
    size_t closest = 0;
    for (size_t dim = 1; dim < strides.size(); ++dim) {
      if (strides[dim] != 0 && std::abs(strides[dim]) < std::abs(strides[closest])) closest = dim;
    }
    if (closest != 0) return closest;
  }
  return 0;
}

}  // namespace

Tiling::Tiling(const Iteration& iteration, int64_t strip_elements) : iteration_(iteration), counts_(iteration.sizes) {
  const Dims& sizes = iteration.sizes;
  const size_t crossing = crossing_dim(iteration);
  square_ = crossing != 0;
  if (square_) row_dim_ = crossing;
  columns_ = std::min(sizes[0], square_ ? std::max(kSquareColumns, kTileElements / sizes[row_dim_]) : strip_elements);
  rows_ = std::min(sizes[row_dim_], (square_ ? kTileElements : strip_elements) / columns_);
  counts_[0] = ceil_div(sizes[0], columns_);
  counts_[row_dim_] = ceil_div(sizes[row_dim_], rows_);
  for (const int64_t count : counts_) count_ *= count;
}

void Tiling::for_each(int64_t first, int64_t last, FunctionRef<void(const Tile&)> visit) const {
  const Dims& sizes = iteration_.sizes;
  Dims steps(sizes.size(), 1);
  steps[0] = columns_;
  steps[row_dim_] = rows_;
  // The index of the tile's first element.
  Dims corner(sizes.size(), 0);
  int64_t rest = first;
  for (size_t dim = 0; rest != 0; rest /= counts_[dim++]) corner[dim] = rest % counts_[dim] * steps[dim];

  for (int64_t number = first; number < last; ++number) {
    Tile tile;
    tile.rows = std::min(rows_, sizes[row_dim_] - corner[row_dim_]);
    tile.columns = std::min(columns_, sizes[0] - corner[0]);
    for (size_t i = 0; i < iteration_.operand_count; ++i) {
      const auto& [data, dtype, strides] = iteration_.operands[i];
      int64_t offset = 0;
      for (size_t dim = 0; dim < sizes.size(); ++dim) offset += corner[dim] * strides[dim];
      tile.blocks[i] = {data + (offset * static_cast<int64_t>(elementSize(dtype))), dtype, strides[0],
                        strides[row_dim_]};
    }
    visit(tile);
    for (size_t dim = 0; dim < sizes.size(); ++dim) {
      corner[dim] += steps[dim];
      if (corner[dim] < sizes[dim]) break;
      corner[dim] = 0;
    }
  }
}

}  // namespace wick::cpu
