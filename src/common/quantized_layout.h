#pragma once

#include <wick/tensor.h>

#include <array>

// Note [Quantised layout]
//
// A block is 32 consecutive weights of a row. Each is a level times the block's scale, which is a bfloat16 and so has
// the range of a float. An 8-bit code is its level plus 128, and a 4-bit code is an index into `four_bit_levels`.
//
// Rows are stored in panels of 16, of which the last may be lower. A panel has, for each block in turn, the scales of
// its rows and then `bits` lines. A line has four bytes for each row, so that it fills the 32-bit lanes of a vector,
// and a product needs no sum across lanes. With 8 bits, line n has codes 4n to 4n + 3. With 4 bits it has those in its
// low nibbles, and the codes 16 further on in its high ones.
//
// The tensor is uint8 [bytes in a block, blocks in a row, rows]. These sizes describe the matrix and not the order of
// the bytes. They are reversed so that code which slices, gathers or joins the rows of a weight gets an error.

namespace wick::quantized {

/// The version of this layout, which a quantised layer saves.
inline constexpr int64_t kLayoutVersion = 1;

inline constexpr int64_t kBlockLength = 32;
inline constexpr int64_t kPanelRows = 16;
inline constexpr int64_t kScaleBytes = sizeof(BFloat16);
/// The bytes that one row has in a line.
inline constexpr int64_t kQuad = 4;

constexpr int64_t block_bytes(int64_t bits) { return kScaleBytes + (kQuad * bits); }

inline constexpr int kZeroCode = 128;

/// The levels lie closest where most weights are, which leaves a fifth less squared error than even steps do. They
/// span 64, so that four products with 8-bit inputs fit 16 bits. The weight of the largest magnitude is usually at the
/// negative end. It is a function, since a GPU cannot read the host's constants.
constexpr std::array<int8_t, 16> four_bit_levels() {
  return {-35, -27, -21, -16, -12, -9, -6, -3, 0, 3, 6, 9, 13, 17, 22, 29};
}

inline bool has_layout(IntArrayRef sizes, ScalarType dtype) {
  return dtype == kByte && sizes.size() == 3 && (sizes[0] == block_bytes(8) || sizes[0] == block_bytes(4));
}

inline bool is_quantized(const Tensor& weight) {
  return weight.defined() && has_layout(weight.sizes(), weight.scalar_type());
}

/// The offsets of one row's block, in bytes.
struct BlockPlace {
  int64_t scale;
  int64_t first_quad;
  int64_t line_stride;
};

struct Layout {
  static Layout of(IntArrayRef sizes) { return {sizes[2], sizes[1], (sizes[0] - kScaleBytes) / kQuad}; }
  static Layout of(const Tensor& weight) { return of(weight.sizes()); }

  Dims sizes() const { return {block_bytes(bits), blocks, rows}; }
  constexpr int64_t columns() const { return blocks * kBlockLength; }
  constexpr int64_t panels() const { return (rows + kPanelRows - 1) / kPanelRows; }
  constexpr int64_t panel_bytes() const { return kPanelRows * blocks * block_bytes(bits); }

  constexpr BlockPlace place(int64_t row, int64_t block) const {
    const int64_t lane = row % kPanelRows;
    const int64_t left = rows - (row - lane);
    const int64_t height = left < kPanelRows ? left : int64_t{kPanelRows};
    const int64_t start = (row / kPanelRows * panel_bytes()) + (block * height * block_bytes(bits));
    return {start + (lane * kScaleBytes), start + (height * kScaleBytes) + (lane * kQuad), height * kQuad};
  }

  int64_t rows;
  int64_t blocks;
  int64_t bits;
};

/// Writes the weights of one block.
WICK_HOST_DEVICE inline void decode_block(const uint8_t* bytes, const BlockPlace& place, int64_t bits, float* weights) {
  const auto scale_bits = static_cast<uint16_t>(bytes[place.scale] | (bytes[place.scale + 1] << 8));
  const float scale = BFloat16(scale_bits, BFloat16::from_bits());
  constexpr std::array kLevels = four_bit_levels();
  // The loop has a fixed length, so that a GPU can keep the weights in registers.
  for (int64_t line = 0; line < kBlockLength / 2 / kQuad; ++line) {
    const uint8_t* const low = bytes + place.first_quad + (line * place.line_stride);
    const uint8_t* const high = bits == 8 ? low + (4 * place.line_stride) : low;
    for (int64_t i = 0; i < kQuad; ++i) {
      float* const to = weights + (line * kQuad) + i;
      to[0] = static_cast<float>(bits == 8 ? low[i] - kZeroCode : kLevels[low[i] & 15]) * scale;
      to[kBlockLength / 2] = static_cast<float>(bits == 8 ? high[i] - kZeroCode : kLevels[high[i] >> 4]) * scale;
    }
  }
}

}  // namespace wick::quantized
