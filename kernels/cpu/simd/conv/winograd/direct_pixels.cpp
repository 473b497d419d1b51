#include "kernels/cpu/simd/conv/winograd/direct_pixels.h"

#include "kernels/cpu/patch_layout.h"
#include "kernels/cpu/simd/conv/winograd/transforms.h"
#include "kernels/cpu/simd/gemm/tile.h"

namespace wick::cpu::WICK_SIMD::winograd {
namespace {

// The sources of one product, which bounds the length of a sum in registers.
constexpr int64_t kDirectBlockSources = 64;
constexpr int64_t kPixels = kPanelWidth<float>;
constexpr int64_t kPadding = -1;

}  // namespace

DirectPixels::DirectPixels(const Correlation& shape, const Operands<float>& operands)
    : shape_(shape),
      operands_(operands),
      weight_rows_(shape.targets),
      weight_steps_(list_taps(kDirectBlockSources, shape.phases().front().taps, operands.weight.source_stride,
                              operands.weight.tap_stride)),
      sum_rows_(shape.targets),
      places_(kTaps * kPixels),
      windows_(kDirectBlockSources * kTaps * kPixels),
      sums_(shape.targets * kPixels) {
  list_offsets(weight_rows_.data(), shape.targets, operands.weight.target_stride);
  list_offsets(sum_rows_.data(), shape.targets, kPixels);
}

void DirectPixels::correlate(std::span<const Pixel> pixels, Span targets) {
  for (const Span span : Spans(std::ssize(pixels), kPixels)) {
    const std::span<const Pixel> panel = pixels.subspan(span.first, span.count);
    const int64_t lanes = round_up(span.count, kLanes<float>);
    list_places(panel);
    for (const Span sources : Spans(shape_.sources, kDirectBlockSources)) {
      gather_windows(lanes, sources);
      multiply_block<float>({.rows = targets.count,
                             .columns = lanes,
                             .depth = sources.count * kTaps,
                             .a = operands_.weight.from(0, targets.first, sources.first).data,
                             .a_rows = weight_rows_.data(),
                             .a_steps = weight_steps_.data(),
                             .b = windows_.data(),
                             .out = sums_.data(),
                             .out_rows = sum_rows_.data(),
                             .row_bias = operands_.bias ? operands_.bias + targets.first : nullptr,
                             .accumulates = sources.first > 0});
    }
    for (int64_t i = 0; i < span.count; ++i) {
      const Images<float> to = operands_.target.from(panel[i].image, targets.first, panel[i].row, panel[i].column);
      for (int64_t target = 0; target < targets.count; ++target)
        *to.from(0, target).data = sums_[(target * kPixels) + i];
    }
  }
}

void DirectPixels::list_places(std::span<const Pixel> pixels) {
  std::ranges::fill(places_, kPadding);
  const ImageDims& strides = operands_.source.strides;
  for (int64_t tap = 0; tap < kTaps; ++tap) {
    for (int64_t i = 0; i < std::ssize(pixels); ++i) {
      const int64_t row = pixels[i].row + shape_.down.taps[tap / 3].offset;
      const int64_t column = pixels[i].column + shape_.across.taps[tap % 3].offset;
      if (row < 0 || row >= shape_.down.source_size || column < 0 || column >= shape_.across.source_size) continue;
      places_[(tap * kPixels) + i] =
          (pixels[i].image * strides.image) + (row * strides.row) + (column * strides.column);
    }
  }
}

void DirectPixels::gather_windows(int64_t pixels, Span sources) const {
  float* to = windows_.data();
  for (int64_t source = sources.first; source < sources.end(); ++source) {
    const float* const from = operands_.source.from(0, source).data;
    for (int64_t tap = 0; tap < kTaps; ++tap, to += kPixels) {
      const int64_t* const places = &places_[tap * kPixels];
      for (int64_t i = 0; i < pixels; ++i) to[i] = places[i] == kPadding ? 0 : from[places[i]];
    }
  }
}

}  // namespace wick::cpu::WICK_SIMD::winograd
