#pragma once

#include <span>

#include "kernels/cpu/simd/conv/stage.h"
#include "kernels/cpu/simd/conv/winograd/direct_pixels.h"
#include "kernels/cpu/simd/conv/winograd/filter_profile.h"

// Note [Checking outputs]: which pixels of a target meet Note [Winograd's error] in every channel follows from a
// profile of the filters, and from three sizes of each pixel of the source: the sum, the 2-norm and the greatest of its
// channels.
//
// For weights w, a window x and any t > 0, the sizes of the terms add up to at least
//
//   sum of min(|w|, t) |x|  =  t |x|_1 - sum of max(t - |w|, 0) |x|  >=  t |x|_1 - |max(t - |w|, 0)|_2 |x|_2,
//
// even if the window is large just where the weights are small. So a window with few nonzero elements never passes.
//
// A pixel adds to the variance of the error at most the profile's energy times the 2-norm of its squares, where signs
// are mixed, and the drift times its sum squared, where they line up. `kExposure` says how much of that reaches each
// output of the tile. A NaN or an infinity makes the variance of its whole tile fail the comparison.

namespace wick::cpu::WICK_SIMD::winograd {

/// One thread's state for finding the pixels that must be computed directly.
class OutputCheck {
 public:
  /// Regions count tiles. A sum over the sources is rounded that many times.
  OutputCheck(const Correlation& shape, const FilterProfile& profile, const Region& largest, int64_t roundings);

  /// They are valid until the next call.
  std::span<const Pixel> uncertain_pixels(Images<const float> source, const Region& region);

 private:
  /// Fills the maps from one image.
  void map_area(Images<const float> image, Rectangle area) const;
  void check_tile(Pixel corner, int64_t place);

  const Correlation& shape_;
  const FilterProfile& profile_;
  /// Multiplies the square root of a variance in the maps to give the sum of magnitudes that it requires.
  float margin_;
  int64_t row_stride_;
  int64_t map_size_;
  /// Three sizes for each pixel that is inside the image.
  Scratch<float> sizes_;
  /// Maps of an area, with its padding.
  Scratch<float> sums_;
  Scratch<float> squares_;
  Scratch<float> variances_;
  std::vector<Pixel> uncertain_;
};

}  // namespace wick::cpu::WICK_SIMD::winograd
