#pragma once

#include <wick/core/array_ref.h>

#include "src/core/arithmetic.h"

#include <algorithm>

namespace wick {

/// Windows [first, last) along one axis.
struct WindowRange {
  int64_t first;
  int64_t last;
};

/// How windows slide along the height or the width of an image. A tap is one of a window's `kernel` positions.
struct PoolingAxis {
  struct Taps {
    int64_t first;
    int64_t last;
  };

  /// The distance from a window's first tap to just past its last.
  constexpr int64_t span() const { return ((kernel - 1) * dilation) + 1; }

  /// Where the first tap of a window lies. It is negative in the padding.
  constexpr int64_t start(int64_t window) const { return (window * stride) - padding; }

  /// The taps [first, last) of a window that lie inside the image.
  constexpr Taps taps(int64_t window) const {
    const int64_t from = start(window);
    return {from < 0 ? ceil_div(-from, dilation) : 0, from + span() > size ? ceil_div(size - from, dilation) : kernel};
  }

  /// Those of the first `count` windows whose spans include a pixel.
  constexpr WindowRange windows_over(int64_t pixel, int64_t count) const {
    const int64_t padded = pixel + padding;
    return {padded < span() ? 0 : ((padded - span()) / stride) + 1, std::min((padded / stride) + 1, count)};
  }

  int64_t size;
  int64_t kernel;
  int64_t stride;
  int64_t padding;
  int64_t dilation;
};

/// The height's axis and the width's, for an input of [N, C, H, W].
inline std::array<PoolingAxis, 2> pooling_axes(IntArrayRef sizes, IntArrayRef kernel_size, IntArrayRef stride,
                                               IntArrayRef padding, IntArrayRef dilation = {1, 1}) {
  return {{{sizes[2], kernel_size[0], stride[0], padding[0], dilation[0]},
           {sizes[3], kernel_size[1], stride[1], padding[1], dilation[1]}}};
}

/// The pixels that an average covers along one axis, and that axis's factor in its divisor.
struct Extent {
  int64_t first;
  int64_t count;
  int64_t divisor;
};

/// The windows of `avg_pool2d` along one axis.
struct SlidingWindows {
  constexpr Extent operator[](int64_t window) const {
    const PoolingAxis::Taps taps = axis.taps(window);
    const int64_t inside = taps.last - taps.first;
    // What overhangs the padding in ceil mode never counts.
    const int64_t padded = std::min(axis.kernel, axis.size + axis.padding - axis.start(window));
    return {axis.start(window) + taps.first, inside, divisor != 0 ? divisor : count_include_pad ? padded : inside};
  }

  constexpr WindowRange over(int64_t pixel) const { return axis.windows_over(pixel, count); }

  PoolingAxis axis;
  int64_t count;
  bool count_include_pad;
  /// Overrides the windows' lengths unless it is 0.
  int64_t divisor;
};

inline std::array<SlidingWindows, 2> sliding_windows(const std::array<PoolingAxis, 2>& axes, IntArrayRef pooled,
                                                     bool count_include_pad, int64_t divisor) {
  return {{{axes[0], pooled[2], count_include_pad, divisor},
           {axes[1], pooled[3], count_include_pad, divisor != 0 ? 1 : 0}}};
}

/// The windows of `adaptive_avg_pool2d` along one axis.
struct AdaptiveWindows {
  constexpr Extent operator[](int64_t window) const {
    const int64_t first = window * size / count;
    const int64_t length = ceil_div((window + 1) * size, count) - first;
    return {first, length, length};
  }

  constexpr WindowRange over(int64_t pixel) const {
    return {pixel * count / size, ceil_div((pixel + 1) * count, size)};
  }

  int64_t size;
  int64_t count;
};

inline std::array<AdaptiveWindows, 2> adaptive_windows(IntArrayRef sizes, IntArrayRef pooled) {
  // No product in the windows' arithmetic is larger than these.
  checked_mul(sizes[2], pooled[2]);
  checked_mul(sizes[3], pooled[3]);
  return {{{sizes[2], pooled[2]}, {sizes[3], pooled[3]}}};
}

}  // namespace wick
