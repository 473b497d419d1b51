#pragma once

#include "kernels/cpu/correlation.h"
#include "kernels/cpu/images.h"
#include "kernels/cpu/scratch.h"

namespace wick::cpu::WICK_SIMD {

/// The channels that a `Stage` holds: a cache line, which is one vector or several.
template <class T>
inline constexpr int64_t kStageChannels = 64 / sizeof(T);

/// A rectangle of an image. It may reach beyond the image on any side.
struct Rectangle {
  Span rows;
  Span columns;
};

/// One thread's copy of a few channels of a rectangle, laid out pixel by pixel whatever the tensor's layout. It is
/// small enough to stay in cache, so kernels whose vectors run along the channels change layout at no cost in memory
/// traffic.
template <class T>
class Stage {
 public:
  /// For rectangles of at most that size.
  Stage(int64_t rows, int64_t columns);

  /// Takes `area` from the first `channels` of an image of that height and width, with zeros for what is outside it.
  void load(Images<const T> image, int64_t channels, int64_t height, int64_t width, Rectangle area) const;
  /// Writes the stage's first pixels to `area`, which is inside the image.
  void store(Images<T> image, int64_t channels, Rectangle area) const;

  T* at(int64_t row, int64_t column) const { return &buffer_[(row * row_stride_) + (column * kStageChannels<T>)]; }
  int64_t row_stride() const { return row_stride_; }
  Images<T> images() const { return {buffer_.data(), {0, 1, row_stride_, kStageChannels<T>}}; }

 private:
  int64_t row_stride_;
  Scratch<T> buffer_;
};

}  // namespace wick::cpu::WICK_SIMD
