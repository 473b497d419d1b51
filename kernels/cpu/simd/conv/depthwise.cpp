#include "kernels/cpu/simd/conv/depthwise.h"

#include "kernels/cpu/simd/conv/partial_gradients.h"
#include "kernels/cpu/simd/conv/stage.h"
#include "kernels/cpu/simd/vec.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::depthwise {
namespace {

// Enough independent sums to hide their latency: of neighbouring pixels, or of taps for the weight's gradient.
constexpr int kPixelsAtOnce = 7;
constexpr int kTapsAtOnce = 9;
// The widest region, and the longest sum of a gradient before it is emptied into a double. See Note [Long sums].
constexpr int64_t kMostColumns = 256;

/// A tap's offsets in the stage of the source, and in that of the weights.
struct TapOffsets {
  int64_t source;
  int64_t weight;
};

/// Pixels of a stage that are a step apart.
template <class T>
struct Row {
  T* data;
  int64_t step;
};

template <int Pixels, class T>
HWY_INLINE void slide_over(Row<const T> source, const T* weights, ArrayRef<TapOffsets> taps, Vec<T> bias, Row<T> target,
                           int64_t first) {
  Vec<T> sums[Pixels];
#pragma GCC unroll 8
  for (int i = 0; i < Pixels; ++i) sums[i] = bias;
  for (const TapOffsets& tap : taps) {
    const Vec<T> weight = load(weights + tap.weight);
    const T* const pixels = source.data + tap.source + (first * source.step);
#pragma GCC unroll 8
    for (int i = 0; i < Pixels; ++i) sums[i] = mul_add(load(pixels + (i * source.step)), weight, sums[i]);
  }
#pragma GCC unroll 8
  for (int i = 0; i < Pixels; ++i) store(sums[i], target.data + ((first + i) * target.step));
}

/// Writes `count` pixels of `channels`. A last bunch that would be partial overlaps the one before it.
template <class T>
void slide(Row<const T> source, const T* weights, ArrayRef<TapOffsets> taps, const T* bias, Row<T> target,
           int64_t count, int64_t channels) {
  for (const Span lanes : Spans(channels, kLanes<T>)) {
    const Row<const T> from{source.data + lanes.first, source.step};
    const Row<T> to{target.data + lanes.first, target.step};
    const Vec<T> start = bias ? load_first(bias + lanes.first, lanes.count) : Vec<T>(0);
    if (count < kPixelsAtOnce) {
      for (int64_t i = 0; i < count; ++i) slide_over<1>(from, weights + lanes.first, taps, start, to, i);
      continue;
    }
    for (int64_t i = 0; i < count; i += kPixelsAtOnce) {
      slide_over<kPixelsAtOnce>(from, weights + lanes.first, taps, start, to, std::min(i, count - kPixelsAtOnce));
    }
  }
}

/// Adds to the total of each of at most `kTapsAtOnce` taps the products of its pixels with the gradient's.
template <class T>
void add_products(Images<const T> source, Images<const T> gradient, Span rows, int64_t columns,
                  ArrayRef<TapOffsets> taps, int64_t channels, double* totals) {
  std::array<int64_t, kTapsAtOnce> offsets;
  for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = taps[std::min(i, taps.size() - 1)].source;
  for (int64_t lane = 0; lane < channels; lane += kLanes<T>) {
    Vec<T> sums[kTapsAtOnce];
#pragma GCC unroll 9
    for (Vec<T>& sum : sums) sum = 0;
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      const T* pixel = source.from(0, lane, row).data;
      const T* const factors = gradient.from(0, lane, row).data;
      for (int64_t column = 0; column < columns; ++column, pixel += source.strides.column) {
        const Vec<T> factor = load(factors + (column * kStageChannels<T>));
#pragma GCC unroll 9
        for (int i = 0; i < kTapsAtOnce; ++i) sums[i] = mul_add(load(pixel + offsets[i]), factor, sums[i]);
      }
    }
    T stored[kTapsAtOnce][kLanes<T>];
#pragma GCC unroll 9
    for (int i = 0; i < kTapsAtOnce; ++i) store(sums[i], stored[i]);
    for (size_t i = 0; i < taps.size(); ++i) {
      for (int64_t j = 0; j < kLanes<T>; ++j) totals[taps[i].weight + lane + j] += stored[i][j];
    }
  }
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD::depthwise
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD::depthwise {
namespace {

/// The part of the source that a span of the grid reads.
Span source_span(const CorrelationAxis& axis, Span grid) {
  const Span window = axis.window();
  return {window.first + (grid.first * axis.source_step), ((grid.count - 1) * axis.source_step) + window.count};
}

/// Regions of one image, tall enough that few of their rows are staged twice.
Regions regions_of(const Correlation& shape, int64_t lines, int64_t threads) {
  const int64_t rows = std::max<int64_t>(4 * shape.down.window().count, 16) / shape.down.source_step;
  Regions regions(shape, rows * std::min(shape.across.grid_size(), kMostColumns), 1, kMostColumns);
  regions.balance(lines, threads);
  return regions;
}

/// One thread's stages, for a line of channels of one region.
template <class T>
struct Stages {
  Stages(const Correlation& correlation, const Region& largest)
      : shape(correlation),
        source(source_span(shape.down, largest.rows).count, source_span(shape.across, largest.columns).count),
        target(largest.rows.count * shape.down.target_step, largest.columns.count * shape.across.target_step),
        weights(1, shape.taps()) {}

  std::vector<TapOffsets> offsets_of(IntArrayRef taps) const {
    std::vector<TapOffsets> offsets;
    for (const int64_t tap : taps) {
      const int64_t row = shape.down.taps[tap / std::ssize(shape.across.taps)].offset - shape.down.window().first;
      const int64_t column =
          shape.across.taps[tap % std::ssize(shape.across.taps)].offset - shape.across.window().first;
      offsets.push_back({source.at(row, column) - source.at(0, 0), tap * kStageChannels<T>});
    }
    return offsets;
  }

  void load_source(Images<T> images, const Region& region, Span line) const {
    source.load(images.from(region.images.first, line.first), line.count, shape.down.source_size,
                shape.across.source_size,
                {source_span(shape.down, region.rows), source_span(shape.across, region.columns)});
  }

  const Correlation& shape;
  Stage<T> source;
  Stage<T> target;
  Stage<T> weights;
};

/// The filters from `first` on, as an image of one row whose columns are the taps.
template <class T>
Images<T> filter_row(const Filters<T>& filters, int64_t first) {
  return Images<T>{filters.data, {0, filters.group_stride, 0, filters.tap_stride}}.from(0, first);
}

/// One thread's state for `correlate`.
template <class T>
class Correlator {
 public:
  Correlator(const Correlation& shape, const Operands<T>& operands, const Region& largest)
      : shape_(shape), operands_(operands), stages_(shape, largest) {
    for (const Phase& phase : shape.phases()) phases_.push_back({phase, stages_.offsets_of(phase.taps)});
  }

  /// The gaps that the correlation leaves are zero in a new stage, and stay so.
  void correlate(const Region& region, Span line) const {
    stages_.load_source(operands_.source, region, line);
    stages_.weights.load(filter_row(operands_.weight, line.first), line.count, 1, shape_.taps(),
                         {{0, 1}, {0, shape_.taps()}});
    const CorrelationAxis& down = shape_.down;
    const CorrelationAxis& across = shape_.across;
    for (const PhaseTable& phase : phases_) {
      for (int64_t row = 0; row < region.rows.count; ++row) {
        slide<T>({stages_.source.at(row * down.source_step, 0), across.source_step * kStageChannels<T>},
                 stages_.weights.at(0, 0), phase.offsets, operands_.bias ? operands_.bias + line.first : nullptr,
                 {stages_.target.at((row * down.target_step) + phase.row, phase.column),
                  across.target_step * kStageChannels<T>},
                 region.columns.count, line.count);
      }
    }
    stages_.target.store(operands_.target.from(region.images.first, line.first), line.count,
                         {down.target_span(region.rows), across.target_span(region.columns)});
  }

 private:
  struct PhaseTable : Phase {
    std::vector<TapOffsets> offsets;
  };

  const Correlation& shape_;
  const Operands<T>& operands_;
  Stages<T> stages_;
  std::vector<PhaseTable> phases_;
};

/// One thread's state for `weight_gradient`.
template <class T>
class GradientSummer {
 public:
  GradientSummer(const Correlation& shape, const Operands<T>& operands, const Regions& regions)
      : shape_(shape),
        operands_(operands),
        regions_(regions),
        stages_(shape, regions.largest()),
        taps_(stages_.offsets_of(shape.phases().front().taps)) {}

  /// Writes the gradient that a span of the regions gives a line of channels.
  void sum(Span regions, Span line, const Filters<T>& gradient) const {
    const Images<T> windows = stages_.source.images().every(shape_.down.source_step, shape_.across.source_step);
    std::vector<double> totals(shape_.taps() * kStageChannels<T>);
    for (int64_t i = regions.first; i < regions.end(); ++i) {
      const Region region = regions_[i];
      stages_.load_source(operands_.source, region, line);
      stages_.target.load(operands_.target.from(region.images.first, line.first), line.count, shape_.down.target_size,
                          shape_.across.target_size, {region.rows, region.columns});
      for (const Span rows : Spans(region.rows.count, kMostColumns / region.columns.count)) {
        for (const Span taps : Spans(shape_.taps(), kTapsAtOnce)) {
          add_products<T>(windows, stages_.target.images(), rows, region.columns.count,
                          ArrayRef<TapOffsets>(taps_).slice(taps.first, taps.count), line.count, totals.data());
        }
      }
    }
    std::ranges::copy(totals, stages_.weights.at(0, 0));
    stages_.weights.store(filter_row(gradient, line.first), line.count, {{0, 1}, {0, shape_.taps()}});
  }

 private:
  const Correlation& shape_;
  const Operands<T>& operands_;
  const Regions& regions_;
  Stages<T> stages_;
  std::vector<TapOffsets> taps_;
};

bool is_compact(const CorrelationAxis& axis) {
  constexpr int64_t kMostStride = 4;
  constexpr int64_t kMostWindow = 32;
  return std::max(axis.source_step, axis.target_step) <= kMostStride && axis.window().count <= kMostWindow;
}

}  // namespace

template <class T>
bool suits(const Correlation& shape) {
  return shape.sources == 1 && shape.targets == 1 && shape.groups >= kStageChannels<T> / 2 && is_compact(shape.down) &&
         is_compact(shape.across);
}

template <class T>
void correlate(const Correlation& shape, const Operands<T>& operands) {
  const int64_t threads = shape.threads(kLanes<T>);
  const int64_t lines = ceil_div(shape.groups, kStageChannels<T>);
  const Regions regions = regions_of(shape, lines, threads);
  // Jobs follow the order of memory: a planar image is finished for one line of channels before the next is begun.
  const int64_t run = operands.source.strides.channel == 1 ? 1 : regions.count() / shape.images;
  share_out(regions.count() * lines, threads, [&](int64_t first, int64_t last) {
    const Correlator<T> correlator(shape, operands, regions.largest());
    for (int64_t item = first; item < last; ++item) {
      const int64_t first_of_run = item / (run * lines) * run;
      const Span line = span_at(item / run % lines, kStageChannels<T>, shape.groups);
      correlator.correlate(regions[first_of_run + (item % run)], line);
    }
  });
}

template <class T>
void weight_gradient(const Correlation& shape, const Operands<T>& operands) {
  const int64_t threads = shape.threads(kLanes<T>);
  const int64_t lines = ceil_div(shape.groups, kStageChannels<T>);
  const Regions regions = regions_of(shape, lines, threads);
  const PartialGradients<T> parts(shape, operands.weight, regions.count(), lines, threads);
  share_out(parts.count() * lines, threads, [&](int64_t first, int64_t last) {
    const GradientSummer<T> summer(shape, operands, regions);
    for (int64_t item = first; item < last; ++item) {
      summer.sum(parts.regions_of(item / lines), span_at(item % lines, kStageChannels<T>, shape.groups),
                 parts[item / lines]);
    }
  });
  parts.add_up();
}

template bool suits<float>(const Correlation&);
template bool suits<double>(const Correlation&);
template void correlate(const Correlation&, const Operands<float>&);
template void correlate(const Correlation&, const Operands<double>&);
template void weight_gradient(const Correlation&, const Operands<float>&);
template void weight_gradient(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD::depthwise
