#pragma once

#include <wick/ops/upsampling.h>

#include "src/common/cubic.h"

#include <algorithm>
#include <cmath>

namespace wick {

/// How one axis is resized: which pixels each position of the result reads, and their weights.
struct ResizedAxis {
  using Filter = ops::ResizeFilter;

  /// The most pixels that one position reads.
  WICK_HOST_DEVICE int64_t most_taps() const {
    const double taps = is_antialiased() ? std::ceil(2 * radius()) + 1 : is_interpolated() ? 2 * reach() : 1;
    return static_cast<int64_t>(std::min(taps, static_cast<double>(from)));
  }

  /// The first of the consecutive pixels that a position reads, and their number. Neither end of this span moves back
  /// from one position to the next.
  WICK_HOST_DEVICE std::pair<int64_t, int64_t> span(int64_t position) const {
    const double centre = centre_of(position);
    if (is_antialiased()) {
      const int64_t first = pixel_at(centre - radius() + 0.5);
      return {first, std::clamp<int64_t>(pixel_at(centre + radius() - 0.5) - first + 1, 1, most_taps())};
    }
    if (!is_interpolated()) return {nearest(position), 1};
    const int64_t first = pixel_at(std::floor(centre) + 1 - reach());
    return {first, pixel_at(std::floor(centre) + reach()) - first + 1};
  }

  /// Writes the weights of the pixels in a position's span, and returns that span.
  WICK_HOST_DEVICE std::pair<int64_t, int64_t> taps(int64_t position, double* weights) const {
    const auto [first, count] = span(position);
    if (is_antialiased()) {
      average(centre_of(position), first, count, weights);
    } else if (is_interpolated()) {
      interpolate(centre_of(position), first, count, weights);
    } else {
      weights[0] = 1;
    }
    return {first, count};
  }

  /// PyTorch computes a position in float32, or for float64 elements rounds it to that, and so does this. The exception
  /// is an axis so long that float32 cannot tell the centres of neighbouring pixels apart.
  WICK_HOST_DEVICE int64_t nearest(int64_t position) const {
    const double at = static_cast<double>(position) + (filter == Filter::NearestExact ? 0.5 : 0);
    const bool fits_float = std::max(from, to) <= 1 << (std::numeric_limits<float>::digits - 1);
    const double exact =
        !fits_float ? at * step : static_cast<float>(at * (is_double ? step : static_cast<float>(step)));
    return static_cast<int64_t>(std::min(exact, static_cast<double>(from - 1)));
  }

  int64_t from;
  int64_t to;
  /// The distance in input pixels between neighbouring positions of the result.
  double step;
  Filter filter;
  bool align_corners;
  bool is_double;

 private:
  WICK_HOST_DEVICE bool is_antialiased() const {
    return filter == Filter::AntialiasedLinear || filter == Filter::AntialiasedCubic;
  }
  WICK_HOST_DEVICE bool is_interpolated() const { return filter == Filter::Linear || filter == Filter::Cubic; }
  /// The number of pixels that an interpolation reads on each side.
  WICK_HOST_DEVICE int reach() const { return filter == Filter::Cubic ? 2 : 1; }
  WICK_HOST_DEVICE double radius() const { return std::max(step, 1.0) * (filter == Filter::AntialiasedCubic ? 2 : 1); }
  WICK_HOST_DEVICE int64_t pixel_at(double position) const {
    return static_cast<int64_t>(std::clamp(position, 0.0, static_cast<double>(from - 1)));
  }

  WICK_HOST_DEVICE double centre_of(int64_t position) const {
    const auto at = static_cast<double>(position);
    if (is_antialiased()) return (at + 0.5) * step;
    const double centre = align_corners ? at * step : ((at + 0.5) * step) - 0.5;
    return filter == Filter::Linear ? std::max(centre, 0.0) : centre;
  }

  /// Taps beyond an edge read the pixel at that edge.
  WICK_HOST_DEVICE void interpolate(double centre, int64_t first, int64_t count, double* weights) const {
    const double base = std::floor(centre);
    for (int64_t tap = 0; tap < count; ++tap) weights[tap] = 0;
    for (int tap = 1 - reach(); tap <= reach(); ++tap) {
      const double distance = centre - base - tap;
      weights[pixel_at(base + tap) - first] +=
          filter == Filter::Cubic ? cubic_weight(distance, kSharpCubic) : 1 - std::abs(distance);
    }
  }

  /// The filter widens with the factor by which the image shrinks, and is cut off at the edges.
  WICK_HOST_DEVICE void average(double centre, int64_t first, int64_t count, double* weights) const {
    double total = 0;
    for (int64_t tap = 0; tap < count; ++tap) {
      const double distance = std::abs(static_cast<double>(first + tap) + 0.5 - centre) / std::max(step, 1.0);
      weights[tap] = filter == Filter::AntialiasedCubic ? cubic_weight(std::min(distance, 2.0), kSmoothCubic)
                                                        : std::max(1 - distance, 0.0);
      total += weights[tap];
    }
    for (int64_t tap = 0; tap < count && total != 0; ++tap) weights[tap] /= total;
  }
};

}  // namespace wick
