#include "kernels/cpu/simd/conv/channel_lanes.h"

#include <optional>

#include "kernels/cpu/simd/conv/finite.h"
#include "kernels/cpu/simd/conv/packed_channels.h"

namespace wick::cpu::WICK_SIMD {
namespace {

/// Where a correlator reads its source, and which taps it leaves out.
struct Reading {
  bool is_in_place;
  Trim trim;
};

template <class T>
Reading fastest_reading(const Correlation& shape, const Images<T>& source) {
  // The planes of more channels than this can evict each other from the first-level cache.
  constexpr int64_t kFewPlanes = 8;
  // A larger window has so many kinds of border that a padded copy is quicker.
  constexpr int64_t kMostTrimmedTaps = 9;
  const bool is_interleaved = source.strides.channel == 1;
  // A tile returns to each line of its windows for every channel, so those lines must spread over that cache's sets.
  const int64_t pixel_bytes = source.strides.column * shape.across.source_step * int64_t{sizeof(T)};
  const bool stays_in_cache =
      is_interleaved ? shape.taps() == 1 || pixel_bytes % 512 != 0 : shape.sources <= kFewPlanes;
  if (!shape.reads_outside()) return {stays_in_cache, Trim::None};
  if (stays_in_cache && shape.sources >= kLineFloats && shape.taps() <= kMostTrimmedTaps) return {true, Trim::All};
  return {false, Trim::Edges};
}

/// It gives exactly the terms of Note [Correlations], which matters if a weight is not finite.
Reading exact_reading(const Correlation& shape) { return {false, shape.is_padded ? Trim::None : Trim::All}; }

/// One thread's state for `correlate_in_channel_lanes`.
template <class T>
class ChannelCorrelator {
 public:
  ChannelCorrelator(const Correlation& shape, const Operands<T>& operands, const Region& largest, Reading reading)
      : shape_(shape),
        operands_(operands),
        // Phases divide the taps among them, and each product should still have a long inner dimension.
        block_sources_(
            even_size(shape.sources,
                      std::max<int64_t>((shape.steps_through_target() ? 2 : 1) * kChannelBlockTaps / shape.taps(), 1))),
        patches_(operands.source.every(shape.down.source_step, shape.across.source_step)),
        sums_(operands.target) {
    if (!reading.is_in_place) {
      make_room_for_patches(largest);
    }
    if (operands.target.strides.channel != 1) {
      make_room_for_sums(largest);
    } else {
      // Short sums leave room for more targets, so that the rows of the target are written from end to end.
      block_targets_ *= std::max<int64_t>(kChannelBlockTaps / (block_sources_ * shape.taps()), 1);
    }
    if (!operands.packed) {
      weights_.emplace(block_sources_ * shape.taps(), std::min(shape.targets, block_targets_),
                       shape.targets % kLanes<T> != 0);
    }
    list_phases(reading.trim);
    const auto has_every_tap = [](const PhaseTables& phase) { return phase.has_every_tap; };
    is_exact_ = shape.is_padded ? std::ranges::all_of(phases_, has_every_tap)
                                : reading.trim == Trim::All || !shape.reads_outside();
    if (is_exact_ && !buffer_ && !shape.leaves_gaps()) in_registers_ = operands.in_registers;
  }

  /// Returns the targets that it has left, which it does if a weight may not be finite and the reading is not exact.
  Span correlate(const Region& region, int64_t group, Span targets) {
    if (copy_) copy_->load(operands_.source.from(0, group * shape_.sources), shape_.sources, as_copied(region));
    const Images<const T> patches =
        copy_ ? patches_
              : patches_.from(region.images.first, group * shape_.sources, region.rows.first, region.columns.first);
    list_pixels_of(region);
    const Span rows = shape_.down.target_span(region.rows);
    const Span columns = shape_.across.target_span(region.columns);
    for (Span block : Spans(targets.count, block_targets_)) {
      block.first += targets.first;
      const Images<T> target =
          operands_.target.from(region.images.first, (group * shape_.targets) + block.first, rows.first, columns.first);
      const Images<T> sums = buffer_ ? sums_ : target;
      const bool is_time_for_source = copy_ ? block.end() == targets.end() : block.first == targets.first;
      const ImageDims sizes{region.images.count, block.count, rows.count, columns.count};
      multiply(sums, patches, group, block,
               is_time_for_source ? upcoming_source(region, group)
               : buffer_          ? upcoming_images<T>(target, sizes)
                                  : Upcoming<T>());
      if (!is_exact_ && !shows_finite_weights(sums, block.count)) return {block.first, targets.end() - block.first};
      if (buffer_) copy_images<T>(sums_, target, sizes);
      if (!operands_.finish || in_registers_) continue;
      (*operands_.finish)({region.images, {(group * shape_.targets) + block.first, block.count}, rows, columns});
    }
    return {targets.end(), 0};
  }

 private:
  /// The offsets for the product of one phase.
  struct PhaseTables : Phase {
    bool has_every_tap;
    /// Empty if the steps are consecutive.
    std::vector<int64_t> patch_steps{};
    /// Empty if the phase has every tap.
    std::vector<int64_t> weight_steps{};
    std::vector<int64_t> patch_pixels{};
    std::vector<int64_t> sum_pixels{};
  };

  void list_phases(Trim trim) {
    for (const Phase& phase : shape_.phases(trim)) {
      PhaseTables& tables = phases_.emplace_back(PhaseTables{phase, std::ssize(phase.taps) == shape_.taps()});
      tables.patch_steps = layout_ ? layout_->offsets_of(block_sources_, phase.taps)
                                   : offsets_in_place(shape_, operands_.source.strides, block_sources_, phase.taps);
      if (!tables.has_every_tap) {
        tables.weight_steps = list_taps(block_sources_, phase.taps, shape_.taps() * kPanelWidth<T>, kPanelWidth<T>);
      } else if (shape_.taps() == 1 && tables.patch_steps[0] == 0 && patches_.strides.channel == 1) {
        tables.patch_steps.clear();
      }
    }
  }

  /// If a sum in each phase is finite, so are the weights that went into it. That is far cheaper than reading them
  /// again.
  bool shows_finite_weights(Images<T> sums, int64_t targets) const {
    bool has_every_tap = false;
    for (const PhaseTables& phase : phases_) {
      if (phase.sum_pixels.empty()) continue;
      if (!all_finite(sums.from(0, 0, phase.row, phase.column).data + phase.sum_pixels.front(), targets)) return false;
      has_every_tap = has_every_tap || phase.has_every_tap;
    }
    return has_every_tap || !shape_.is_padded;
  }

  /// Windows that cover the source between them are copied whole, with no regard to the stride, and pixel by pixel.
  /// That keeps the rows of the copy long, and the reads of a tile in few lines.
  void make_room_for_patches(const Region& largest) {
    const auto covers = [](const CorrelationAxis& axis) { return std::ssize(axis.taps) >= axis.source_step; };
    const bool is_whole = covers(shape_.down) && covers(shape_.across) && shape_.sources >= kLineFloats;
    Correlation& copied = copied_.emplace(shape_);
    if (is_whole) copied.down.source_step = copied.across.source_step = 1;
    layout_.emplace(copied, as_copied(largest), shape_.sources,
                    is_whole ? PatchOrder::Interleaved : order_like(operands_.source));
    const Images<const T> all{copy_.emplace(copied, *layout_, /*reads_gaps=*/false).channel(0), layout_->strides};
    patches_ = is_whole ? all.every(shape_.down.source_step, shape_.across.source_step) : all;
  }

  Region as_copied(const Region& region) const {
    const auto spread = [](Span span, int64_t step) { return Span{span.first * step, ((span.count - 1) * step) + 1}; };
    return {region.images, spread(region.rows, shape_.down.source_step / copied_->down.source_step),
            spread(region.columns, shape_.across.source_step / copied_->across.source_step)};
  }

  /// If the target is not channels last, the sums are computed in a channels-last buffer and copied from there.
  void make_room_for_sums(const Region& largest) {
    const int64_t pixel = std::min(shape_.targets, block_targets_);
    const int64_t row = shape_.across.target_span(largest.columns).count * pixel;
    const int64_t image = shape_.down.target_span(largest.rows).count * row;
    sums_ = {buffer_.emplace(largest.images.count * image).data(), {image, 1, row, pixel}};
    if (shape_.leaves_gaps()) std::fill_n(sums_.data, largest.images.count * image, T{0});
  }

  void list_pixels_of(const Region& region) {
    const int64_t down = shape_.down.target_step;
    const int64_t across = shape_.across.target_step;
    const Images<T> sums = sums_.every(down, across);
    for (PhaseTables& phase : phases_) {
      const Span rows = within(region.rows, phase.rows);
      const Span columns = within(region.columns, phase.columns);
      list_pixels(phase.patch_pixels, {{0, region.images.count}, rows, columns}, patches_.strides);
      list_pixels(phase.sum_pixels, {{0, region.images.count}, rows, columns}, sums.strides);
    }
  }

  /// A block of weights, and the next one if that has to be fetched.
  struct Panels {
    const T* data;
    int64_t stride;
    Upcoming<T> upcoming;
  };

  Panels panels_of(int64_t group, Span sources, Span targets) {
    const bool is_last = sources.end() == shape_.sources;
    const Span next_sources = within({0, shape_.sources}, {is_last ? 0 : sources.end(), block_sources_});
    const Span next_targets = is_last ? within({0, shape_.targets}, {targets.end(), block_targets_}) : targets;
    if (operands_.packed) {
      const int64_t source_size = shape_.taps() * kPanelWidth<T>;
      const int64_t stride = shape_.sources * source_size;
      const auto start = [=](Span from, Span to) {
        return (to.first / kPanelWidth<T> * stride) + (from.first * source_size);
      };
      return {operands_.packed + start(sources, targets),
              stride,
              {operands_.packed, next_sources.count * source_size, ceil_div(next_targets.count, kPanelWidth<T>), stride,
               start(next_sources, next_targets)}};
    }
    const Images<T> weights = operands_.weight.from(group, targets.first, sources.first);
    if (weights.data != packed_) weights_->pack(weights, {1, targets.count, sources.count, shape_.taps()});
    packed_ = weights.data;
    if (next_targets.count == 0) return {weights_->data(), weights_->panel_stride(), {}};
    return {weights_->data(), weights_->panel_stride(),
            upcoming_images<T>(operands_.weight.from(group, next_targets.first, next_sources.first),
                               {1, next_targets.count, next_sources.count, shape_.taps()})};
  }

  /// The part of the source that the region's later rows read, if it is read in place, and otherwise about what the
  /// next region reads.
  Upcoming<T> upcoming_source(const Region& region, int64_t group) const {
    const int64_t step = shape_.down.source_step;
    const int64_t top = std::min(region.rows.first * step, shape_.down.source_size - 1);
    const Images<const T> source = operands_.source.from(region.images.first, group * shape_.sources, top);
    const ImageDims sizes{region.images.count, shape_.sources,
                          std::min(region.rows.count * step, shape_.down.source_size - top), shape_.across.source_size};
    if (region.columns.count < shape_.across.grid_size()) return {};
    Upcoming<T> upcoming = upcoming_images(source, sizes);
    const bool is_whole = region.rows.count == shape_.down.grid_size();
    upcoming.offset =
        !copy_     ? (shape_.down.window().end() - 1) * source.strides.row + (4 * kTileRows * source.strides.column)
        : is_whole ? sizes.image * source.strides.image
                   : sizes.row * source.strides.row;
    return upcoming;
  }

  /// `images` is what to fetch meanwhile, unless the next weights are more.
  void multiply(Images<T> sums, Images<const T> patches, int64_t group, Span targets, Upcoming<T> images) {
    for (const Span sources : Spans(shape_.sources, block_sources_)) {
      const Panels weights = panels_of(group, sources, targets);
      const Upcoming<T> upcoming =
          images.size() > weights.upcoming.size() ? std::exchange(images, {}) : weights.upcoming;
      const bool finishes = in_registers_ && sources.end() == shape_.sources;
      for (const PhaseTables& phase : phases_) {
        if (phase.patch_pixels.empty()) continue;
        T* const out = sums.from(0, 0, phase.row, phase.column).data;
        multiply_block<T>(
            {.rows = std::ssize(phase.patch_pixels),
             .columns = targets.count,
             .depth = sources.count * std::ssize(phase.taps),
             .a = patches.from(0, sources.first).data,
             .a_rows = phase.patch_pixels.data(),
             .a_steps = phase.patch_steps.empty() ? nullptr : phase.patch_steps.data(),
             .b = weights.data,
             .b_steps = phase.weight_steps.empty() ? nullptr : phase.weight_steps.data(),
             .panel_stride = weights.stride,
             .out = out,
             .out_rows = phase.sum_pixels.data(),
             .column_bias = operands_.bias ? operands_.bias + (group * shape_.targets) + targets.first : nullptr,
             .accumulates = sources.first > 0,
             .epilogue = finishes ? in_registers_->from(out - operands_.target.data) : RegisterEpilogue<T>(),
             .upcoming = phase.has_every_tap ? upcoming : Upcoming<T>()});
      }
    }
  }

  const Correlation& shape_;
  const Operands<T>& operands_;
  int64_t block_sources_;
  int64_t block_targets_ = kLineTargets<T>;
  /// These three are empty if the source is read in place. The first has the strides with which it is copied.
  std::optional<Correlation> copied_;
  std::optional<PatchLayout> layout_;
  std::optional<Patches<T>> copy_;
  /// The source or its copy, with a pixel for each position of the grid.
  Images<const T> patches_;
  std::optional<PackedChannels<T>> weights_;
  /// The first weight of the block that `weights_` holds.
  const T* packed_ = nullptr;
  std::vector<PhaseTables> phases_;
  bool is_exact_;
  const RegisterEpilogue<T>* in_registers_ = nullptr;
  std::optional<Scratch<T>> buffer_;
  Images<T> sums_;
};

}  // namespace

template <class T>
void correlate_in_channel_lanes(const Correlation& shape, const Operands<T>& operands) {
  const int64_t threads = shape.threads(kLanes<T>);
  // A block of weights is packed once for each region, so regions are as large as keeps their sums in cache.
  const int64_t pixels = shape.cache_bytes / (shape.steps_through_target() ? 4 : 2) / (kLineTargets<T> * sizeof(T));
  Regions regions(shape, pixels, shape.images);
  // Threads that share a region each copy its patches, and threads that share targets each pack their weights.
  const int64_t source_pixels = regions.largest().pixels() * shape.down.source_step * shape.across.source_step;
  const int64_t unit = operands.packed ? kPanelWidth<T> : kLanes<T>;
  const bool lacks_panels = operands.packed && parts_to_balance(ceil_div(shape.targets, unit), threads) > 1;
  // With packed weights, a thread that keeps to its pixels from layer to layer finds them in its own cache.
  constexpr int64_t kPixelsPerThread = 64;
  const bool has_many_pixels = operands.packed && regions.largest().pixels() >= kPixelsPerThread * threads;
  if (source_pixels > 2 * shape.targets || lacks_panels || has_many_pixels) regions.balance(shape.groups, threads);
  const int64_t jobs = regions.count() * shape.groups;
  const int64_t parts = std::min(parts_to_balance(jobs, threads), ceil_div(shape.targets, unit));
  share_out(jobs * parts, threads, [&](int64_t first, int64_t last) {
    ChannelCorrelator<T> fastest(shape, operands, regions.largest(), fastest_reading(shape, operands.source));
    std::optional<ChannelCorrelator<T>> exact;
    for (int64_t item = first; item < last; ++item) {
      const Region region = regions[item % jobs / shape.groups];
      const Span targets = share_of(shape.targets, item / jobs, parts, unit);
      const Span left = fastest.correlate(region, item % shape.groups, targets);
      if (left.count == 0) continue;
      if (!exact) exact.emplace(shape, operands, regions.largest(), exact_reading(shape));
      exact->correlate(region, item % shape.groups, left);
    }
  });
}

int64_t channel_lanes_packed_size(ImageDims weight) {
  return round_up(weight.image, kPanelWidth<float>) * weight.channel * weight.row * weight.column;
}

void pack_for_channel_lanes(const Filters<float>& weight, ImageDims sizes, float* packed) {
  constexpr int64_t kWidth = kPanelWidth<float>;
  const int64_t taps = sizes.row * sizes.column;
  for (const Span panel : Spans(sizes.image, kWidth)) {
    float* const to = packed + (panel.first * sizes.channel * taps);
    if (panel.count < kWidth) std::fill_n(to, kWidth * sizes.channel * taps, 0.0F);
    copy_images<float>(weight.from(0, panel.first, 0), {to, {0, 1, taps * kWidth, kWidth}},
                       {1, panel.count, sizes.channel, taps});
  }
}

template void correlate_in_channel_lanes(const Correlation&, const Operands<float>&);
template void correlate_in_channel_lanes(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD
