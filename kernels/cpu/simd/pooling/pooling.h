#pragma once

#include <wick/core/tensor_options.h>

#include <algorithm>

#include "src/core/arithmetic.h"

namespace wick::cpu::WICK_SIMD {

/// A dense [N, C, H, W] in either memory format, as a contiguous [count, height, width, depth].
struct Images {
  Images(IntArrayRef sizes, MemoryFormat format)
      : depth(format == MemoryFormat::ChannelsLast ? sizes[1] : 1),
        count(sizes[0] * (sizes[1] / depth)),
        height(sizes[2]),
        width(sizes[3]) {}

  int64_t row_size() const { return width * depth; }
  int64_t image_size() const { return height * width * depth; }

  int64_t depth;
  int64_t count;
  int64_t height;
  int64_t width;
};

/// How many jobs that each touch this many elements take about as long as waking a thread.
inline int64_t pooling_grain(int64_t elements) { return ceil_div(16384, std::max<int64_t>(elements, 1)); }

/// Zeroes an array a little ahead of the additions to it, so that they find it in the first-level cache.
template <class T>
class ZeroedAhead {
 public:
  ZeroedAhead(T* begin, T* end) : next_(begin), end_(end) {}

  /// Makes sure that everything before `needed` has been zeroed.
  void reach(T* needed) {
    constexpr int64_t kLeast = 8192 / sizeof(T);
    if (needed <= next_) return;
    next_ = std::fill_n(next_, std::min(std::max(needed - next_, kLeast), end_ - next_), 0);
  }

  void finish() { reach(end_); }

 private:
  T* next_;
  T* end_;
};

}  // namespace wick::cpu::WICK_SIMD
