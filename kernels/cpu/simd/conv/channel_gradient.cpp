#include "kernels/cpu/simd/conv/channel_lanes.h"
#include "kernels/cpu/simd/conv/packed_channels.h"
#include "kernels/cpu/simd/conv/partial_gradients.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// A region's pixels are the depth of the product.
constexpr int64_t kGradientPixels = 512;
// Each interleaved pixel is a line of its own, and so many of them stay in the first-level cache.
constexpr int64_t kInterleavedDepth = 128;
// The targets that share one copy of those pixels.
constexpr int64_t kGradientTargets = 256;

/// One thread's state for `weight_gradient_in_channel_lanes`. It sums a block of the gradient, in cache, over regions.
template <class T>
class ChannelGradientSummer {
 public:
  ChannelGradientSummer(const Correlation& shape, const Operands<T>& operands, const Region& largest, int64_t sources,
                        int64_t targets)
      : shape_(shape),
        operands_(operands),
        layout_(shape, largest, sources, order_like(operands.source)),
        patches_(shape, layout_, /*reads_gaps=*/false),
        gradients_(largest.pixels(), std::min(shape.targets, kLineTargets<T>), shape.targets % kLanes<T> != 0),
        patch_rows_(layout_.offsets_of(sources, shape.phases().front().taps)),
        sum_rows_(patch_rows_.size()),
        sums_(std::ssize(sum_rows_) * round_up(targets, kLineTargets<T>)) {
    list_offsets(sum_rows_.data(), std::ssize(sum_rows_), kLineTargets<T>);
  }

  void add(const Region& region, int64_t group, Span sources, Span targets, bool is_first) {
    patches_.load(operands_.source.from(0, (group * shape_.sources) + sources.first), sources.count, region);
    ImageDims sizes{region.images.count, 1, region.rows.count, region.columns.count};
    list_pixels(patch_steps_, {{0, sizes.image}, {0, sizes.row}, {0, sizes.column}}, layout_.strides);
    const Images<T> gradient = operands_.target.from(region.images.first, (group * shape_.targets) + targets.first,
                                                     region.rows.first, region.columns.first);
    for (const Span block : Spans(targets.count, kLineTargets<T>)) {
      sizes.channel = block.count;
      gradients_.pack(gradient.from(0, block.first), sizes);
      const bool is_last = block.end() == targets.count;
      Upcoming<T> next = upcoming_images<T>(gradient.from(0, is_last ? 0 : block.end()),
                                            {sizes.image, kLineTargets<T>, sizes.row, sizes.column});
      if (is_last)
        next.offset = sizes.row == shape_.down.target_size ? sizes.image * gradient.strides.image
                                                           : sizes.row * gradient.strides.row;

      for (const Span pixels :
           Spans(region.pixels(),
                 even_size(region.pixels(), layout_.strides.channel == 1 ? kInterleavedDepth : kGradientPixels))) {
        multiply_block<T>({.rows = sources.count * shape_.taps(),
                           .columns = block.count,
                           .depth = pixels.count,
                           .a = patches_.channel(0),
                           .a_rows = patch_rows_.data(),
                           .a_steps = &patch_steps_[pixels.first],
                           .b = gradients_.data() + (pixels.first * kPanelWidth<T>),
                           .panel_stride = gradients_.panel_stride(),
                           .out = sums_of(block),
                           .out_rows = sum_rows_.data(),
                           .accumulates = !is_first || pixels.first > 0,
                           .upcoming = std::exchange(next, {})});
      }
    }
  }

  void write(Images<T> weights, int64_t sources, int64_t targets) const {
    for (const Span block : Spans(targets, kLineTargets<T>)) {
      copy_images<T>({sums_of(block), {0, 1, shape_.taps() * kLineTargets<T>, kLineTargets<T>}},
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

template void weight_gradient_in_channel_lanes(const Correlation&, const Operands<float>&);
template void weight_gradient_in_channel_lanes(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD
