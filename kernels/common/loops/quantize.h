#pragma once

#include <wick/ops/quantized.h>

#include "kernels/common/loops/ranges.h"
#include "src/common/quantized_layout.h"

#include <array>

// Conversions to and from Note [Quantised layout].

namespace wick::loops {

/// One block of each of `kRows` rows. The rows are innermost, so that the CPU works on them side by side.
template <int64_t kRows>
class BlockEncoder {
  using PerRow = std::array<float, kRows>;
  static constexpr int64_t kLength = quantized::kBlockLength;

 public:
  WICK_HOST_DEVICE void read(int64_t row, const float* weights) {
    for (int64_t i = 0; i < kLength; ++i) weights_[i][row] = weights[i];
  }

  WICK_HOST_DEVICE void encode(int64_t bits) {
    PerRow peaks{};
    for (const PerRow& weights : weights_) {
      for (int64_t r = 0; r < kRows; ++r) peaks[r] = std::abs(weights[r]) > std::abs(peaks[r]) ? weights[r] : peaks[r];
    }
    const PerRow steps = bits == 4 ? search_steps(peaks) : PerRow{};
    PerRow divisors;
    for (int64_t r = 0; r < kRows; ++r) {
      // With 8 bits the peak gets level -127, which leaves room for the scale to be rounded down.
      scales_[r] = bits == 4 ? peaks[r] * steps[r] : -peaks[r] / 127;
      divisors[r] = or_one(scales_[r]);
    }
    for (PerRow& weights : weights_) {
      for (int64_t r = 0; r < kRows && bits == 8; ++r) weights[r] = eight_bit_code(weights[r] / divisors[r]);
      for (int64_t r = 0; r < kRows && bits == 4; ++r)
        weights[r] = nearest_of_four_bits<true>(weights[r] / divisors[r]);
    }
  }

  WICK_HOST_DEVICE void write(int64_t row, uint8_t* bytes, const quantized::BlockPlace& place, int64_t bits) const {
    bytes[place.scale] = static_cast<uint8_t>(scales_[row].x);
    bytes[place.scale + 1] = static_cast<uint8_t>(scales_[row].x >> 8);
    const auto code = [&](int64_t i) { return static_cast<int>(weights_[i][row]); };
    for (int64_t i = 0; i < bits * quantized::kQuad; ++i) {
      bytes[place.first_quad + (i / quantized::kQuad * place.line_stride) + (i % quantized::kQuad)] =
          static_cast<uint8_t>(bits == 8 ? code(i) : code(i) | (code(i + (kLength / 2)) << 4));
    }
  }

 private:
  WICK_HOST_DEVICE static float or_one(float divisor) { return divisor == 0 ? 1 : divisor; }

  WICK_HOST_DEVICE static float eight_bit_code(float level) {
    return std::clamp(std::rint(level) + quantized::kZeroCode, 0.0F, 255.0F);
  }

  /// The nearest level, or its code.
  template <bool kGivesCode>
  WICK_HOST_DEVICE static float nearest_of_four_bits(float value) {
    constexpr std::array kLevels = quantized::four_bit_levels();
    float nearest = kGivesCode ? 0 : kLevels[0];
    for (size_t code = 1; code < kLevels.size(); ++code) {
      const float midpoint = static_cast<float>(kLevels[code - 1] + kLevels[code]) / 2;
      nearest += value > midpoint ? static_cast<float>(kGivesCode ? 1 : kLevels[code] - kLevels[code - 1]) : 0;
    }
    return nearest;
  }

  /// With 16 levels the choice of scale matters. This tries several places for the peak, fits a scale to each outcome
  /// by least squares, and returns the best as a fraction of the peak.
  WICK_HOST_DEVICE PerRow search_steps(const PerRow& peaks) const {
    std::array<PerRow, kLength> fractions;
    for (int64_t i = 0; i < kLength; ++i) {
      for (int64_t r = 0; r < kRows; ++r) fractions[i][r] = weights_[i][r] / or_one(peaks[r]);
    }
    PerRow best_fits{};
    PerRow steps{};
    constexpr std::array<float, 6> kPeakLevels{-35, -33, -37, -31, -39, 29};
    for (const float peak_level : kPeakLevels) {
      PerRow products{};
      PerRow squares{};
      for (const PerRow& fraction : fractions) {
        for (int64_t r = 0; r < kRows; ++r) {
          const float level = nearest_of_four_bits<false>(fraction[r] * peak_level);
          products[r] += level * fraction[r];
          squares[r] += level * level;
        }
      }
      for (int64_t r = 0; r < kRows; ++r) {
        const float step = products[r] / or_one(squares[r]);
        const bool wins = step * products[r] > best_fits[r];
        best_fits[r] = wins ? step * products[r] : best_fits[r];
        steps[r] = wins ? step : steps[r];
      }
    }
    return steps;
  }

  /// `encode` replaces them by their codes.
  std::array<PerRow, kLength> weights_{};
  std::array<BFloat16, kRows> scales_;
};

template <class Loops>
void quantize_rows(uint8_t* bytes, const float* weights, quantized::Layout layout) {
  constexpr int64_t kRows = std::min<int64_t>(Loops::kBlock, 2 * quantized::kPanelRows);
  constexpr int64_t kCost = 16 * kRows * quantized::kBlockLength;
  Loops::run(ceil_div(layout.rows, kRows) * layout.blocks, kCost, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for (int64_t index = first; index < last; ++index) {
      const int64_t top = index / layout.blocks * kRows;
      const int64_t block = index % layout.blocks;
      const int64_t height = layout.rows - top < kRows ? layout.rows - top : kRows;
      BlockEncoder<kRows> encoder;
      for (int64_t r = 0; r < height; ++r)
        encoder.read(r, weights + ((((top + r) * layout.blocks) + block) * quantized::kBlockLength));
      encoder.encode(layout.bits);
      for (int64_t r = 0; r < height; ++r) encoder.write(r, bytes, layout.place(top + r, block), layout.bits);
    }
  });
}

template <class Loops>
void quantize_kernel(const Tensor& out, const Tensor& weight, int64_t /*bits*/) {
  // Other dtypes go through float32 a few panels at a time, since a whole copy could outweigh a quantised model.
  constexpr int64_t kElementsAtOnce = int64_t{1} << 20;
  const quantized::Layout layout = quantized::Layout::of(out);
  const int64_t step = round_up(ceil_div(kElementsAtOnce, layout.columns()), quantized::kPanelRows);
  for (int64_t first = 0; first < layout.rows; first += step) {
    const Tensor rows = weight.slice(0, first, first + step);
    quantize_rows<Loops>(out.data_ptr<uint8_t>() + layout.place(first, 0).scale, DenseInput<float>(rows).data(),
                         {rows.size(0), layout.blocks, layout.bits});
  }
}

template <class Loops>
void dequantize_rows(float* out, int64_t count, const uint8_t* bytes, const int64_t* indices, quantized::Layout layout,
                     float largest) {
  Loops::run(count, quantized::kBlockLength, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_row(first, last, layout.blocks, [&](int64_t position, int64_t begin, int64_t end) {
      const int64_t row = indices == nullptr ? position : std::clamp<int64_t>(indices[position], 0, layout.rows - 1);
      for (int64_t block = begin; block < end; ++block) {
        float* const weights = out + (((position * layout.blocks) + block) * quantized::kBlockLength);
        quantized::decode_block(bytes, layout.place(row, block), layout.bits, weights);
        for (int64_t i = 0; i < quantized::kBlockLength; ++i) weights[i] = std::clamp(weights[i], -largest, largest);
      }
    });
  });
}

template <class Loops>
void dequantize_kernel(const Tensor& out, const Tensor& weight, const Tensor& indices, ScalarType dtype) {
  // A scale that was rounded up could take a weight beyond the range of its dtype.
  const float largest = visit_floating(dtype, [&]<class T> {
    return static_cast<float>(std::numeric_limits<std::conditional_t<std::is_same_v<T, double>, float, T>>::max());
  });
  // A level times a scale has at most 16 significant bits, so float32 holds it exactly.
  const DenseOutput<float> rows(out);
  dequantize_rows<Loops>(rows.data(), out.numel() / quantized::kBlockLength, weight.const_data_ptr<uint8_t>(),
                         DenseInput<int64_t>(indices).data(), quantized::Layout::of(weight), largest);
  rows.commit();
}

}  // namespace wick::loops
