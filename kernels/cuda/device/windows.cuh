#pragma once

#include "kernels/cuda/device/channel_packs.cuh"
#include "src/common/pooling_axis.h"

// The arithmetic of pooling_axis.h for a GPU: in the kernel's `Index`, and with no division instruction.

namespace wick::gpu {

template <class Index>
struct IndexRange {
  Index first;
  Index last;
};

/// A `PoolingAxis` with `count` windows.
template <class Index>
struct SlidingAxis {
  SlidingAxis() = default;
  SlidingAxis(const PoolingAxis& axis, int64_t windows)
      : size(static_cast<Index>(axis.size)),
        kernel(static_cast<Index>(axis.kernel)),
        stride(static_cast<Index>(axis.stride)),
        padding(static_cast<Index>(axis.padding)),
        dilation(static_cast<Index>(axis.dilation)),
        span(static_cast<Index>(axis.span())),
        count(static_cast<Index>(windows)),
        by_stride(axis.stride),
        by_dilation(axis.dilation) {}

  __device__ Index start(Index window) const { return (window * stride) - padding; }

  __device__ IndexRange<Index> taps(Index window) const {
    const Index from = start(window);
    return {by_dilation.quotient(std::max<Index>(-from, 0) + dilation - 1),
            std::min(by_dilation.quotient(size - from + dilation - 1), kernel)};
  }

  __device__ IndexRange<Index> windows_over(Index pixel) const {
    const Index padded = pixel + padding;
    return {by_stride.quotient(std::max<Index>(padded - span + stride, 0)),
            std::min(by_stride.quotient(padded) + 1, count)};
  }

  /// Which tap of a window lies on a pixel within its span, or -1 if dilation steps over that pixel.
  __device__ Index tap_at(Index window, Index pixel) const {
    Index tap = pixel - start(window);
    return dilation == 1 || by_dilation.divmod(tap) == 0 ? tap : -1;
  }

  Index size = 0;
  Index kernel = 0;
  Index stride = 0;
  Index padding = 0;
  Index dilation = 0;
  Index span = 0;
  Index count = 0;
  IndexDivisor by_stride;
  IndexDivisor by_dilation;
};

/// `SlidingWindows` or `AdaptiveWindows`. Every thread takes the same branch, and half as many kernels are compiled.
template <class T, class Index>
class AveragedAxis {
 public:
  /// The pixels [first, last) that an average covers, and this axis's factor in its divisor.
  struct Window {
    Index first;
    Index last;
    T divisor;
  };

  explicit AveragedAxis(const SlidingWindows& windows)
      : axis_(windows.axis, windows.count),
        divisor_(static_cast<T>(windows.divisor)),
        counts_padding_(windows.count_include_pad) {}

  explicit AveragedAxis(const AdaptiveWindows& windows)
      : by_size_(windows.size), by_count_(windows.count), is_adaptive_(true) {
    axis_.size = static_cast<Index>(windows.size);
    axis_.count = static_cast<Index>(windows.count);
  }

  __device__ Window operator[](Index window) const {
    if (is_adaptive_) {
      const auto [first, last] = scaled(window, axis_.size, axis_.count, by_count_);
      return {first, last, static_cast<T>(last - first)};
    }
    const Index start = axis_.start(window);
    const Index first = std::max<Index>(start, 0);
    const Index last = std::min(start + axis_.kernel, axis_.size);
    // What overhangs the padding in ceil mode never counts.
    const Index length = counts_padding_ ? std::min(axis_.kernel, axis_.size + axis_.padding - start) : last - first;
    return {first, last, divisor_ != 0 ? divisor_ : static_cast<T>(length)};
  }

  __device__ IndexRange<Index> windows_over(Index pixel) const {
    return is_adaptive_ ? scaled(pixel, axis_.count, axis_.size, by_size_) : axis_.windows_over(pixel);
  }

 private:
  /// The places among `to` that overlap one among `from`.
  static __device__ IndexRange<Index> scaled(Index place, Index to, Index from, const IndexDivisor& by_from) {
    return {by_from.quotient(place * to), by_from.quotient(((place + 1) * to) + from - 1)};
  }

  SlidingAxis<Index> axis_;
  IndexDivisor by_size_;
  IndexDivisor by_count_;
  T divisor_ = 0;
  bool counts_padding_ = false;
  bool is_adaptive_ = false;
};

/// Whether the arithmetic of these windows stays within 32 bits.
inline bool fits_32_bits(const PoolingAxis& axis) {
  // No sum has more than a few of these, and a choice is below the product of two kernel sizes.
  return std::max({axis.size, axis.span(), axis.stride, axis.dilation}) < 1 << 28 && axis.kernel < 1 << 15;
}
inline bool fits_32_bits(const SlidingWindows& windows) { return fits_32_bits(windows.axis); }
inline bool fits_32_bits(const AdaptiveWindows& windows) { return windows.size * windows.count < 1 << 30; }

}  // namespace wick::gpu
