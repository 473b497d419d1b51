#include "kernels/cpu/patch_layout.h"

#include <tuple>

namespace wick::cpu {
namespace {

/// The runs along one axis, and for each tap its run and how far into it the tap starts.
struct Runs {
  struct Place {
    size_t run;
    int64_t shift;
  };

  /// A tap joins a run if it starts at most `reach` steps after the run's last tap.
  Runs(const CorrelationAxis& axis, int64_t reach) : places(axis.taps.size()) {
    const int64_t step = axis.source_step;
    std::vector<std::tuple<int64_t, int64_t, size_t>> sorted;
    sorted.reserve(axis.taps.size());
    for (size_t tap = 0; tap < axis.taps.size(); ++tap) {
      const int64_t offset = axis.taps[tap].offset;
      sorted.emplace_back(round_up(offset, step) - offset, offset, tap);
    }
    std::ranges::sort(sorted);
    for (const auto& [residue, offset, tap] : sorted) {
      const int64_t distance = runs.empty() ? 0 : offset - runs.back().first;
      if (runs.empty() || distance % step != 0 || distance / step > runs.back().extra + reach) {
        runs.push_back({offset, 0, 0});
      }
      runs.back().extra = (offset - runs.back().first) / step;
      places[tap] = {runs.size() - 1, runs.back().extra};
    }
  }

  std::vector<PatchLayout::Run> runs;
  std::vector<Place> places;
};

}  // namespace

PatchLayout::PatchLayout(const Correlation& shape, const Region& largest, int64_t channels, PatchOrder order) {
  Runs down(shape.down, largest.rows.count);
  Runs across(shape.across, order == PatchOrder::Gapless ? 0 : largest.columns.count);
  const bool interleaved = order == PatchOrder::Interleaved;
  strides.column = interleaved ? (channels < kLineFloats ? channels : odd_lines(channels)) : 1;
  strides.row =
      checked_mul(largest.columns.count + std::ranges::max(across.runs, {}, &Run::extra).extra, strides.column);

  // The runs of rows lie one under another, and each run of columns has a copy of them all.
  int64_t plane = 0;
  for (Run& run : down.runs) {
    run.offset = plane;
    plane = checked_add(plane, checked_mul(largest.rows.count + run.extra, strides.row));
  }
  if (!interleaved) plane = round_up(plane, kLineFloats);
  for (Run& run : across.runs) {
    run.offset = strides.image;
    strides.image = checked_add(strides.image, plane);
  }
  size = checked_mul(largest.images.count, strides.image);
  strides.channel = interleaved ? 1 : odd_lines(size);
  if (!interleaved) size = checked_mul(channels, strides.channel);

  tap_offsets_.reserve(shape.taps());
  for (const Runs::Place& row : down.places) {
    for (const Runs::Place& column : across.places) {
      tap_offsets_.push_back(down.runs[row.run].offset + (row.shift * strides.row) + across.runs[column.run].offset +
                             (column.shift * strides.column));
    }
  }
  row_runs = std::move(down.runs);
  column_runs = std::move(across.runs);
}

std::vector<int64_t> PatchLayout::offsets_of(int64_t channels, IntArrayRef taps) const {
  std::vector<int64_t> offsets = taps.vec();
  for (int64_t& tap : offsets) tap = tap_offsets_[tap];
  return list_taps(channels, offsets, strides.channel, 1);
}

std::vector<int64_t> offsets_in_place(const Correlation& shape, const ImageDims& strides, int64_t channels,
                                      IntArrayRef taps) {
  const int64_t width = std::ssize(shape.across.taps);
  std::vector<int64_t> offsets = taps.vec();
  for (int64_t& tap : offsets)
    tap =
        (shape.down.taps[tap / width].offset * strides.row) + (shape.across.taps[tap % width].offset * strides.column);
  return list_taps(channels, offsets, strides.channel, 1);
}

std::vector<int64_t> list_taps(int64_t channels, IntArrayRef taps, int64_t channel_stride, int64_t tap_stride) {
  std::vector<int64_t> offsets(channels * taps.size());
  int64_t* next = offsets.data();
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (const int64_t tap : taps) *next++ = (channel * channel_stride) + (tap * tap_stride);
  }
  return offsets;
}

void list_pixels(std::vector<int64_t>& offsets, Region region, const ImageDims& strides) {
  offsets.resize(region.pixels());
  const int64_t step = strides.column;
  int64_t* next = offsets.data();
  for (int64_t image = region.images.first; image < region.images.end(); ++image) {
    for (int64_t row = region.rows.first; row < region.rows.end(); ++row) {
      const int64_t start = (image * strides.image) + (row * strides.row);
      for (int64_t column = region.columns.first; column < region.columns.end(); ++column)
        *next++ = start + (column * step);
    }
  }
}

}  // namespace wick::cpu
