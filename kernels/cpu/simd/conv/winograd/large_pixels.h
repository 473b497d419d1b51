#pragma once

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/conv/operands.h"

namespace wick::cpu::WICK_SIMD::winograd {

/// A pixel of the source that all nine taps read.
struct LargePixel {
  float size;
  /// Where the gradient lies that the last tap multiplies it with.
  int64_t offset;
};

/// A few large pixels of each channel of the source. Their terms alone are a lower bound for Note [Checking gradients],
/// which is found for a vector of targets at once.
class LargePixels {
 public:
  /// The operands have one group. The terms are taken from those pixels of the target.
  LargePixels(const Correlation& shape, const Operands<float>& operands, const Region& pixels);

  /// At most `kBlockTargets`.
  void load_targets(Span targets) const;
  /// Writes the sum of the sizes of their terms for each target that is loaded, in a line of `kBlockTargets`.
  void sum_sizes(int64_t source, int64_t tap, float* sums) const;

 private:
  const Operands<float>& operands_;
  Region pixels_;
  /// The target's gradient, channels last.
  ImageDims strides_;
  Scratch<float> gradients_;
  int64_t per_source_ = 0;
  std::vector<LargePixel> large_pixels_;
};

}  // namespace wick::cpu::WICK_SIMD::winograd
