#include "kernels/cpu/simd/conv/winograd/filter_profile.h"

#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/conv/winograd/maxima.h"
#include "kernels/cpu/simd/conv/winograd/transforms.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::winograd {
namespace {

using V = Vec<float>;
using Taps = std::array<V, kTaps>;

// With the sizes that the output check lets through, these keep every product and sum within float's normal range.
constexpr float kLeastMean = 0x1p-50F;
constexpr float kGreatestMean = 0x1p40F;

/// A vector of filters, in a buffer that has a cache line of them for each source and tap.
struct FilterLanes {
  HWY_INLINE V at(int64_t source, int64_t tap) const { return load(data + (((source * kTaps) + tap) * kLineFloats)); }

  const float* data;
  int64_t sources;
};

HWY_INLINE Taps zero_taps() { return {0, 0, 0, 0, 0, 0, 0, 0, 0}; }

HWY_INLINE V total_of(const Taps& taps) {
  V total = 0;
  for (const V tap : taps) total = total + tap;
  return total;
}

HWY_INLINE void raise(float& greatest, V values) { greatest = std::max(greatest, greatest_lane(values)); }

/// Whether one of the filters that `among` marks has whole numbers only.
bool has_whole_filter(FilterLanes filters, Mask<float> among) {
  for (int64_t source = 0; source < filters.sources && any_of(among); ++source) {
    for (int64_t tap = 0; tap < kTaps; ++tap)
      among = among & (trunc(filters.at(source, tap)) == filters.at(source, tap));
  }
  return any_of(among);
}

/// Sums over the sources.
struct Sums {
  V sizes;
  /// Of the root of each source's sizes.
  V roots;
  Taps signed_sums;
  /// The greatest size that each of those had on the way.
  Taps peaks;
};

HWY_INLINE Sums sums_of(FilterLanes filters) {
  constexpr int64_t kSourcesPerLook = 16;
  Sums sums{0, 0, zero_taps(), zero_taps()};
  for (const Span span : Spans(filters.sources, kSourcesPerLook)) {
    for (int64_t source = span.first; source < span.end(); ++source) {
      V sizes = 0;
#pragma GCC unroll 9
      for (int64_t tap = 0; tap < kTaps; ++tap) {
        sizes = sizes + abs(filters.at(source, tap));
        sums.signed_sums[tap] = sums.signed_sums[tap] + filters.at(source, tap);
      }
      sums.sizes = sums.sizes + sizes;
      sums.roots = sums.roots + sqrt(sizes);
    }
#pragma GCC unroll 9
    for (int64_t tap = 0; tap < kTaps; ++tap) sums.peaks[tap] = larger(sums.peaks[tap], abs(sums.signed_sums[tap]));
  }
  return sums;
}

/// Sums of squares over the sources, of scaled weights.
struct Squares {
  V energies;
  Taps shortfalls;
};

HWY_INLINE Squares squares_of(FilterLanes filters, V scale, V small) {
  Squares squares{0, zero_taps()};
  for (int64_t source = 0; source < filters.sources; ++source) {
    V energy = 0;
#pragma GCC unroll 9
    for (int64_t tap = 0; tap < kTaps; ++tap) {
      const V size = abs(filters.at(source, tap)) * scale;
      const V shortfall = larger(small - size, 0);
      energy = mul_add(size, size, energy);
      squares.shortfalls[tap] = mul_add(shortfall, shortfall, squares.shortfalls[tap]);
    }
    squares.energies = mul_add(energy, energy, squares.energies);
  }
  return squares;
}

void raise_shortfalls(FilterProfile& profile, const Taps& shortfalls, bool flipped) {
  for (size_t rows = 1; rows < profile.shortfall.size(); ++rows) {
    for (size_t columns = 1; columns < profile.shortfall.size(); ++columns) {
      V sum = 0;
#pragma GCC unroll 9
      for (int64_t tap = 0; tap < kTaps; ++tap) {
        if (((rows >> (tap / 3)) & (columns >> (tap % 3)) & 1) != 0)
          sum = sum + shortfalls[flipped ? kTaps - 1 - tap : tap];
      }
      raise(profile.shortfall[rows][columns], sqrt(sum));
    }
  }
}

/// False if one of the filters must be applied directly. One that is all zero is exact in any case.
bool add_filters(FilterProfile& profile, FilterLanes filters, bool flipped) {
  const auto sources = static_cast<float>(filters.sources);
  const Sums sums = sums_of(filters);
  const Mask<float> is_live = sums.sizes != 0;
  const V mean = sums.sizes / (sources * kTaps);
  const Mask<float> is_in_range = (mean >= kLeastMean) & (mean <= kGreatestMean);
  const Mask<float> has_one_sign = abs(total_of(sums.signed_sums)) > 0.999F * sums.sizes;
  if (any_of(is_live & (has_one_sign | !is_in_range)) || has_whole_filter(filters, is_live)) return false;

  const V mean_root = sums.roots / sources;
  const V scale = select(is_live, kTaps / (mean_root * mean_root), 0);
  const Squares squares = squares_of(filters, scale, select(is_live, kSmallWeight, 0));
  const float of_zero_tap = sources * kSmallWeight * kSmallWeight;
  if (any_of(total_of(squares.shortfalls) > 3 * of_zero_tap)) return false;
  V drift = 0;
  for (int64_t tap = 0; tap < kTaps; ++tap) {
    if (any_of(squares.shortfalls[tap] > 0.9F * of_zero_tap)) return false;
    const V peak = sums.peaks[tap] * scale / sources;
    drift = mul_add(peak, peak, drift);
  }
  raise(profile.drift, drift);
  raise(profile.energy, sqrt(squares.energies));
  raise_shortfalls(profile, squares.shortfalls, flipped);
  return true;
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD::winograd
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD::winograd {
namespace {

std::optional<FilterProfile> profile_line(const float* line, int64_t sources, int64_t targets, bool flipped) {
  FilterProfile profile;
  for (int64_t lane = 0; lane < targets; lane += kLanes<float>) {
    if (!add_filters(profile, {line + lane, sources}, flipped)) return std::nullopt;
  }
  return profile;
}

void merge(FilterProfile& all, const FilterProfile& part) {
  all.energy = std::max(all.energy, part.energy);
  all.drift = std::max(all.drift, part.drift);
  for (size_t rows = 0; rows < all.shortfall.size(); ++rows) {
    for (size_t columns = 0; columns < all.shortfall.size(); ++columns)
      all.shortfall[rows][columns] = std::max(all.shortfall[rows][columns], part.shortfall[rows][columns]);
  }
}

}  // namespace

std::optional<FilterProfile> profile_filters(const Filters<float>& weight, int64_t sources, int64_t targets,
                                             bool flipped, int64_t threads) {
  std::vector<std::optional<FilterProfile>> lines(ceil_div(targets, kLineFloats));
  share_out(std::ssize(lines), threads, [&](int64_t first, int64_t last) {
    const int64_t size = sources * kTaps * kLineFloats;
    const Scratch<float> buffer(size);
    for (int64_t i = first; i < last; ++i) {
      const Span line = span_at(i, kLineFloats, targets);
      if (line.count < kLineFloats) std::fill_n(buffer.data(), size, 0.0F);
      copy_images<float>(weight.from(0, line.first, 0), {buffer.data(), {0, 1, kTaps * kLineFloats, kLineFloats}},
                         {1, line.count, sources, kTaps});
      lines[i] = profile_line(buffer.data(), sources, line.count, flipped);
      if (!lines[i]) return;
    }
  });
  FilterProfile profile;
  for (const std::optional<FilterProfile>& line : lines) {
    if (!line) return std::nullopt;
    merge(profile, *line);
  }
  return profile;
}

}  // namespace wick::cpu::WICK_SIMD::winograd
