#pragma once

#include "src/common/quantized_layout.h"

#include <array>

namespace wick::cpu::WICK_SIMD {

/// A block of a row of the input, rounded to 8 bits. Each element is its code times the scale.
struct RoundedBlock {
  std::array<int8_t, quantized::kBlockLength> codes;
  /// NaN if an element is not finite.
  float scale;
  /// The sum of the codes times -`weight_offset`, which cancels that offset in the weights' codes.
  int32_t correction;
};

void round_blocks(const float* from, RoundedBlock* to, int64_t count, int32_t weight_offset);

}  // namespace wick::cpu::WICK_SIMD
