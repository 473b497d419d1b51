#include "kernels/cpu/simd/conv/winograd/large_pixels.h"

#include <bit>
#include <span>

#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/conv/winograd/transforms.h"
#include "kernels/cpu/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::winograd {
namespace {

// This many large pixels are enough for most of the elements that are too small to pass on their own.
constexpr int64_t kMostLargePixels = 16;
// Searching more candidates for each of them would rarely find a larger one.
constexpr int64_t kMostCandidates = 16;

/// Magnitudes sort as their bit patterns do. With the position in the low bits, one maximum finds both, without a
/// branch.
int64_t position_of_largest(const float* values, std::span<const int64_t> offsets) {
  uint64_t best = 0;
  for (size_t i = 0; i < offsets.size(); ++i)
    best = std::max(best, (uint64_t{std::bit_cast<uint32_t>(values[offsets[i]])} << 33) | i);
  return static_cast<uint32_t>(best);
}

void sum_terms(std::span<const LargePixel> large_pixels, const float* gradients, int64_t shift, float* to) {
  constexpr int64_t kVectors = std::min<int64_t>(kBlockTargets / kLanes<float>, 8);
  for (int64_t first = 0; first < kBlockTargets; first += kVectors * kLanes<float>) {
    Vec<float> sums[kVectors];
#pragma GCC unroll 8
    for (Vec<float>& sum : sums) sum = 0;
    for (const LargePixel& pixel : large_pixels) {
      const float* const factors = gradients + pixel.offset + shift + first;
#pragma GCC unroll 8
      for (int64_t i = 0; i < kVectors; ++i)
        sums[i] = mul_add(abs(load(factors + (i * kLanes<float>))), pixel.size, sums[i]);
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < kVectors; ++i) store(sums[i], to + first + (i * kLanes<float>));
  }
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD::winograd
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD::winograd {

LargePixels::LargePixels(const Correlation& shape, const Operands<float>& operands, const Region& pixels)
    : operands_(operands),
      pixels_(pixels),
      strides_{pixels.rows.count * pixels.columns.count * kBlockTargets, 1, pixels.columns.count * kBlockTargets,
               kBlockTargets},
      gradients_(pixels.images.count * strides_.image) {
  const int64_t top = pixels.rows.first + shape.down.taps.back().offset;
  const int64_t left = pixels.columns.first + shape.across.taps.back().offset;
  const Span rows = within({top, std::max<int64_t>(pixels.rows.count - 2, 0)}, {0, shape.down.source_size});
  const Span columns = within({left, std::max<int64_t>(pixels.columns.count - 2, 0)}, {0, shape.across.source_size});
  const Region inner{{0, pixels.images.count}, rows, columns};
  std::vector<int64_t> in_source;
  std::vector<int64_t> in_gradients;
  list_pixels(in_source, {pixels.images, {top + rows.first, rows.count}, {left + columns.first, columns.count}},
              operands.source.strides);
  list_pixels(in_gradients, inner, strides_);

  // Each one is the largest of a share of the pixels.
  per_source_ = std::min(inner.pixels(), kMostLargePixels);
  large_pixels_.resize(shape.sources * per_source_);
  for (int64_t i = 0; i < per_source_; ++i) {
    const Span share = share_of(inner.pixels(), i, per_source_, 1);
    const std::span<const int64_t> offsets(&in_source[share.first], std::min(share.count, kMostCandidates));
    for (int64_t source = 0; source < shape.sources; ++source) {
      const float* const channel = operands.source.from(0, source).data;
      const int64_t largest = position_of_largest(channel, offsets);
      large_pixels_[(source * per_source_) + i] = {std::abs(channel[offsets[largest]]),
                                                   in_gradients[share.first + largest]};
    }
  }
}

void LargePixels::load_targets(Span targets) const {
  // Uninitialised values in the spare lanes would never reach a result, but a subnormal there slows some processors.
  if (targets.count < kBlockTargets) std::fill_n(gradients_.data(), pixels_.images.count * strides_.image, 0.0F);
  copy_images<float>(
      operands_.target.from(pixels_.images.first, targets.first, pixels_.rows.first, pixels_.columns.first),
      {gradients_.data(), strides_}, {pixels_.images.count, targets.count, pixels_.rows.count, pixels_.columns.count});
}

void LargePixels::sum_sizes(int64_t source, int64_t tap, float* sums) const {
  const int64_t shift = ((2 - (tap / 3)) * strides_.row) + ((2 - (tap % 3)) * strides_.column);
  sum_terms(std::span(large_pixels_).subspan(source * per_source_, per_source_), gradients_.data(), shift, sums);
}

}  // namespace wick::cpu::WICK_SIMD::winograd
