#pragma once

#include "kernels/cpu/simd/quantized/rounding.h"
#include "kernels/cpu/simd/vec.h"

#include <string_view>

// The micro-kernel of `quantized_linear`: a few rows of the input by one or two panels of the weight.

namespace wick::cpu::WICK_SIMD {

// Each vector of a tile has an integer sum for the current block, and a floating one. With 32 registers there is room
// for 12 of each. With 16, the floating sums wait in memory, which they leave only once for each block.
inline constexpr int kQuantizedPanels = kLanes<float> >= quantized::kPanelRows ? 2 : 1;
inline constexpr int kQuantizedRows = kLanes<float> == 16 ? 6 : kLanes<float> == 8 ? 4 : kLanes<float> == 4 ? 3 : 1;

struct QuantizedTile {
  struct Panel {
    /// It has all 16 rows.
    const uint8_t* weights;
    /// The first of the columns that it gives in the result, and how many of them exist.
    int64_t column;
    int64_t width;
  };

  int64_t blocks;
  /// The rows follow one another.
  const RoundedBlock* inputs;
  std::array<Panel, kQuantizedPanels> panels;
  /// It may be null.
  const float* bias;
  float* out;
  int64_t out_stride;
};

struct QuantizedKernels {
  std::string_view name;
  /// For `round_blocks`.
  int32_t weight_offset;
  /// For a tile of 1 to `kQuantizedRows` rows.
  std::array<void (*)(const QuantizedTile&), kQuantizedRows> by_rows;
};

/// The best that this processor has.
const QuantizedKernels& quantized_kernels(int64_t bits);

}  // namespace wick::cpu::WICK_SIMD
