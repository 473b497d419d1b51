#include "kernels/cpu/reduction_plan.h"

#include <wick/core/parallel.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "src/common/reduction.h"

namespace wick::cpu {
namespace {

// A thread reads this many elements in about the time that it takes to wake one.
constexpr int64_t kElementsPerThread = 32768;
// With this many tiles for each thread, one tile more or less hardly unbalances them.
constexpr int64_t kTilesPerThread = 4;
// Gathering fewer terms than this costs less than combining the lanes of a vector.
constexpr int64_t kShortestVectorRun = 6;

/// Orders dimensions from the innermost in memory to the outermost. A broadcast dimension counts as outermost, since it
/// gains nothing from being an inner loop.
int64_t remoteness(int64_t stride) { return stride == 0 ? std::numeric_limits<int64_t>::max() : stride; }

Dims innermost_first(const Dims& strides) {
  Dims order(strides.size(), 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t dim) { return std::pair(remoteness(strides[dim]), -dim); });
  return order;
}

/// The offset of position `index` of the dimensions beyond the innermost.
int64_t outer_offset(const Dims& sizes, const Dims& strides, int64_t index) {
  int64_t offset = 0;
  for (size_t axis = 1; index > 0; ++axis) {
    offset += index % sizes[axis] * strides[axis];
    index /= sizes[axis];
  }
  return offset;
}

}  // namespace

void ReductionPlan::Axes::add(int64_t size, int64_t input_stride, int64_t output_stride) {
  if (size == 1 || count == 0) return;
  if (count == 1) {
    sizes[0] = size;
    input_strides[0] = input_stride;
    output_strides[0] = output_stride;
  } else if (input_stride == sizes.back() * input_strides.back() &&
             output_stride == sizes.back() * output_strides.back()) {
    sizes.back() *= size;
  } else {
    sizes.push_back(size);
    input_strides.push_back(input_stride);
    output_strides.push_back(output_stride);
  }
  count = checked_mul(count, size);
}

ReductionPlan::ReductionPlan(const TensorSpec& input, IntArrayRef dims) {
  const Dims reduced = reduced_flags(input.sizes.size(), dims);
  Dims output_strides(input.sizes.size(), 0);
  for (int64_t dim = input.dim() - 1, stride = 1; dim >= 0; --dim) {
    if (reduced[dim] != 0) continue;
    output_strides[dim] = stride;
    stride *= input.sizes[dim];
  }
  for (const int64_t dim : innermost_first(input.strides)) {
    (reduced[dim] != 0 ? reduced_ : kept_).add(input.sizes[dim], input.strides[dim], output_strides[dim]);
  }
  const bool terms_inside = remoteness(term_stride()) < remoteness(column_stride());
  along_terms_ =
      kept_.count == 1 || (terms_inside && reduced_.sizes[0] >= std::min(kShortestVectorRun, kept_.sizes[0]));
  tile_width_ = std::min(kept_.sizes[0], kMaxTileWidth);
  divide_among_threads();
}

void ReductionPlan::divide_among_threads() {
  const int64_t threads = std::min<int64_t>(kept_.count * reduced_.count / kElementsPerThread, get_num_threads());
  const int64_t wanted_tiles = kTilesPerThread * threads;
  if (threads <= 1 || tile_count() >= wanted_tiles) return;
  // Cutting the outermost dimension gives each thread one stretch of memory, probably the one that it wrote.
  const bool outputs_outside = kept_.input_strides.back() > reduced_.input_strides.back();
  if (along_terms_ && outputs_outside && kept_.count >= wanted_tiles) {
    tile_width_ = std::min(tile_width_, ceil_div(kept_.sizes[0], wanted_tiles));
  } else {
    part_count_ = std::min({threads, ceil_div(wanted_tiles, tile_count()), reduced_.count});
  }
}

int64_t ReductionPlan::tile_count() const {
  return ceil_div(kept_.sizes[0], tile_width_) * (kept_.count / kept_.sizes[0]);
}

int64_t ReductionPlan::grain() const {
  return ceil_div(kElementsPerThread, std::max<int64_t>(tile_width_ * reduced_.count / part_count_, 1));
}

ReductionPlan::Tile ReductionPlan::tile(int64_t index) const {
  const int64_t tiles_per_line = ceil_div(kept_.sizes[0], tile_width_);
  const int64_t line = index / tiles_per_line;
  const int64_t column = index % tiles_per_line * tile_width_;
  return {outer_offset(kept_.sizes, kept_.input_strides, line) + (column * column_stride()),
          outer_offset(kept_.sizes, kept_.output_strides, line) + (column * output_stride()),
          std::min(tile_width_, kept_.sizes[0] - column)};
}

void ReductionPlan::for_each_run(const Tile& tile, int64_t part, FunctionRef<void(const Run&)> visit) const {
  const int64_t share = ceil_div(reduced_.count, part_count_);
  const int64_t end = std::min(reduced_.count, (part + 1) * share);
  for (int64_t term = part * share; term < end;) {
    const int64_t inner = term % reduced_.sizes[0];
    const int64_t length = std::min(reduced_.sizes[0] - inner, end - term);
    const int64_t outer = outer_offset(reduced_.sizes, reduced_.input_strides, term / reduced_.sizes[0]);
    visit({tile.input_offset + outer + (inner * term_stride()), term, length});
    term += length;
  }
}

}  // namespace wick::cpu
