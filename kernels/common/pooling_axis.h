#pragma once

#include <wick/core/array_ref.h>

#include "src/core/arithmetic.h"

namespace wick {

/// How windows slide along the height or the width of an image. A tap is one of a window's `kernel` positions.
struct PoolingAxis {
  struct Taps {
    int64_t first;
    int64_t last;
  };

  /// The distance from a window's first tap to just past its last.
  int64_t span() const { return ((kernel - 1) * dilation) + 1; }

  /// Where the first tap of a window lies. It is negative in the padding.
  int64_t start(int64_t window) const { return (window * stride) - padding; }

  /// The taps [first, last) of a window that lie inside the image.
  Taps taps(int64_t window) const {
    const int64_t from = start(window);
    return {from < 0 ? ceil_div(-from, dilation) : 0, from + span() > size ? ceil_div(size - from, dilation) : kernel};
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

}  // namespace wick
