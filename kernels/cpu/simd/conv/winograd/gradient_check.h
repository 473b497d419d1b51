#pragma once

#include "kernels/cpu/simd/conv/operands.h"
#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/conv/winograd/large_pixels.h"

// Note [Checking gradients]: after a weight's gradient has been computed, each element is checked against Note
// [Winograd's error]. A sum is never larger than the sum of the magnitudes of its terms, so an element that is large
// enough passes at once. Most others pass on the terms of a few large pixels. Each element that remains is uncertain.
// The check adds up its terms and their magnitudes, a band of pixels at a time, until the magnitudes are large enough.
// If they never are, all of its terms have then been summed directly, and that sum replaces it.
//
// The variance of the error is at most the sum, over the tiles, of the energy of the source's channel times that of the
// target's, and so at most the product of their 2-norms. Where products line up, the error follows the largest of the
// filter's nine sums instead.

namespace wick::cpu::WICK_SIMD::winograd {

/// Whether the source and the target's gradient have whole numbers only, so that direct sums would be exact.
bool has_whole_operands(const Correlation& shape, const Operands<float>& operands);

/// An element of the gradient that passes neither on its own magnitude nor on the large pixels' terms.
struct UncertainElement {
  int32_t target;
  /// Its source and tap, as one number.
  int32_t step;
  /// How much more the magnitudes of its terms must add up to before it passes.
  float lacking;
  double sum;
};

/// One thread's state for checking the gradient that some regions give some targets.
class GradientCheck {
 public:
  /// The operands have one group. The regions count tiles.
  GradientCheck(const Correlation& shape, const Operands<float>& operands, const Regions& regions, Span span,
                Span targets);

  /// For each channel, where to add up the squares of the energies of its tiles. Targets count from the first here.
  double* source_energies() { return source_energies_.data(); }
  double* target_energies() { return target_energies_.data(); }

  /// Lists the uncertain elements of a `weight_block` that is complete, and has been written to the gradient. The
  /// blocks of some targets come in order of their sources. This and `resolve` return false if the whole gradient is
  /// better computed directly: because it or an operand is not finite, or the uncertain elements have taken too long.
  [[nodiscard]] bool inspect(float* block, Span sources, Span targets);
  /// Clears or corrects every uncertain element so far.
  [[nodiscard]] bool resolve();

 private:
  /// The regions in pixels, cut into bands of one image.
  std::vector<Region> list_bands(const Regions& regions, Span span) const;
  /// Returns how many elements of each plane the band spans.
  int64_t load(const Region& band);

  const Correlation& shape_;
  const Operands<float>& operands_;
  Span targets_;
  /// Multiplies the norms of two channels to give the sum of magnitudes that their error requires.
  float margin_;
  std::vector<double> source_energies_;
  std::vector<double> target_energies_;
  LargePixels large_pixels_;
  std::vector<Region> bands_;
  PatchLayout layout_;
  std::vector<int64_t> step_offsets_;
  Patches<float> patches_;
  /// The target's gradient, with the rows as far apart as in the patches and zeros between them.
  int64_t gradient_stride_;
  Scratch<float> gradients_;
  Region loaded_{};
  int64_t capacity_;
  Scratch<UncertainElement> uncertain_;
  int64_t count_ = 0;
  /// The number of products that may still be spent on uncertain elements before the check gives up.
  int64_t budget_ = 0;
};

}  // namespace wick::cpu::WICK_SIMD::winograd
