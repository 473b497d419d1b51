#pragma once

#include "kernels/cpu/correlation.h"
#include "kernels/cpu/images.h"

// Note [Patches]: kernels read a correlation's source from a buffer that holds what one region needs, padding included.
// There the element for a pixel, a channel and a tap lies at the sum of an offset for each, so that the micro-kernel
// walks it as a matrix, and neighbouring pixels are neighbours whatever the stride. Taps that read the same positions a
// few pixels apart share one run of the buffer: it is about as large as the region, and never larger than its im2col.

namespace wick::cpu {

enum class PatchOrder {
  /// The channels of a pixel are adjacent.
  Interleaved,
  /// Each channel has a plane.
  Planar,
  /// Planar, and for each tap the pixels of an image follow one another with no gap between rows. That takes a copy
  /// for each column of the weight.
  Gapless,
};

/// Where the patches of a region lie in their buffer. See Note [Patches].
class PatchLayout {
 public:
  /// Positions of the source that are a step apart, along one axis.
  struct Run {
    /// The position for the origin of the grid.
    int64_t first;
    /// By how much the run is longer than the region.
    int64_t extra;
    /// Where it starts in the buffer.
    int64_t offset;
  };

  PatchLayout(const Correlation& shape, const Region& largest, int64_t channels, PatchOrder order);

  /// The offsets of the first `channels` at each of `taps`, channel by channel.
  std::vector<int64_t> offsets_of(int64_t channels, IntArrayRef taps) const;

  ImageDims strides;
  int64_t size = 0;
  std::vector<Run> row_runs;
  std::vector<Run> column_runs;

 private:
  std::vector<int64_t> tap_offsets_;
};

/// `PatchLayout::offsets_of` for a source with those strides that is read where it lies.
std::vector<int64_t> offsets_in_place(const Correlation& shape, const ImageDims& strides, int64_t channels,
                                      IntArrayRef taps);

/// For each of `channels` and then each of `taps`, channel * channel_stride + tap * tap_stride.
std::vector<int64_t> list_taps(int64_t channels, IntArrayRef taps, int64_t channel_stride, int64_t tap_stride);

/// Replaces `offsets` with those of a region's pixels, in order.
void list_pixels(std::vector<int64_t>& offsets, Region region, const ImageDims& strides);

}  // namespace wick::cpu
