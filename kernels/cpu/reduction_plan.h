#pragma once

#include <wick/core/function_ref.h>
#include <wick/core/tensor_spec.h>

namespace wick::cpu {

/// The order in which a reduction reads a strided input, and its division among threads.
///
/// The contiguous result is cut into tiles of evenly spaced outputs. If there are fewer tiles than the threads need,
/// each output's terms are also cut into parts, which are reduced separately and merged in order.
class ReductionPlan {
 public:
  /// A page of float32 from each row keeps the prefetcher busy, and a tile's totals stay in the first-level cache.
  static constexpr int64_t kMaxTileWidth = 1024;

  struct Tile {
    int64_t input_offset;
    int64_t output_offset;
    int64_t width;
  };

  /// Evenly spaced terms of a tile's first output. `first` is the position among all its terms of the one at `offset`.
  struct Run {
    int64_t offset;
    int64_t first;
    int64_t length;
  };

  /// The result must not be empty.
  ReductionPlan(const TensorSpec& input, IntArrayRef dims);

  /// Whether vectors should hold the terms of one output, and not one term each of neighbouring outputs.
  bool along_terms() const { return along_terms_; }
  /// The distances in the input between the terms of a run, and between the outputs of a tile.
  int64_t term_stride() const { return reduced_.input_strides[0]; }
  int64_t column_stride() const { return kept_.input_strides[0]; }
  /// The distance in the result between the outputs of a tile.
  int64_t output_stride() const { return kept_.output_strides[0]; }

  int64_t tile_count() const;
  int64_t part_count() const { return part_count_; }
  /// The grain size for `parallel_for`, counted in pairs of a tile and a part.
  int64_t grain() const;

  Tile tile(int64_t index) const;
  void for_each_run(const Tile& tile, int64_t part, FunctionRef<void(const Run&)> visit) const;

 private:
  /// Dimensions from the innermost in memory outward, merged where they can be. There is at least one.
  struct Axes {
    void add(int64_t size, int64_t input_stride, int64_t output_stride);

    Dims sizes{1};
    Dims input_strides{0};
    Dims output_strides{0};
    int64_t count = 1;
  };

  void divide_among_threads();

  Axes kept_;
  Axes reduced_;
  bool along_terms_ = false;
  int64_t tile_width_ = 1;
  int64_t part_count_ = 1;
};

}  // namespace wick::cpu
