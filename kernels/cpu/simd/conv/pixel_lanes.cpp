#include "kernels/cpu/simd/conv/pixel_lanes.h"

#include <optional>

#include "kernels/cpu/simd/conv/partial_gradients.h"
#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/gemm/dots.h"
#include "kernels/cpu/simd/gemm/tile.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// The sources times taps of one product, which bounds the length of a sum in registers.
constexpr int64_t kPixelBlockTaps = 576;
// Below this many pixels, a region's last vector and the rows that it shares with its neighbours cost too much.
constexpr int64_t kFewestPixels = 256;

/// How the work is cut: into regions of one image, and bundles of groups.
struct Plan {
  Plan(const Correlation& shape, int64_t lanes, int64_t element_size)
      // A bundle has a vector's worth of channels, so that channels last tensors are transposed in whole squares.
      : bundle(std::min(shape.groups, ceil_div(lanes, std::min(shape.sources, shape.targets)))),
        bundles(ceil_div(shape.groups, bundle)),
        threads(shape.threads(lanes)),
        regions(shape, std::max(shape.cache_bytes / (bundle * per_pixel(shape) * element_size), kFewestPixels), 1) {
    regions.balance(bundles, threads);
  }

  /// About how many elements of patches and of the target one group has for each pixel.
  static int64_t per_pixel(const Correlation& shape) {
    const int64_t row_runs = std::min(shape.down.source_step, std::ssize(shape.down.taps));
    return (shape.sources * row_runs * std::ssize(shape.across.taps)) + shape.targets;
  }

  int64_t bundle;
  int64_t bundles;
  int64_t threads;
  Regions regions;
};

/// One thread's patches for a bundle of groups, and its planes of the target if their pixels are not contiguous.
template <class T>
struct Workspace {
  Workspace(const Correlation& shape, const Operands<T>& operands, const Plan& plan)
      : layout(shape, plan.regions.largest(), plan.bundle * shape.sources, PatchOrder::Gapless),
        patches(shape, layout, /*reads_gaps=*/true),
        planes(operands.target) {
    if (operands.target.strides.column == 1 && !shape.steps_through_target()) return;
    const int64_t plane = round_up(plan.regions.largest().pixels(), kLanes<T>);
    planes = {buffer.emplace(plan.bundle * shape.targets * plane).data(), {0, plane, layout.strides.row, 1}};
  }

  PatchLayout layout;
  Patches<T> patches;
  std::optional<Scratch<T>> buffer;
  Images<T> planes;
};

/// One thread's state for `correlate_in_pixel_lanes`.
template <class T>
class PixelCorrelator {
 public:
  PixelCorrelator(const Correlation& shape, const Operands<T>& operands, const Plan& plan)
      : shape_(shape),
        operands_(operands),
        block_sources_(even_size(shape.sources, std::max<int64_t>(kPixelBlockTaps / shape.taps(), 1))),
        space_(shape, operands, plan),
        weight_rows_(shape.targets),
        sum_rows_(shape.targets) {
    const Filters<T>& weight = operands.weight;
    list_offsets(weight_rows_.data(), shape.targets, weight.target_stride);
    list_offsets(sum_rows_.data(), shape.targets, space_.planes.strides.channel);
    for (const Phase& phase : shape.phases()) {
      phases_.push_back({phase, space_.layout.offsets_of(block_sources_, phase.taps),
                         list_taps(block_sources_, phase.taps, weight.source_stride, weight.tap_stride)});
    }
  }

  void correlate(const Region& region, Span groups) {
    space_.patches.load(operands_.source.from(0, groups.first * shape_.sources), groups.count * shape_.sources, region);
    for (const PhaseTables& phase : phases_) {
      const ImageDims sizes{1, groups.count * shape_.targets, within(region.rows, phase.rows).count,
                            within(region.columns, phase.columns).count};
      if (sizes.row == 0 || sizes.column == 0) continue;
      const Images<T> target = operands_.target.from(region.images.first, groups.first * shape_.targets,
                                                     shape_.down.target_span(region.rows).first + phase.row,
                                                     shape_.across.target_span(region.columns).first + phase.column);
      multiply(space_.buffer ? space_.planes : target, phase, region.pixels(), groups);
      if (space_.buffer) {
        copy_images<T>(space_.planes, target.every(shape_.down.target_step, shape_.across.target_step), sizes);
      }
    }
    if (!operands_.finish) return;
    (*operands_.finish)({region.images,
                         {groups.first * shape_.targets, groups.count * shape_.targets},
                         shape_.down.target_span(region.rows),
                         shape_.across.target_span(region.columns)});
  }

 private:
  /// The offsets for the product of one phase.
  struct PhaseTables : Phase {
    std::vector<int64_t> patch_steps;
    std::vector<int64_t> weight_steps;
  };

  void multiply(Images<T> sums, const PhaseTables& phase, int64_t pixels, Span groups) const {
    for (int64_t i = 0; i < groups.count; ++i) {
      const int64_t group = groups.first + i;
      for (const Span sources : Spans(shape_.sources, block_sources_)) {
        multiply_block<T>({.rows = shape_.targets,
                           .columns = pixels,
                           .depth = sources.count * std::ssize(phase.taps),
                           .a = operands_.weight.from(group, 0, sources.first).data,
                           .a_rows = weight_rows_.data(),
                           .a_steps = phase.weight_steps.data(),
                           .b = space_.patches.channel((i * shape_.sources) + sources.first),
                           .b_steps = phase.patch_steps.data(),
                           .out = sums.from(0, i * shape_.targets).data,
                           .out_rows = sum_rows_.data(),
                           .row_bias = operands_.bias ? operands_.bias + (group * shape_.targets) : nullptr,
                           .accumulates = sources.first > 0});
      }
    }
  }

  const Correlation& shape_;
  const Operands<T>& operands_;
  int64_t block_sources_;
  Workspace<T> space_;
  std::vector<int64_t> weight_rows_;
  std::vector<int64_t> sum_rows_;
  std::vector<PhaseTables> phases_;
};

/// One thread's state for `weight_gradient_in_pixel_lanes`.
template <class T>
class PixelGradientSummer {
 public:
  PixelGradientSummer(const Correlation& shape, const Operands<T>& operands, const Plan& plan)
      : shape_(shape), operands_(operands), space_(shape, operands, plan) {
    const std::vector<int64_t> taps = shape.phases().front().taps;
    patch_offsets_ = space_.layout.offsets_of(shape.sources, taps);
    weight_offsets_ = list_taps(shape.sources, taps, operands.weight.source_stride, operands.weight.tap_stride);
  }

  void add(const Filters<T>& sums, const Region& region, Span groups, bool is_first) {
    space_.patches.load(operands_.source.from(0, groups.first * shape_.sources), groups.count * shape_.sources, region);
    Images<T> gradient = operands_.target.from(region.images.first, groups.first * shape_.targets, region.rows.first,
                                               region.columns.first);
    if (space_.buffer) {
      copy_images<T>(gradient, space_.planes,
                     {1, groups.count * shape_.targets, region.rows.count, region.columns.count});
      gradient = space_.planes;
    }
    for (int64_t i = 0; i < groups.count; ++i) {
      const T* const patches = space_.patches.channel(i * shape_.sources);
      for_each_dot<T>(
          std::ssize(patch_offsets_), shape_.targets, region.pixels(),
          [&](int64_t step) { return patches + patch_offsets_[step]; },
          [&](int64_t target) { return gradient.from(0, (i * shape_.targets) + target).data; },
          [&](int64_t step, int64_t target, T dot) {
            T& sum = sums.from(groups.first + i, target, 0).data[weight_offsets_[step]];
            sum = is_first ? dot : sum + dot;
          });
    }
  }

 private:
  const Correlation& shape_;
  const Operands<T>& operands_;
  Workspace<T> space_;
  std::vector<int64_t> patch_offsets_;
  std::vector<int64_t> weight_offsets_;
};

}  // namespace

template <class T>
void correlate_in_pixel_lanes(const Correlation& shape, const Operands<T>& operands) {
  const Plan plan(shape, kLanes<T>, sizeof(T));
  share_out(plan.regions.count() * plan.bundles, plan.threads, [&](int64_t first, int64_t last) {
    PixelCorrelator<T> correlator(shape, operands, plan);
    for (int64_t item = first; item < last; ++item) {
      correlator.correlate(plan.regions[item / plan.bundles], span_at(item % plan.bundles, plan.bundle, shape.groups));
    }
  });
}

template <class T>
void weight_gradient_in_pixel_lanes(const Correlation& shape, const Operands<T>& operands) {
  const Plan plan(shape, kLanes<T>, sizeof(T));
  const PartialGradients<T> parts(shape, operands.weight, plan.regions.count(), plan.bundles, plan.threads);
  share_out(parts.count() * plan.bundles, plan.threads, [&](int64_t first, int64_t last) {
    PixelGradientSummer<T> summer(shape, operands, plan);
    for (int64_t item = first; item < last; ++item) {
      const Span groups = span_at(item % plan.bundles, plan.bundle, shape.groups);
      const Span span = parts.regions_of(item / plan.bundles);
      for (int64_t i = 0; i < span.count; ++i) {
        summer.add(parts[item / plan.bundles], plan.regions[span.first + i], groups, i == 0);
      }
    }
  });
  parts.add_up();
}

template void correlate_in_pixel_lanes(const Correlation&, const Operands<float>&);
template void correlate_in_pixel_lanes(const Correlation&, const Operands<double>&);
template void weight_gradient_in_pixel_lanes(const Correlation&, const Operands<float>&);
template void weight_gradient_in_pixel_lanes(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD
