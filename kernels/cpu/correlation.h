#pragma once

#include <wick/core/array_ref.h>

#include <vector>

#include "kernels/cpu/work.h"

// Note [Correlations]: a convolution's output and its input gradient are one computation. Along each axis, for each
// position u of a grid and each tap of the weight,
//
//   target[u * target_step + tap.phase] += weight[tap] * source[u * source_step + tap.offset]
//
// where the source is zero outside its bounds. The output steps through its source by the stride. The input gradient
// steps through its target instead, and each tap reaches one phase of it, so a stride costs no products with zeros.
//
// The input's padding is read like any other pixel, so an infinite weight times the padding gives NaN. In the backward
// pass, positions outside the output's gradient contribute no terms at all, so they may be treated as zeros only if the
// weights are finite.

namespace wick::cpu {

struct Tap {
  int64_t offset;
  int64_t phase;
};

struct CorrelationAxis {
  int64_t source_size;
  int64_t target_size;
  int64_t source_step;
  int64_t target_step;
  std::vector<Tap> taps;

  int64_t grid_size() const { return ceil_div(target_size, target_step); }
  /// From the least offset of a tap to the greatest.
  Span window() const;
  /// The part of the target that a span of the grid covers.
  Span target_span(Span grid) const;
  /// Of `count` positions of the source, a step apart from `first` on, those that are inside it.
  Span inside_source(int64_t first, int64_t count) const;
};

/// The target's pixels that have one phase along each axis, in a part of the grid.
struct Phase {
  int64_t row;
  int64_t column;
  Span rows;
  Span columns;
  /// The taps that reach those pixels, numbered row by row.
  std::vector<int64_t> taps;
};

/// Which positions of a grid get separate phases, which leave out the taps that would read outside the source.
enum class Trim {
  None,
  /// The first and last of a short axis. For a 3 x 3 window on 7 x 7 pixels that saves 18% of the products.
  Edges,
  /// All that have such a tap.
  All,
};

/// The arguments that the convolution operators share.
struct ConvolutionSteps {
  IntArrayRef stride;
  IntArrayRef padding;
  IntArrayRef dilation;
  int64_t groups;
};

/// The sizes of a correlation. See Note [Correlations].
struct Correlation {
  /// From the input to the output, given the sizes of all three tensors.
  static Correlation forward(IntArrayRef input, IntArrayRef weight, IntArrayRef output, const ConvolutionSteps& steps);
  /// From the output's gradient to the input's.
  static Correlation backward(IntArrayRef input, IntArrayRef weight, IntArrayRef output, const ConvolutionSteps& steps);

  int64_t taps() const { return static_cast<int64_t>(down.taps.size() * across.taps.size()); }
  int64_t grid_pixels() const { return down.grid_size() * across.grid_size(); }
  bool steps_through_target() const { return down.target_step > 1 || across.target_step > 1; }
  /// Whether some tap, somewhere on the grid, lies outside the source.
  bool reads_outside() const;
  /// The phases that a tap reaches.
  std::vector<Phase> phases(Trim trim = Trim::None) const;
  /// Whether some pixels of the target are in none of them.
  bool leaves_gaps() const;
  /// The number of threads that are worth using, given vectors of that many lanes.
  int64_t threads(int64_t lanes) const;

  int64_t images;
  int64_t groups;
  /// The channels in one group of the source, and of the target.
  int64_t sources;
  int64_t targets;
  CorrelationAxis down;
  CorrelationAxis across;
  /// Whether the zeros outside the source are terms of the sums. See Note [Correlations].
  bool is_padded = true;
  /// The cache size from which the size of a region is derived.
  int64_t cache_bytes = cache_block_bytes();
};

/// A part of a correlation's grid: whole images, or a rectangle of one.
struct Region {
  Span images;
  Span rows;
  Span columns;

  int64_t pixels() const { return images.count * rows.count * columns.count; }
};

/// A correlation's grid, cut into nearly equal regions.
class Regions {
 public:
  /// The fewest regions that have at most that many pixels, images and columns.
  Regions(const Correlation& shape, int64_t pixels, int64_t images, int64_t columns = INT64_MAX);

  /// Cuts the grid into more regions, if it can, until the threads get equal shares when each region has `jobs` jobs.
  void balance(int64_t jobs, int64_t threads);

  int64_t count() const { return parts_.images * parts_.rows * parts_.columns; }
  Region operator[](int64_t position) const;
  /// A region at the origin that is at least as large as every other along each dimension.
  Region largest() const;

 private:
  struct Counts {
    int64_t images;
    int64_t rows;
    int64_t columns;
  };

  Counts sizes_;
  Counts parts_;
};

}  // namespace wick::cpu
