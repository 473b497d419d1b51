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
  int64_t most_taps() const {
    const double reach = is_antialiased()           ? std::ceil(2 * radius()) + 1
                         : filter == Filter::Cubic  ? 4
                         : filter == Filter::Linear ? 2
                                                    : 1;
    return static_cast<int64_t>(std::min(reach, static_cast<double>(from)));
  }

  /// Writes the weights of consecutive pixels, and returns the first of those pixels and their number.
  std::pair<int64_t, int64_t> taps(int64_t position, double* weights) const {
    const auto at = static_cast<double>(position);
    if (is_antialiased()) return averaged_taps((at + 0.5) * step, weights);
    if (filter == Filter::Linear || filter == Filter::Cubic)
      return interpolated_taps(align_corners ? at * step : ((at + 0.5) * step) - 0.5, weights);
    weights[0] = 1;
    return {nearest(position), 1};
  }

  /// PyTorch computes a position in float32, or for float64 elements rounds it to that, and so does this. The exception
  /// is an axis so long that float32 cannot tell the centres of neighbouring pixels apart.
  int64_t nearest(int64_t position) const {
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
  bool is_antialiased() const { return filter == Filter::AntialiasedLinear || filter == Filter::AntialiasedCubic; }
  double radius() const { return std::max(step, 1.0) * (filter == Filter::AntialiasedCubic ? 2 : 1); }
  int64_t pixel_at(double position) const {
    return static_cast<int64_t>(std::clamp(position, 0.0, static_cast<double>(from - 1)));
  }

  /// Taps beyond an edge read the pixel at that edge.
  std::pair<int64_t, int64_t> interpolated_taps(double centre, double* weights) const {
    const int reach = filter == Filter::Cubic ? 2 : 1;
    if (filter == Filter::Linear) centre = std::max(centre, 0.0);
    const double base = std::floor(centre);
    const int64_t first = pixel_at(base + 1 - reach);
    const int64_t count = pixel_at(base + reach) - first + 1;
    std::fill_n(weights, count, 0);
    for (int tap = 1 - reach; tap <= reach; ++tap) {
      const double distance = centre - base - tap;
      weights[pixel_at(base + tap) - first] +=
          filter == Filter::Cubic ? cubic_weight(distance, kSharpCubic) : 1 - std::abs(distance);
    }
    return {first, count};
  }

  /// The filter widens with the factor by which the image shrinks, and is cut off at the edges.
  std::pair<int64_t, int64_t> averaged_taps(double centre, double* weights) const {
    const int64_t first = pixel_at(centre - radius() + 0.5);
    const int64_t count = std::clamp<int64_t>(pixel_at(centre + radius() - 0.5) - first + 1, 1, most_taps());
    double total = 0;
    for (int64_t tap = 0; tap < count; ++tap) {
      const double distance = std::abs(static_cast<double>(first + tap) + 0.5 - centre) / std::max(step, 1.0);
      weights[tap] = filter == Filter::AntialiasedCubic ? cubic_weight(std::min(distance, 2.0), kSmoothCubic)
                                                        : std::max(1 - distance, 0.0);
      total += weights[tap];
    }
    for (int64_t tap = 0; tap < count && total != 0; ++tap) weights[tap] /= total;
    return {first, count};
  }
};

}  // namespace wick
