#include "kernels/cpu/simd/quantized/tiles.h"

#include "kernels/cpu/extensions.h"
#include "kernels/cpu/simd/quantized/quads.h"
#include "kernels/cpu/simd/registers.h"
#include "kernels/cpu/simd/sixteen_bits.h"

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

using quantized::kPanelRows;
using quantized::kQuad;

constexpr int kQuantizedVectors = kQuantizedPanels * kPanelRows / kLanes<float>;
// How far ahead each panel is fetched. Together they cover the latency of memory.
constexpr int64_t kPanelBytesAhead = 4096 / kQuantizedPanels;

/// The weights may lie at any address, as they do in a mapped file.
HWY_INLINE Vec<float> load_scales(const uint8_t* from) {
  std::array<BFloat16, kLanes<float>> scales;
  std::memcpy(scales.data(), from, sizeof scales);
  return load_widened(scales.data());
}

using TileSums = std::array<std::array<float, kQuantizedPanels * kPanelRows>, kQuantizedRows>;

HWY_NOINLINE void store_quantized_tile(const QuantizedTile& tile, int64_t rows, const TileSums& sums) {
  for (int p = 0; p < kQuantizedPanels; ++p) {
    const QuantizedTile::Panel& panel = tile.panels[p];
    for (int64_t lane = 0; lane < panel.width; lane += kLanes<float>) {
      const int64_t count = std::min(panel.width - lane, kLanes<float>);
      const Vec<float> bias = tile.bias ? load_first(tile.bias + panel.column + lane, count) : 0;
      float* to = tile.out + panel.column + lane;
      for (int64_t i = 0; i < rows; ++i, to += tile.out_stride)
        store_first(load(&sums[i][(p * kPanelRows) + lane]) + bias, to, count);
    }
  }
}

template <int Bits, bool HasDot, int Rows>
void multiply_quantized_tile(const QuantizedTile& tile) {
  constexpr int64_t kBytes = kPanelRows * quantized::block_bytes(Bits);
  const int64_t blocks = tile.blocks;
  const RoundedBlock* inputs = tile.inputs;
  const uint8_t* panels[kQuantizedPanels];
  for (int p = 0; p < kQuantizedPanels; ++p) panels[p] = tile.panels[p].weights;
  Vec<float> sums[Rows][kQuantizedVectors];
  for_each_sum(sums, [](Vec<float>& sum, int /*i*/, int64_t /*lane*/) { sum = 0; });

  for (int64_t block = 0; block < blocks; ++block, ++inputs) {
    Quads products[Rows][kQuantizedVectors];
    for_each_sum(products, [&](Quads& sum, int i, int64_t /*lane*/) { sum = inputs[i * blocks].correction; });
#pragma GCC unroll 1
    for (int64_t line = 0; line < 4; ++line) {
      Quads low[kQuantizedVectors];
      Quads high[kQuantizedVectors];
#pragma GCC unroll 4
      for (int j = 0; j < kQuantizedVectors; ++j) {
        const int64_t lane = j * kLanes<float>;
        const uint8_t* const quads = panels[lane / kPanelRows] + (kPanelRows * quantized::kScaleBytes) +
                                     (((line * kPanelRows) + (lane % kPanelRows)) * kQuad);
        if (lane % kPanelRows == 0) prefetch(quads, kPanelBytesAhead);
        if (lane % kPanelRows == 0 && Bits == 8) prefetch(quads, kPanelBytesAhead + (4 * kPanelRows * kQuad));
        load_weights<Bits, HasDot>(quads, low[j], high[j]);
      }
#pragma GCC unroll 8
      for (int i = 0; i < Rows; ++i) {
        const int8_t* const codes = inputs[i * blocks].codes.data() + (line * kQuad);
        const Quads low_inputs = broadcast_quad(codes);
        const Quads high_inputs = broadcast_quad(codes + (quantized::kBlockLength / 2));
#pragma GCC unroll 4
        for (int j = 0; j < kQuantizedVectors; ++j)
          add_products<Bits, HasDot>(products[i][j], low[j], high[j], low_inputs, high_inputs);
      }
    }
    for_each_sum(sums, [&](Vec<float>& sum, int i, int64_t lane) {
      const Vec<float> scales = load_scales(panels[lane / kPanelRows] + (lane % kPanelRows * quantized::kScaleBytes));
      sum = mul_add(Vec<float>(hn::ConvertTo(Tag<float>(), products[i][lane / kLanes<float>].raw)),
                    scales * inputs[i * blocks].scale, sum);
    });
    for (const uint8_t*& panel : panels) {
      prefetch(panel, kPanelBytesAhead + kBytes);
      panel += kBytes;
    }
  }

  TileSums spilled;
  for_each_sum(sums, [&](Vec<float>& sum, int i, int64_t lane) { store(sum, &spilled[i][lane]); });
  store_quantized_tile(tile, Rows, spilled);
}

template <int Bits, bool HasDot>
constexpr auto kQuantizedKernels = []<int... Rows>(std::integer_sequence<int, Rows...> /*rows*/) {
  return QuantizedKernels{HasDot ? "integer tiles, by dot-product instructions" : "integer tiles",
                          kWeightOffset<Bits, HasDot>,
                          {&multiply_quantized_tile<Bits, HasDot, Rows + 1>...}};
}(std::make_integer_sequence<int, kQuantizedRows>());

}  // namespace

const QuantizedKernels& quantized_kernels(int64_t bits) {
  if constexpr (kLanes<float> > 1) {
    if (may_use(HWY_TARGET == HWY_AVX3 ? Extension::Avx512Vnni : kIsX86 ? Extension::AvxVnni : Extension::NeonDot))
      return bits == 8 ? kQuantizedKernels<8, true> : kQuantizedKernels<4, true>;
  }
  return bits == 8 ? kQuantizedKernels<8, false> : kQuantizedKernels<4, false>;
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
