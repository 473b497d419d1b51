#pragma once

#include "kernels/cpu/patch_layout.h"
#include "kernels/cpu/scratch.h"

namespace wick::cpu::WICK_SIMD {

/// Copies images between any two layouts.
template <class T>
void copy_images(Images<const T> from, Images<T> to, const ImageDims& sizes);

/// One thread's buffer of patches. See Note [Patches].
template <class T>
class Patches {
 public:
  /// `reads_gaps` tells whether the kernel also reads what lies between and beyond the patches, as vectors of pixels
  /// do. That is then 0, or left from an earlier region.
  Patches(const Correlation& shape, const PatchLayout& layout, bool reads_gaps);

  /// Fills the buffer from the first `channels` of `source`.
  void load(Images<const T> source, int64_t channels, const Region& region);

  const T* channel(int64_t position) const { return &buffer_[position * layout_.strides.channel]; }

 private:
  const Correlation& shape_;
  const PatchLayout& layout_;
  Scratch<T> buffer_;
  /// The region and the channels for which the buffer has zeros where the padding is.
  Region padded_{};
  int64_t padded_channels_ = 0;
};

}  // namespace wick::cpu::WICK_SIMD
