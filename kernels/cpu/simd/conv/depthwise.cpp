#include "kernels/cpu/simd/conv/depthwise.h"

#include "kernels/cpu/simd/conv/depthwise_lanes.h"
#include "kernels/cpu/simd/conv/finite.h"
#include "kernels/cpu/simd/conv/partial_gradients.h"
#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/conv/stage.h"

namespace wick::cpu::WICK_SIMD::depthwise {
namespace {

// The widest region. A gradient's sums are emptied into doubles after each region. See Note [Long sums].
constexpr int64_t kMostColumns = 256;

/// The part of the source that a span of the grid reads.
Span source_span(const CorrelationAxis& axis, Span grid) {
  const Span window = axis.window();
  return {window.first + (grid.first * axis.source_step), ((grid.count - 1) * axis.source_step) + window.count};
}

/// How the work is cut: into regions of one image, and bands of channels. Channels-last tensors are used in place, and
/// the taps that would read outside them are left out. Others pass through stages, a line of channels at a time.
struct Plan {
  Plan(const Correlation& shape, bool uses_tensors, int64_t line, int64_t lanes)
      : is_in_place(uses_tensors),
        band(is_in_place ? shape.groups : line),
        bands(ceil_div(shape.groups, band)),
        threads(threads_for(
            {shape.images, shape.grid_pixels(), shape.taps() + kStepsPerStore, ceil_div(shape.groups, lanes)})),
        // They are tall enough that few of their rows are read twice.
        regions(shape,
                std::max<int64_t>(4 * shape.down.window().count, 16) / shape.down.source_step *
                    std::min(shape.across.grid_size(), kMostColumns),
                1, kMostColumns) {
    regions.balance(bands, threads);
  }

  // Fetching and storing a pixel take about as long as this many taps.
  static constexpr int64_t kStepsPerStore = 8;

  bool is_in_place;
  int64_t band;
  int64_t bands;
  int64_t threads;
  Regions regions;
};

template <class T>
bool is_channels_last(const Operands<T>& operands) {
  return operands.source.strides.channel == 1 && operands.target.strides.channel == 1;
}

/// The filters from `first` on, as an image of one row whose columns are the taps.
template <class T>
Images<T> filter_row(const Filters<T>& filters, int64_t first) {
  return Images<T>{filters.data, {0, filters.group_stride, 0, filters.tap_stride}}.from(0, first);
}

/// One thread's way to the pixels of a region, for a band of channels.
template <class T>
class Walker {
 public:
  Walker(const Correlation& shape, const Operands<T>& operands, const Plan& plan)
      : shape_(shape), operands_(operands), tap_stride_(round_up(plan.band, kStageChannels<T>)) {
    const Region largest = plan.regions.largest();
    if (!plan.is_in_place) {
      source_stage_.emplace(source_span(shape.down, largest.rows).count,
                            source_span(shape.across, largest.columns).count);
      target_stage_.emplace(largest.rows.count * shape.down.target_step,
                            largest.columns.count * shape.across.target_step);
    }
    const ImageDims strides = (source_stage_ ? source_stage_->images() : operands.source).strides;
    const int64_t corner =
        source_stage_ ? (shape.down.window().first * strides.row) + (shape.across.window().first * strides.column) : 0;
    for (const Phase& phase : shape.phases(plan.is_in_place ? Trim::All : Trim::None)) {
      std::vector<TapOffsets>& taps = phases_.emplace_back(PhaseTable{phase}).offsets;
      for (const int64_t offset : offsets_in_place(shape, strides, 1, phase.taps))
        taps.push_back({offset - corner, phase.taps[taps.size()] * tap_stride_});
    }
    const bool is_large =
        shape.images * shape.down.source_size * strides.row * int64_t{sizeof(T)} > 4 * shape.cache_bytes;
    if (plan.is_in_place && is_large && shape.groups <= kMostPrefetchedChannels) list_lines_ahead(strides);
  }

  /// The band's weights, or their gradients, as the micro-kernels take them.
  int64_t weight_count() const { return shape_.taps() * tap_stride_; }
  Images<T> weights_at(T* data) const { return {data, {0, 1, 0, tap_stride_}}; }

  /// Empty if the target is used in place.
  const std::optional<Stage<T>>& target_stage() const { return target_stage_; }

  /// Calls `visit(windows)` for each phase that has pixels in the region.
  template <class Visit>
  void walk(const Region& region, Span band, const Visit& visit) {
    const CorrelationAxis& down = shape_.down;
    const CorrelationAxis& across = shape_.across;
    Images<T> source = operands_.source.from(region.images.first, band.first);
    if (source_stage_) {
      source_stage_->load(source, band.count, down.source_size, across.source_size,
                          {source_span(down, region.rows), source_span(across, region.columns)});
    }
    source =
        source_stage_
            ? source_stage_->images().every(down.source_step, across.source_step)
            : source.every(down.source_step, across.source_step).from(0, 0, region.rows.first, region.columns.first);
    const Images<T> target =
        target_stage_ ? target_stage_->images()
                      : operands_.target.from(region.images.first, band.first, down.target_span(region.rows).first,
                                              across.target_span(region.columns).first);
    for (PhaseTable& phase : phases_) {
      const Region part{{0, 1}, within(region.rows, phase.rows), within(region.columns, phase.columns)};
      if (part.pixels() == 0) continue;
      if (part.rows != phase.listed.rows || part.columns != phase.listed.columns) {
        list_pixels(phase.source_pixels, part, source.strides);
        list_pixels(phase.target_pixels, part, target.every(down.target_step, across.target_step).strides);
        phase.listed = part;
      }
      visit(Windows<T>{source.data, phase.source_pixels.data(), target.from(0, 0, phase.row, phase.column).data,
                       phase.target_pixels.data(), part.pixels(), band.count, phase.offsets, source_ahead_,
                       kPixelsAhead * shape_.across.target_step * target.strides.column});
    }
  }

 private:
  // The processor's own prefetcher does not follow a walk that goes back and forth among neighbouring pixels, unless
  // they are long.
  static constexpr int64_t kPixelsAhead = 16;
  static constexpr int64_t kMostPrefetchedChannels = 256;

  void list_lines_ahead(const ImageDims& strides) {
    const auto last_positions = [](const CorrelationAxis& axis) {
      return Span{axis.window().end() - axis.source_step, axis.source_step};
    };
    const Span rows = last_positions(shape_.down);
    const Span columns = last_positions(shape_.across);
    list_pixels(source_ahead_, {{0, 1}, rows, {columns.first + (kPixelsAhead * columns.count), columns.count}},
                strides);
  }

  struct PhaseTable : Phase {
    std::vector<TapOffsets> offsets{};
    /// The part of a region whose pixels the two lists hold.
    Region listed{};
    std::vector<int64_t> source_pixels{};
    std::vector<int64_t> target_pixels{};
  };

  const Correlation& shape_;
  const Operands<T>& operands_;
  int64_t tap_stride_;
  std::optional<Stage<T>> source_stage_;
  std::optional<Stage<T>> target_stage_;
  std::vector<PhaseTable> phases_;
  std::vector<int64_t> source_ahead_;
};

/// One thread's state for `correlate`.
template <class T>
class Correlator {
 public:
  Correlator(const Correlation& shape, const Operands<T>& operands, const Plan& plan)
      : shape_(shape),
        operands_(operands),
        walker_(shape, operands, plan),
        weights_(walker_.weight_count()),
        bias_(round_up(plan.band, kLanes<T>)),
        in_registers_(plan.is_in_place ? operands.in_registers : nullptr) {}

  /// The gaps that the correlation leaves are zero in a new stage, and stay so.
  void correlate(const Region& region, Span band) {
    if (band != band_) load_filters(band);
    walker_.walk(region, band, [&](const Windows<T>& windows) {
      slide(windows, weights_.data(), bias_.data(),
            in_registers_ ? in_registers_->from(windows.target - operands_.target.data) : RegisterEpilogue<T>());
    });
    const Rectangle area{shape_.down.target_span(region.rows), shape_.across.target_span(region.columns)};
    if (const auto& stage = walker_.target_stage())
      stage->store(operands_.target.from(region.images.first, band.first), band.count, area);
    if (operands_.finish && !in_registers_) (*operands_.finish)({region.images, band, area.rows, area.columns});
  }

 private:
  void load_filters(Span band) {
    band_ = band;
    copy_images<T>(filter_row(operands_.weight, band.first), walker_.weights_at(weights_.data()),
                   {1, band.count, 1, shape_.taps()});
    if (operands_.bias) std::copy_n(operands_.bias + band.first, band.count, bias_.begin());
  }

  const Correlation& shape_;
  const Operands<T>& operands_;
  Walker<T> walker_;
  /// The channels whose weights and bias are at hand.
  Span band_{};
  std::vector<T> weights_;
  std::vector<T> bias_;
  const RegisterEpilogue<T>* in_registers_;
};

/// Writes the gradient that a span of the regions gives a band of channels.
template <class T>
void sum_gradient(const Correlation& shape, const Operands<T>& operands, Walker<T>& walker, const Regions& all,
                  Span regions, Span band, const Filters<T>& gradient) {
  std::vector<T> sums(walker.weight_count());
  std::vector<double> totals(sums.size());
  for (int64_t i = regions.first; i < regions.end(); ++i) {
    const Region region = all[i];
    if (const auto& stage = walker.target_stage()) {
      stage->load(operands.target.from(region.images.first, band.first), band.count, shape.down.target_size,
                  shape.across.target_size, {region.rows, region.columns});
    }
    walker.walk(region, band, [&sums](const Windows<T>& windows) { add_products(windows, sums.data()); });
    for (size_t k = 0; k < sums.size(); ++k) totals[k] += std::exchange(sums[k], 0);
  }
  std::ranges::copy(totals, sums.begin());
  copy_images<T>(walker.weights_at(sums.data()), filter_row(gradient, band.first), {1, band.count, 1, shape.taps()});
}

bool every_window_reaches_inside(const Correlation& shape) {
  return std::ranges::none_of(shape.phases(Trim::All), [](const Phase& phase) { return phase.taps.empty(); });
}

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
  const bool may_trim = !shape.is_padded || all_finite(operands.weight.data, shape.groups * shape.taps());
  const Plan plan(shape, is_channels_last(operands) && may_trim && !shape.leaves_gaps(), kStageChannels<T>, kLanes<T>);
  // Jobs follow the order of memory: a planar image is finished for one band of channels before the next is begun.
  const int64_t run = operands.source.strides.channel == 1 ? 1 : plan.regions.count() / shape.images;
  share_out(plan.regions.count() * plan.bands, plan.threads, [&](int64_t first, int64_t last) {
    Correlator<T> correlator(shape, operands, plan);
    for (int64_t item = first; item < last; ++item) {
      const int64_t first_of_run = item / (run * plan.bands) * run;
      correlator.correlate(plan.regions[first_of_run + (item % run)],
                           span_at(item / run % plan.bands, plan.band, shape.groups));
    }
  });
}

template <class T>
void weight_gradient(const Correlation& shape, const Operands<T>& operands) {
  const auto sum = [&](bool is_in_place) {
    const Plan plan(shape, is_in_place, kStageChannels<T>, kLanes<T>);
    const PartialGradients<T> parts(shape, operands.weight, plan.regions.count(), plan.bands, plan.threads);
    share_out(parts.count() * plan.bands, plan.threads, [&](int64_t first, int64_t last) {
      Walker<T> walker(shape, operands, plan);
      for (int64_t item = first; item < last; ++item) {
        sum_gradient(shape, operands, walker, plan.regions, parts.regions_of(item / plan.bands),
                     span_at(item % plan.bands, plan.band, shape.groups), parts[item / plan.bands]);
      }
    });
    parts.add_up();
  };
  if (is_channels_last(operands) && every_window_reaches_inside(shape)) {
    sum(true);
    // A gradient that is not finite must also meet the padding. It shows in each tap that is inside.
    if (all_finite(operands.weight.data, shape.groups * shape.taps())) return;
  }
  sum(false);
}

template bool suits<float>(const Correlation&);
template bool suits<double>(const Correlation&);
template void correlate(const Correlation&, const Operands<float>&);
template void correlate(const Correlation&, const Operands<double>&);
template void weight_gradient(const Correlation&, const Operands<float>&);
template void weight_gradient(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD::depthwise
