#include "kernels/cpu/simd/conv/winograd/output_check.h"

#include <bit>

#include "kernels/cpu/simd/conv/winograd/accuracy.h"
#include "kernels/cpu/simd/conv/winograd/maxima.h"
#include "kernels/cpu/simd/conv/winograd/transforms.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::winograd {
namespace {

using V = Vec<float>;

// The safety margin for the lower bound, in standard deviations of the error. Both the bound and the error are worst
// cases: the true sum is several times its bound, unless the window is nonzero only under weights of about
// `kSmallWeight`.
constexpr float kOutputDeviations = 2.5F;
// The square of a smaller value would underflow, so a pixel that is not zero counts as at least this large.
constexpr float kLeastPeak = 0x1p-60F;

/// Along one axis, the variance that input m of a tile gives its output i, at [m][i]. In the terms of Note [Winograd]
/// it is the sum over the planes p of (A[p][i] |G[p]| B[m][p])^2 / 3.
constexpr float kExposure[kPlaneSide][kTileSide] = {{0.34F, 0, 0, 0},
                                                    {1.11F, 0.65F, 0.52F, 0.99F},
                                                    {4.19F, 1.11F, 0.65F, 0.52F},
                                                    {0.52F, 0.65F, 1.11F, 4.19F},
                                                    {0.99F, 0.52F, 0.65F, 1.11F},
                                                    {0, 0, 0, 0.34F}};

/// For each of some pixels, over its channels: the sum of their sizes, that of their squares, and the greatest size.
struct PixelSizes {
  PixelSizes from(int64_t pixel) const { return {sums + pixel, squares + pixel, peaks + pixel}; }

  float* sums;
  float* squares;
  float* peaks;
};

/// The same in each lane.
struct LaneSizes {
  HWY_INLINE void add(V values) {
    sums = sums + abs(values);
    squares = mul_add(values, values, squares);
    peaks = larger(peaks, abs(values));
  }

  V sums;
  V squares;
  V peaks;
};

template <int Channels>
HWY_INLINE void add_lanes(const float* pixels, int64_t channel_stride, int64_t lanes, PixelSizes to) {
  LaneSizes sizes{load(to.sums), load(to.squares), load(to.peaks)};
#pragma GCC unroll 4
  for (int i = 0; i < Channels; ++i) sizes.add(load_first(pixels + (i * channel_stride), lanes));
  store(sizes.sums, to.sums);
  store(sizes.squares, to.squares);
  store(sizes.peaks, to.peaks);
}

template <int Channels>
HWY_INLINE void add_channels(const float* pixels, int64_t channel_stride, int64_t count, PixelSizes to) {
  int64_t i = 0;
  for (; i + kLanes<float> <= count; i += kLanes<float>)
    add_lanes<Channels>(pixels + i, channel_stride, kLanes<float>, to.from(i));
  if (i < count) add_lanes<Channels>(pixels + i, channel_stride, count - i, to.from(i));
}

/// For pixels that are adjacent in each channel. It may write zeros to a vector's worth of sizes after theirs.
void measure_along_pixels(Images<const float> row, int64_t channels, int64_t count, PixelSizes to) {
  constexpr int kChannelsAtOnce = 4;
  for (float* const sizes : {to.sums, to.squares, to.peaks}) std::fill_n(sizes, round_up(count, kLanes<float>), 0.0F);
  int64_t channel = 0;
  for (; channel + kChannelsAtOnce <= channels; channel += kChannelsAtOnce)
    add_channels<kChannelsAtOnce>(row.from(0, channel).data, row.strides.channel, count, to);
  for (; channel < channels; ++channel) add_channels<1>(row.from(0, channel).data, row.strides.channel, count, to);
}

/// For any strides. It is quick if the channels are adjacent.
void measure_along_channels(Images<const float> row, int64_t channels, int64_t count, PixelSizes to) {
  const int64_t in_vectors = row.strides.channel == 1 ? channels - (channels % kLanes<float>) : 0;
  for (int64_t i = 0; i < count; ++i) {
    const float* const pixel = row.from(0, 0, 0, i).data;
    LaneSizes sizes{0, 0, 0};
    for (int64_t channel = 0; channel < in_vectors; channel += kLanes<float>) sizes.add(load(pixel + channel));
    float sum = sum_of_lanes(sizes.sums);
    float squares = sum_of_lanes(sizes.squares);
    float peak = greatest_lane(sizes.peaks);
    for (int64_t channel = in_vectors; channel < channels; ++channel) {
      const float size = std::abs(pixel[channel * row.strides.channel]);
      sum += size;
      squares += size * size;
      peak = std::max(peak, size);
    }
    to.sums[i] = sum;
    to.squares[i] = squares;
    to.peaks[i] = peak;
  }
}

/// Replaces each peak with the variance that its pixel causes. The peak times the 2-norm bounds the 2-norm of the
/// squares.
void estimate_variances(const FilterProfile& profile, int64_t count, PixelSizes sizes) {
  for (int64_t i = 0; i < count; i += kLanes<float>) {
    const V sum = load(sizes.sums + i);
    const V peak = select(sum == 0, 0, larger(load(sizes.peaks + i), kLeastPeak));
    const V squares = maximum(load(sizes.squares + i), peak * peak);
    store(squares, sizes.squares + i);
    store(mul_add(peak * sqrt(squares), profile.energy, sum * sum * profile.drift), sizes.peaks + i);
  }
}

// The four outputs of a row of a tile, which are one vector on any target that has vectors.
using QuadTag = hn::CappedTag<float, kTileSide>;
using Quad = hn::Vec<QuadTag>;
constexpr int64_t kQuadLanes = std::min(kLanes<float>, kTileSide);

/// A tile's first pixel in each of the maps.
struct TileMaps {
  const float* sums;
  const float* squares;
  const float* variances;
  int64_t row_stride;
};

HWY_INLINE Quad sum_of_three(const float* row) {
  return hn::Add(hn::Add(hn::LoadU(QuadTag(), row), hn::LoadU(QuadTag(), row + 1)), hn::LoadU(QuadTag(), row + 2));
}

/// A bit for each output of the tile that passes, row by row. `shortfalls` has one for each output.
unsigned passing_outputs(TileMaps maps, const float* shortfalls, float margin) {
  const QuadTag tag;
  unsigned bits = 0;
  for (int64_t column = 0; column < kTileSide; column += kQuadLanes) {
    Quad sums[kPlaneSide];
    Quad squares[kPlaneSide];
    Quad variances[kPlaneSide];
#pragma GCC unroll 6
    for (int64_t m = 0; m < kPlaneSide; ++m) {
      const int64_t row = m * maps.row_stride;
      sums[m] = sum_of_three(maps.sums + row + column);
      squares[m] = sum_of_three(maps.squares + row + column);
      variances[m] = hn::Zero(tag);
#pragma GCC unroll 6
      for (int64_t n = 0; n < kPlaneSide; ++n) {
        variances[m] =
            hn::MulAdd(hn::Set(tag, maps.variances[row + n]), hn::LoadU(tag, &kExposure[n][column]), variances[m]);
      }
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < kTileSide; ++i) {
      Quad variance = hn::Zero(tag);
#pragma GCC unroll 6
      for (int64_t m = 0; m < kPlaneSide; ++m)
        variance = hn::MulAdd(variances[m], hn::Set(tag, kExposure[m][i]), variance);
      const Quad sum = hn::Add(hn::Add(sums[i], sums[i + 1]), sums[i + 2]);
      const Quad norm = hn::Sqrt(hn::Add(hn::Add(squares[i], squares[i + 1]), squares[i + 2]));
      const int64_t first = (i * kTileSide) + column;
      const Quad bound =
          hn::NegMulAdd(hn::LoadU(tag, shortfalls + first), norm, hn::Mul(sum, hn::Set(tag, kSmallWeight)));
      std::array<uint8_t, 8> passes{};
      hn::StoreMaskBits(tag, hn::Ge(bound, hn::Mul(hn::Sqrt(variance), hn::Set(tag, margin))), passes.data());
      bits |= unsigned{passes[0]} << first;
    }
  }
  return bits;
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD::winograd
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD::winograd {
namespace {

/// For each output of a tile along one axis, a bit for each position of its window that is inside the source.
std::array<size_t, kTileSide> taps_inside(const CorrelationAxis& axis, int64_t first_output) {
  const Span inside = within({first_output + axis.window().first, kPlaneSide}, {0, axis.source_size});
  const size_t bits = ((size_t{1} << inside.count) - 1) << inside.first;
  return {bits & 7, (bits >> 1) & 7, (bits >> 2) & 7, (bits >> 3) & 7};
}

}  // namespace

OutputCheck::OutputCheck(const Correlation& shape, const FilterProfile& profile, const Region& largest,
                         int64_t roundings)
    : shape_(shape),
      profile_(profile),
      margin_(kOutputDeviations * kRounding / kTolerance *
              std::sqrt(static_cast<float>(roundings) + kTransformRoundings)),
      row_stride_((largest.columns.count * kTileSide) + 2),
      map_size_((((largest.rows.count * kTileSide) + 2) * row_stride_) + kLanes<float>),
      sizes_(3 * map_size_),
      sums_(map_size_),
      squares_(map_size_),
      variances_(map_size_) {
  std::fill_n(sizes_.data(), 3 * map_size_, 0.0F);
}

std::span<const Pixel> OutputCheck::uncertain_pixels(Images<const float> source, const Region& region) {
  uncertain_.clear();
  const auto reach_of = [](Span tiles, const CorrelationAxis& axis) {
    return Span{axis.window().first + (tiles.first * kTileSide), (tiles.count * kTileSide) + 2};
  };
  for (int64_t image = region.images.first; image < region.images.end(); ++image) {
    map_area(source.from(image, 0), {reach_of(region.rows, shape_.down), reach_of(region.columns, shape_.across)});
    for (int64_t row = 0; row < region.rows.count; ++row) {
      for (int64_t column = 0; column < region.columns.count; ++column) {
        check_tile({image, (region.rows.first + row) * kTileSide, (region.columns.first + column) * kTileSide},
                   ((row * row_stride_) + column) * kTileSide);
      }
    }
  }
  return uncertain_;
}

void OutputCheck::map_area(Images<const float> image, Rectangle area) const {
  for (float* const map : {sums_.data(), squares_.data(), variances_.data()}) std::fill_n(map, map_size_, 0.0F);
  const Span rows = within(area.rows, {0, shape_.down.source_size});
  const Span columns = within(area.columns, {0, shape_.across.source_size});
  const int64_t pixels = rows.count * columns.count;
  if (pixels == 0) return;
  const Images<const float> inside = image.from(0, 0, area.rows.first + rows.first, area.columns.first + columns.first);
  const PixelSizes sizes{&sizes_[0], &sizes_[map_size_], &sizes_[2 * map_size_]};
  const auto measure = inside.strides.column == 1 ? measure_along_pixels : measure_along_channels;
  const int64_t run = inside.strides.row == columns.count * inside.strides.column ? pixels : columns.count;
  for (int64_t first = 0; first < pixels; first += run)
    measure(inside.from(0, 0, first / columns.count), shape_.sources, run, sizes.from(first));
  estimate_variances(profile_, pixels, sizes);
  for (int64_t row = 0; row < rows.count; ++row) {
    const PixelSizes from = sizes.from(row * columns.count);
    const int64_t place = ((rows.first + row) * row_stride_) + columns.first;
    std::copy_n(from.sums, columns.count, &sums_[place]);
    std::copy_n(from.squares, columns.count, &squares_[place]);
    std::copy_n(from.peaks, columns.count, &variances_[place]);
  }
}

void OutputCheck::check_tile(Pixel corner, int64_t place) {
  constexpr int64_t kOutputs = kTileSide * kTileSide;
  const auto rows = taps_inside(shape_.down, corner.row);
  const auto columns = taps_inside(shape_.across, corner.column);
  std::array<float, kOutputs> shortfalls;
#pragma GCC unroll 16
  for (int64_t i = 0; i < kOutputs; ++i)
    shortfalls[i] = profile_.shortfall[rows[i / kTileSide]][columns[i % kTileSide]];
  const unsigned passing =
      passing_outputs({&sums_[place], &squares_[place], &variances_[place], row_stride_}, shortfalls.data(), margin_);
  for (unsigned failing = passing ^ ((1U << kOutputs) - 1); failing != 0; failing &= failing - 1) {
    const int64_t i = std::countr_zero(failing);
    const Pixel pixel{corner.image, corner.row + (i / kTileSide), corner.column + (i % kTileSide)};
    if (pixel.row < shape_.down.target_size && pixel.column < shape_.across.target_size) uncertain_.push_back(pixel);
  }
}

}  // namespace wick::cpu::WICK_SIMD::winograd
