#include "kernels/cpu/simd/conv/channel_lanes.h"

#include <optional>

#include "kernels/cpu/simd/conv/finite.h"
#include "kernels/cpu/simd/conv/partial_gradients.h"
#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/gemm/tile.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// The sources times taps of one block of weights: 64 channels of a 3 x 3 window.
constexpr int64_t kChannelBlockTaps = 576;
// The targets of one block: four cache lines, which are one panel or several.
template <class T>
constexpr int64_t kBlockTargets = 256 / sizeof(T);
// For the weight's gradient a region's pixels are the depth of the product.
constexpr int64_t kGradientPixels = 512;
// The targets that share one copy of those pixels.
constexpr int64_t kGradientTargets = 256;

/// The B of a product, whose columns are up to `kBlockTargets` channels of some images and whose rows are their pixels.
template <class T>
class PackedChannels {
 public:
  explicit PackedChannels(int64_t depth, int64_t channels)
      : panel_stride_(checked_mul(depth, kPanelWidth<T>)),
        panels_(ceil_div(std::min(channels, kBlockTargets<T>), kPanelWidth<T>)),
        buffer_(checked_mul(panels_, panel_stride_)) {
    // Uninitialised values in the spare lanes would never reach a result, but a subnormal there slows some processors.
    if (channels % kLanes<T> != 0) std::fill_n(buffer_.data(), panels_ * panel_stride_, T{0});
  }

  void pack(Images<const T> from, ImageDims sizes) const {
    const int64_t row = sizes.column * kPanelWidth<T>;
    for (const Span panel : Spans(sizes.channel, kPanelWidth<T>)) {
      T* const to = &buffer_[panel.first / kPanelWidth<T> * panel_stride_];
      copy_images<T>(from.from(0, panel.first), {to, {sizes.row * row, 1, row, kPanelWidth<T>}},
                     {sizes.image, panel.count, sizes.row, sizes.column});
    }
  }

  const T* data() const { return buffer_.data(); }
  int64_t panel_stride() const { return panel_stride_; }

 private:
  int64_t panel_stride_;
  int64_t panels_;
  Scratch<T> buffer_;
};

template <class T>
PatchOrder order_like(const Images<T>& source) {
  return source.strides.channel == 1 && source.strides.column > 1 ? PatchOrder::Interleaved : PatchOrder::Planar;
}

/// One thread's state for `correlate_in_channel_lanes`.
template <class T>
class ChannelCorrelator {
 public:
  ChannelCorrelator(const Correlation& shape, const Operands<T>& operands, const Region& largest)
      : shape_(shape),
        operands_(operands),
        // Phases divide the taps among them, and each product should still have a long inner dimension.
        block_sources_(
            even_size(shape.sources,
                      std::max<int64_t>((shape.steps_through_target() ? 2 : 1) * kChannelBlockTaps / shape.taps(), 1))),
        layout_(shape, largest, shape.sources, order_like(operands.source)),
        patches_(shape, layout_),
        phases_(list_phases(Trim::Edges)),
        phases_are_exact_(shape.is_padded ? phases_.size() == 1 : !shape.reads_outside()) {
    if (!operands.packed) weights_.emplace(block_sources_ * shape.taps(), shape.targets);
    sums_ = operands.target;
    if (operands.target.strides.channel != 1) make_room_for_sums(largest);
  }

  void correlate(const Region& region, int64_t group, Span targets) {
    patches_.load(operands_.source.from(0, group * shape_.sources), shape_.sources, region);
    list_pixels_of(region, phases_);
    const Span rows = shape_.down.target_span(region.rows);
    const Span columns = shape_.across.target_span(region.columns);
    for (Span block : Spans(targets.count, kBlockTargets<T>)) {
      block.first += targets.first;
      const Images<T> target =
          operands_.target.from(region.images.first, (group * shape_.targets) + block.first, rows.first, columns.first);
      const Images<T> sums = buffer_ ? sums_ : target;
      multiply(sums, phases_, group, block);
      if (!phases_are_exact_ && !shows_finite_weights(sums, block.count))
        multiply(sums, exact_phases(region), group, block);
      if (buffer_) copy_images<T>(sums_, target, {region.images.count, block.count, rows.count, columns.count});
      if (!operands_.finish) continue;
      (*operands_.finish)({region.images, {(group * shape_.targets) + block.first, block.count}, rows, columns});
    }
  }

 private:
  /// The offsets for the product of one phase.
  struct PhaseTables : Phase {
    std::vector<int64_t> patch_steps;
    /// Empty if the phase has every tap.
    std::vector<int64_t> weight_steps{};
    std::vector<int64_t> patch_pixels{};
    std::vector<int64_t> sum_pixels{};
  };

  std::vector<PhaseTables> list_phases(Trim trim) const {
    std::vector<PhaseTables> phases;
    for (const Phase& phase : shape_.phases(trim)) {
      PhaseTables& tables = phases.emplace_back(PhaseTables{phase, layout_.offsets_of(block_sources_, phase.taps)});
      if (std::ssize(phase.taps) == shape_.taps()) continue;
      tables.weight_steps = list_taps(block_sources_, phase.taps, shape_.taps() * kPanelWidth<T>, kPanelWidth<T>);
    }
    return phases;
  }

  /// The phases with exactly the terms of Note [Correlations], which matters if a weight is not finite.
  const std::vector<PhaseTables>& exact_phases(const Region& region) {
    if (exact_phases_.empty()) exact_phases_ = list_phases(shape_.is_padded ? Trim::None : Trim::All);
    list_pixels_of(region, exact_phases_);
    return exact_phases_;
  }

  /// If a sum in each phase is finite, so are the weights that went into it. That is far cheaper than reading them
  /// again.
  bool shows_finite_weights(Images<T> sums, int64_t targets) const {
    bool has_every_tap = false;
    for (const PhaseTables& phase : phases_) {
      if (phase.sum_pixels.empty()) continue;
      if (!all_finite(sums.from(0, 0, phase.row, phase.column).data + phase.sum_pixels.front(), targets)) return false;
      has_every_tap = has_every_tap || std::ssize(phase.taps) == shape_.taps();
    }
    return has_every_tap || !shape_.is_padded;
  }

  /// If the target is not channels last, the sums are computed in a channels-last buffer and copied from there.
  void make_room_for_sums(const Region& largest) {
    const int64_t pixel = std::min(shape_.targets, kBlockTargets<T>);
    const int64_t row = shape_.across.target_span(largest.columns).count * pixel;
    const int64_t image = shape_.down.target_span(largest.rows).count * row;
    sums_ = {buffer_.emplace(largest.images.count * image).data(), {image, 1, row, pixel}};
    if (shape_.leaves_gaps()) std::fill_n(sums_.data, largest.images.count * image, T{0});
  }

  void list_pixels_of(const Region& region, std::vector<PhaseTables>& phases) const {
    const int64_t down = shape_.down.target_step;
    const int64_t across = shape_.across.target_step;
    const Images<T> sums = sums_.every(down, across);
    for (PhaseTables& phase : phases) {
      const Span rows = within(region.rows, phase.rows);
      const Span columns = within(region.columns, phase.columns);
      list_pixels(phase.patch_pixels, {{0, region.images.count}, rows, columns}, layout_.strides);
      list_pixels(phase.sum_pixels, {{0, region.images.count}, rows, columns}, sums.strides);
    }
  }

  /// A block of weights, and the memory in which the next one starts if that has to be fetched.
  struct Panels {
    const T* data;
    int64_t stride;
    std::span<const T> upcoming{};
  };

  Panels panels_of(int64_t group, Span sources, Span targets) {
    if (operands_.packed) {
      const int64_t source_size = shape_.taps() * kPanelWidth<T>;
      const int64_t stride = shape_.sources * source_size;
      const int64_t start = (targets.first / kPanelWidth<T> * stride) + (sources.first * source_size);
      const Span next = within({0, ceil_div(shape_.targets, kPanelWidth<T>) * stride},
                               {start + (sources.count * source_size), block_sources_ * source_size});
      return {operands_.packed + start, stride, {operands_.packed + next.first, static_cast<size_t>(next.count)}};
    }
    const Images<T> weights = operands_.weight.from(group, targets.first, sources.first);
    if (weights.data != packed_) weights_->pack(weights, {1, targets.count, sources.count, shape_.taps()});
    packed_ = weights.data;
    return {weights_->data(), weights_->panel_stride()};
  }

  void multiply(Images<T> sums, const std::vector<PhaseTables>& phases, int64_t group, Span targets) {
    for (const Span sources : Spans(shape_.sources, block_sources_)) {
      const Panels weights = panels_of(group, sources, targets);
      for (const PhaseTables& phase : phases) {
        if (phase.patch_pixels.empty()) continue;
        multiply_block<T>(
            {.rows = std::ssize(phase.patch_pixels),
             .columns = targets.count,
             .depth = sources.count * std::ssize(phase.taps),
             .a = patches_.channel(sources.first),
             .a_rows = phase.patch_pixels.data(),
             .a_steps = phase.patch_steps.data(),
             .b = weights.data,
             .b_steps = phase.weight_steps.empty() ? nullptr : phase.weight_steps.data(),
             .panel_stride = weights.stride,
             .out = sums.from(0, 0, phase.row, phase.column).data,
             .out_rows = phase.sum_pixels.data(),
             .column_bias = operands_.bias ? operands_.bias + (group * shape_.targets) + targets.first : nullptr,
             .accumulates = sources.first > 0,
             .upcoming = phase.weight_steps.empty() && !phase.taps.empty() ? weights.upcoming : std::span<const T>()});
      }
    }
  }

  const Correlation& shape_;
  const Operands<T>& operands_;
  int64_t block_sources_;
  PatchLayout layout_;
  Patches<T> patches_;
  std::optional<PackedChannels<T>> weights_;
  /// The first weight of the block that `weights_` holds.
  const T* packed_ = nullptr;
  std::vector<PhaseTables> phases_;
  bool phases_are_exact_;
  std::vector<PhaseTables> exact_phases_;
  std::optional<Scratch<T>> buffer_;
  Images<T> sums_;
};

/// One thread's state for `weight_gradient_in_channel_lanes`. It sums a block of the gradient, in cache, over regions.
template <class T>
class ChannelGradientSummer {
 public:
  ChannelGradientSummer(const Correlation& shape, const Operands<T>& operands, const Region& largest, int64_t sources,
                        int64_t targets)
      : shape_(shape),
        operands_(operands),
        layout_(shape, largest, sources, order_like(operands.source)),
        patches_(shape, layout_),
        gradients_(largest.pixels(), shape.targets),
        patch_rows_(layout_.offsets_of(sources, shape.phases().front().taps)),
        sum_rows_(patch_rows_.size()),

        sums_(std::ssize(sum_rows_) * round_up(targets, kBlockTargets<T>)) {
    list_offsets(sum_rows_.data(), std::ssize(sum_rows_), kBlockTargets<T>);
  }

  void add(const Region& region, int64_t group, Span sources, Span targets, bool is_first) {
    patches_.load(operands_.source.from(0, (group * shape_.sources) + sources.first), sources.count, region);
    ImageDims sizes{region.images.count, 1, region.rows.count, region.columns.count};
    list_pixels(patch_steps_, {{0, sizes.image}, {0, sizes.row}, {0, sizes.column}}, layout_.strides);
    const Images<T> gradient = operands_.target.from(region.images.first, (group * shape_.targets) + targets.first,
                                                     region.rows.first, region.columns.first);
    for (const Span block : Spans(targets.count, kBlockTargets<T>)) {
      sizes.channel = block.count;
      gradients_.pack(gradient.from(0, block.first), sizes);
      multiply_block<T>({.rows = sources.count * shape_.taps(),
                         .columns = block.count,
                         .depth = region.pixels(),
                         .a = patches_.channel(0),
                         .a_rows = patch_rows_.data(),
                         .a_steps = patch_steps_.data(),
                         .b = gradients_.data(),

                         .panel_stride = gradients_.panel_stride(),
                         .out = sums_of(block),
                         .out_rows = sum_rows_.data(),
                         .accumulates = !is_first});
    }
  }

  void write(Images<T> weights, int64_t sources, int64_t targets) const {
    for (const Span block : Spans(targets, kBlockTargets<T>)) {
      copy_images<T>({sums_of(block), {0, 1, shape_.taps() * kBlockTargets<T>, kBlockTargets<T>}},
                     weights.from(0, block.first), {1, block.count, sources, shape_.taps()});
    }
  }

 private:
  T* sums_of(Span block) const { return &sums_[block.first * std::ssize(sum_rows_)]; }

  const Correlation& shape_;
  const Operands<T>& operands_;
  PatchLayout layout_;
  Patches<T> patches_;
  PackedChannels<T> gradients_;
  std::vector<int64_t> patch_rows_;
  std::vector<int64_t> sum_rows_;
  std::vector<int64_t> patch_steps_;

  Scratch<T> sums_;
};

}  // namespace

template <class T>
void correlate_in_channel_lanes(const Correlation& shape, const Operands<T>& operands) {
  const int64_t threads = shape.threads(kLanes<T>);
  // A block of weights is packed once for each region, so regions are as large as keeps their sums in cache.
  const int64_t pixels = shape.cache_bytes / (shape.steps_through_target() ? 4 : 2) / (kBlockTargets<T> * sizeof(T));
  Regions regions(shape, pixels, shape.images);
  // Threads that share a region each copy its patches, and threads that share targets each pack their weights.
  const int64_t source_pixels = regions.largest().pixels() * shape.down.source_step * shape.across.source_step;
  const int64_t unit = operands.packed ? kPanelWidth<T> : kLanes<T>;
  const bool lacks_panels = operands.packed && parts_to_balance(ceil_div(shape.targets, unit), threads) > 1;
  if (source_pixels > 2 * shape.targets || lacks_panels) regions.balance(shape.groups, threads);
  const int64_t jobs = regions.count() * shape.groups;
  const int64_t parts = std::min(parts_to_balance(jobs, threads), ceil_div(shape.targets, unit));
  share_out(jobs * parts, threads, [&](int64_t first, int64_t last) {
    ChannelCorrelator<T> correlator(shape, operands, regions.largest());
    for (int64_t item = first; item < last; ++item) {
      correlator.correlate(regions[item % jobs / shape.groups], item % shape.groups,
                           share_of(shape.targets, item / jobs, parts, unit));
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

template <class T>
void weight_gradient_in_channel_lanes(const Correlation& shape, const Operands<T>& operands) {
  const int64_t threads = shape.threads(kLanes<T>);
  const int64_t sources = even_size(shape.sources, std::max<int64_t>(kChannelBlockTaps / shape.taps(), 1));
  const int64_t targets = std::min<int64_t>(shape.targets, kGradientTargets);
  const int64_t source_blocks = ceil_div(shape.sources, sources);
  const int64_t target_blocks = ceil_div(shape.targets, targets);
  const int64_t jobs = shape.groups * source_blocks * target_blocks;
  Regions regions(shape, kGradientPixels, shape.images);
  regions.balance(jobs, threads);
  const PartialGradients<T> parts(shape, operands.weight, regions.count(), jobs, threads);
  share_out(parts.count() * jobs, threads, [&](int64_t first, int64_t last) {
    ChannelGradientSummer<T> summer(shape, operands, regions.largest(), sources, targets);
    for (int64_t item = first; item < last; ++item) {
      const int64_t group = item % jobs / (source_blocks * target_blocks);
      const Span source_span = span_at(item / target_blocks % source_blocks, sources, shape.sources);
      const Span target_span = span_at(item % target_blocks, targets, shape.targets);
      const Span span = parts.regions_of(item / jobs);
      for (int64_t i = 0; i < span.count; ++i) {
        summer.add(regions[span.first + i], group, source_span, target_span, i == 0);
      }
      summer.write(parts[item / jobs].from(group, target_span.first, source_span.first), source_span.count,
                   target_span.count);
    }
  });
  parts.add_up();
}

template void correlate_in_channel_lanes(const Correlation&, const Operands<float>&);
template void correlate_in_channel_lanes(const Correlation&, const Operands<double>&);
template void weight_gradient_in_channel_lanes(const Correlation&, const Operands<float>&);
template void weight_gradient_in_channel_lanes(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD
