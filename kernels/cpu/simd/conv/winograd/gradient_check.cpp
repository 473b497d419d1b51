#include "kernels/cpu/simd/conv/winograd/gradient_check.h"

#include <bit>
#include <span>
#include <utility>

#include "kernels/cpu/simd/conv/winograd/accuracy.h"
#include "kernels/cpu/simd/conv/winograd/maxima.h"
#include "kernels/cpu/simd/conv/winograd/transforms.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::winograd {
namespace {

using V = Vec<float>;

// The safety margin for an element, in standard deviations of the error. The standard deviation is that of the worst
// positions in the tiles and the worst order of summation.
constexpr float kGradientDeviations = 4;
// 1e4 times the error of a plane's sum of 128 equal products, as a share of the filter's largest sum.
constexpr float kShareOfLargest = 1.0F / 12;
// The square of a smaller norm would underflow, so a channel's norm counts as at least this large.
constexpr float kLeastNorm = 0x1p-55F;
// The number of uncertain elements that are resolved at a time, which is enough for several blocks.
constexpr int64_t kMostUncertain = 1 << 18;
// Starting to check one uncertain element in a band costs about as much as this many products.
constexpr int64_t kProductsPerVisit = 96;

bool is_whole(Images<const float> image, int64_t channels, int64_t rows, int64_t columns) {
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < columns; ++column) {
        const float value = *image.from(0, channel, row, column).data;
        if (std::trunc(value) != value) return false;
      }
    }
  }
  return true;
}

/// For each of `kBlockTargets`.
using TargetLine = std::array<float, kBlockTargets>;

/// Finds the sum of magnitudes that each filter of one source needs in order to pass. Returns false if one of these, or
/// one of the filters' sums, is not finite.
bool find_needs(const float* filters, int64_t targets, const TargetLine& norms, float factor, TargetLine& needs) {
  V poison = 0;
  for (const Span lanes : Spans(targets, kLanes<float>)) {
    V largest = 0;
    V total = load(&norms[lanes.first]) * factor;
    const V of_norms = total;
#pragma GCC unroll 9
    for (int64_t tap = 0; tap < kTaps; ++tap) {
      const V size = abs(load(filters + (tap * kBlockTargets) + lanes.first));
      largest = larger(largest, size);
      total = total + size;
    }
    const Mask<float> is_target{hn::FirstN(Tag<float>(), static_cast<size_t>(lanes.count))};
    poison = poison + select(is_target, total * 0, 0);
    // Nine sums are all zero only if the two channels share no tile.
    store(select(is_target & (largest > 0), larger(of_norms, largest * kShareOfLargest), 0), &needs[lanes.first]);
  }
  return all_of(poison == 0);
}

/// A bit for each target for which neither its sum nor the large pixels' terms reach the magnitude that it needs.
HWY_INLINE uint64_t small_sums(const float* sums, const TargetLine& lower_bounds, int64_t targets,
                               const TargetLine& needs) {
  uint64_t bits = 0;
  for (int64_t lane = 0; lane < targets; lane += kLanes<float>) {
    std::array<uint8_t, 8> small{};
    const V bound = larger(abs(load(sums + lane)), load(&lower_bounds[lane]));
    hn::StoreMaskBits(Tag<float>(), (bound < load(&needs[lane])).raw, small.data());
    bits |= (small[0] | (kLanes<float> > 8 ? uint64_t{small[1]} << 8 : 0)) << lane;
  }
  return bits;
}

/// Writes the uncertain elements among the filters of one source to `next`, and returns their end.
UncertainElement* list_uncertain(const float* filters, int64_t source, Span targets, const LargePixels& large_pixels,
                                 const TargetLine& needs, UncertainElement* next) {
  TargetLine lower_bounds;
  for (int64_t tap = 0; tap < kTaps; ++tap) {
    const auto step = static_cast<int32_t>((source * kTaps) + tap);
    large_pixels.sum_sizes(source, tap, lower_bounds.data());
    for (uint64_t bits = small_sums(filters + (tap * kBlockTargets), lower_bounds, targets.count, needs); bits != 0;
         bits &= bits - 1) {
      const int target = std::countr_zero(bits);
      *next++ = {static_cast<int32_t>(targets.first + target), step, needs[target], 0};
    }
  }
  return next;
}

/// The operands of one band. Its terms are the products of the first `length` elements of a patch and of a gradient.
struct Band {
  const float* patches;
  const int64_t* step_offsets;
  const float* gradients;
  int64_t gradient_stride;
  int64_t length;
};

/// Adds a band's terms to the uncertain elements, moves those that are not cleared to the front, and returns their
/// number.
int64_t add_terms(const Band& band, UncertainElement* uncertain, int64_t count) {
  int64_t kept = 0;
  for (int64_t i = 0; i < count; ++i) {
    const UncertainElement element = uncertain[i];
    const float* const patch = band.patches + band.step_offsets[element.step];
    const float* const gradient = band.gradients + (element.target * band.gradient_stride);
    V sum = 0;
    V sizes = 0;
    for (int64_t at = 0; at < band.length; at += kLanes<float>) {
      const V terms = load(patch + at) * load(gradient + at);
      sum = sum + terms;
      sizes = sizes + abs(terms);
    }
    const float lacking = element.lacking - sum_of_lanes(sizes);
    uncertain[kept] = {element.target, element.step, lacking, element.sum + sum_of_lanes(sum)};
    kept += lacking > 0 ? 1 : 0;
  }
  return kept;
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD::winograd
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD::winograd {
namespace {

float norm_of(double squared_energies) {
  return std::max(static_cast<float>(std::sqrt(std::sqrt(squared_energies))), kLeastNorm);
}

Region largest_of(const std::vector<Region>& bands) {
  Region largest{{0, 1}, {0, 0}, {0, 0}};
  for (const Region& band : bands) {
    largest.rows.count = std::max(largest.rows.count, band.rows.count);
    largest.columns.count = std::max(largest.columns.count, band.columns.count);
  }
  return largest;
}

}  // namespace

bool has_whole_operands(const Correlation& shape, const Operands<float>& operands) {
  for (int64_t image = 0; image < shape.images; ++image) {
    if (!is_whole(operands.source.from(image, 0), shape.groups * shape.sources, shape.down.source_size,
                  shape.across.source_size) ||
        !is_whole(operands.target.from(image, 0), shape.groups * shape.targets, shape.down.target_size,
                  shape.across.target_size))
      return false;
  }
  return true;
}

GradientCheck::GradientCheck(const Correlation& shape, const Operands<float>& operands, const Regions& regions,
                             Span span, Span targets)
    : shape_(shape),
      operands_(operands),
      targets_(targets),
      margin_(kGradientDeviations * kRounding / kTolerance *
              std::sqrt(static_cast<float>(regions.largest().pixels()) + kTransformRoundings)),
      source_energies_(round_up(shape.sources, kLineFloats)),
      target_energies_(round_up(targets.count, kLineFloats)),
      large_pixels_(shape, operands, pixels_of(regions[span.end() - 1], shape)),
      bands_(list_bands(regions, span)),
      layout_(shape, largest_of(bands_), shape.sources, PatchOrder::Planar),
      step_offsets_(layout_.offsets_of(shape.sources, shape.phases().front().taps)),
      patches_(shape, layout_, /*reads_gaps=*/true),
      gradient_stride_(odd_lines(largest_of(bands_).rows.count * layout_.strides.row)),
      gradients_(targets.count * gradient_stride_),
      capacity_(std::min(shape.sources * kTaps * targets.count, kMostUncertain)),
      uncertain_(capacity_) {
  // A product takes several times as long here as in the direct algorithm, but giving up wastes all that has been done.
  for (const Region& band : bands_) budget_ += shape.sources * kTaps * targets.count * band.pixels() / 2;
}

std::vector<Region> GradientCheck::list_bands(const Regions& regions, Span span) const {
  // The pixels that clear most uncertain elements grow as the error does, with the root of their number.
  constexpr double kFewestPixels = 64;
  constexpr double kMostPixels = 512;
  const auto all_pixels = static_cast<double>(span.count * regions.largest().pixels() * kTileSide * kTileSide);
  const auto pixels = static_cast<int64_t>(std::clamp(2 * std::sqrt(all_pixels), kFewestPixels, kMostPixels));
  std::vector<Region> bands;
  for (int64_t i = span.first; i < span.end(); ++i) {
    const auto [images, rows, columns] = pixels_of(regions[i], shape_);
    for (int64_t image = images.first; image < images.end(); ++image) {
      for (const Span band : Spans(rows.count, even_size(rows.count, ceil_div(pixels, columns.count))))
        bands.push_back({{image, 1}, {rows.first + band.first, band.count}, columns});
    }
  }
  return bands;
}

bool GradientCheck::inspect(float* block, Span sources, Span targets) {
  if (count_ + (sources.count * kTaps * targets.count) > capacity_ && !resolve()) return false;
  if (sources.first == 0) large_pixels_.load_targets({targets_.first + targets.first, targets.count});
  TargetLine norms{};
  for (int64_t i = 0; i < targets.count; ++i) norms[i] = norm_of(target_energies_[targets.first + i]);
  TargetLine needs;
  for (int64_t source = sources.first; source < sources.end(); ++source) {
    const float* const filters = weight_block(block).from(0, 0, source - sources.first).data;
    if (!find_needs(filters, targets.count, norms, margin_ * norm_of(source_energies_[source]), needs)) return false;
    count_ = list_uncertain(filters, source, targets, large_pixels_, needs, &uncertain_[count_]) - uncertain_.data();
  }
  return true;
}

bool GradientCheck::resolve() {
  for (size_t i = 0; i < bands_.size() && count_ > 0; ++i) {
    budget_ -= count_ * (bands_[i].pixels() + kProductsPerVisit);
    if (budget_ < 0) return false;
    const int64_t length = load(bands_[i]);
    count_ = add_terms({patches_.channel(0), step_offsets_.data(), gradients_.data(), gradient_stride_, length},
                       uncertain_.data(), count_);
  }
  for (const UncertainElement& element : std::span(uncertain_.data(), std::exchange(count_, 0))) {
    const Images<float> filter = operands_.weight.from(0, targets_.first + element.target, element.step / kTaps);
    *filter.from(0, 0, 0, element.step % kTaps).data = static_cast<float>(element.sum);
  }
  return true;
}

int64_t GradientCheck::load(const Region& band) {
  patches_.load(operands_.source, shape_.sources, band);
  if (band.rows.count != loaded_.rows.count || band.columns.count != loaded_.columns.count)
    std::fill_n(gradients_.data(), targets_.count * gradient_stride_, 0.0F);
  loaded_ = band;
  copy_images<float>(operands_.target.from(band.images.first, targets_.first, band.rows.first, band.columns.first),
                     {gradients_.data(), {0, gradient_stride_, layout_.strides.row, 1}},
                     {1, targets_.count, band.rows.count, band.columns.count});
  return ((band.rows.count - 1) * layout_.strides.row) + band.columns.count;
}

}  // namespace wick::cpu::WICK_SIMD::winograd
