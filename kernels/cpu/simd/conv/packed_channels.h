#pragma once

#include <utility>

#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/gemm/tile.h"

// What the output and the weight's gradient share where channels are in lanes.

namespace wick::cpu::WICK_SIMD {

// The sources times taps of one block of weights: 64 channels of a 3 x 3 window.
inline constexpr int64_t kChannelBlockTaps = 576;
// The fewest targets of one block: four cache lines, which are one panel or several.
template <class T>
inline constexpr int64_t kLineTargets = 256 / sizeof(T);

/// The B of a product, whose columns are the channels of some images and whose rows are their pixels.
template <class T>
class PackedChannels {
 public:
  /// `has_spare_lanes` tells whether the channels will ever end in a partial vector.
  PackedChannels(int64_t depth, int64_t channels, bool has_spare_lanes)
      : panel_stride_(checked_mul(depth, kPanelWidth<T>)),
        panels_(ceil_div(channels, kPanelWidth<T>)),
        buffer_(checked_mul(panels_, panel_stride_)) {
    // Uninitialised values in the spare lanes would never reach a result, but a subnormal there slows some processors.
    if (has_spare_lanes) std::fill_n(buffer_.data(), panels_ * panel_stride_, T{0});
  }

  void pack(Images<const T> from, ImageDims sizes) const {
    const int64_t row = sizes.column * kPanelWidth<T>;
    for (const Span panel : Spans(sizes.channel, kPanelWidth<T>)) {
      T* const to = &buffer_[panel.first / kPanelWidth<T> * panel_stride_];
      copy_images<T>(from.from(0, panel.first), {to, {sizes.row * row, 1, row, kPanelWidth<T>}},
                     {sizes.image, panel.count, sizes.row, sizes.column});
    }
  }

  const T* data() const { return buffer_.data(); }
  int64_t panel_stride() const { return panel_stride_; }

 private:
  int64_t panel_stride_;
  int64_t panels_;
  Scratch<T> buffer_;
};

/// Those elements of some images, as far as they are pieces at even distances: at least those of the first image.
template <class T>
Upcoming<T> upcoming_images(Images<const T> images, const ImageDims& sizes) {
  using Dim = std::pair<int64_t, int64_t>;
  const ImageDims& strides = images.strides;
  std::array dims{Dim{strides.column, sizes.column}, Dim{strides.row, sizes.row}, Dim{strides.channel, sizes.channel},
                  Dim{strides.image, sizes.image}};
  std::ranges::sort(dims);
  Upcoming<T> pieces{images.data, 1};
  for (const auto& [stride, size] : dims) {
    if (size == 1) continue;
    if (pieces.count == 1 && stride <= pieces.length + kLineFloats) {
      pieces.length += (size - 1) * stride;
    } else if (pieces.count == 1 || stride == pieces.count * pieces.stride) {
      pieces.stride = pieces.count == 1 ? stride : pieces.stride;
      pieces.count *= size;
    }
  }
  return pieces;
}

template <class T>
PatchOrder order_like(const Images<T>& source) {
  return source.strides.channel == 1 && source.strides.column > 1 ? PatchOrder::Interleaved : PatchOrder::Planar;
}

}  // namespace wick::cpu::WICK_SIMD
