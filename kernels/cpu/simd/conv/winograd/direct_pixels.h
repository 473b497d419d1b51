#pragma once

#include <span>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/conv/operands.h"

namespace wick::cpu::WICK_SIMD::winograd {

struct Pixel {
  int64_t image;
  int64_t row;
  int64_t column;
};

/// One thread's state for computing scattered pixels of a 3 x 3 correlation term by term, as weights [targets, sources
/// x taps] by windows [sources x taps, pixels]. The weights are read in place, so a few pixels cost little.
class DirectPixels {
 public:
  /// The operands have one group.
  DirectPixels(const Correlation& shape, const Operands<float>& operands);

  void correlate(std::span<const Pixel> pixels, Span targets);

 private:
  void list_places(std::span<const Pixel> pixels);
  void gather_windows(int64_t pixels, Span sources) const;

  const Correlation& shape_;
  const Operands<float>& operands_;
  std::vector<int64_t> weight_rows_;
  std::vector<int64_t> weight_steps_;
  std::vector<int64_t> sum_rows_;
  /// For each tap and then each pixel, its offset in the source, or `kPadding`.
  std::vector<int64_t> places_;
  Scratch<float> windows_;
  Scratch<float> sums_;
};

}  // namespace wick::cpu::WICK_SIMD::winograd
