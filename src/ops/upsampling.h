#pragma once

#include <wick/ops/upsampling.h>

// What the upsampling functions and `nn::functional::interpolate` share.

namespace wick {

struct Resampling {
  using Filter = ops::ResizeFilter;

  /// Whether a result is a weighted sum of several pixels, and not a copy of one.
  bool blends() const { return filter >= Filter::Linear; }

  Filter filter;
  bool align_corners = false;
};

/// The sizes after the channels, multiplied by `factors` and rounded down.
Dims scaled_sizes(const Tensor& input, ArrayRef<double> factors);

/// Resizes the `axes` dimensions after the channels, to `sizes` or by `factors`.
Tensor resize(const Tensor& input, Resampling how, size_t axes, OptionalIntArrayRef sizes,
              optional<ArrayRef<double>> factors);

}  // namespace wick
