#include "kernels/cpu/simd/conv/winograd/winograd.h"

#include <cstring>
#include <optional>

#include "kernels/cpu/simd/conv/channel_lanes.h"
#include "kernels/cpu/simd/conv/partial_gradients.h"
#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/conv/winograd/gradient_check.h"
#include "kernels/cpu/simd/conv/winograd/output_check.h"
#include "kernels/cpu/simd/conv/winograd/transforms.h"
#include "kernels/cpu/simd/gemm/tile.h"

namespace wick::cpu::WICK_SIMD::winograd {
namespace {

// The sources whose weights, or whose gradients, are transformed at a time.
constexpr int64_t kBlockSources = 32;
// The longest sum in registers, where the weights are all transformed beforehand.
constexpr int64_t kMostDepth = 256;
// The products with so many tiles take as long as fetching the next weights from beyond the second-level cache.
constexpr int64_t kTilesPerWeightPass = 64;

/// Empty for filters that must be applied directly.
using OptionalProfile = std::optional<FilterProfile>;

/// The correlation with a pixel for each tile.
Correlation in_tiles(Correlation shape) {
  shape.down.target_size = ceil_div(shape.down.target_size, kTileSide);
  shape.across.target_size = ceil_div(shape.across.target_size, kTileSide);
  return shape;
}

int64_t count_tiles(const Correlation& shape) { return shape.images * in_tiles(shape).grid_pixels(); }

/// How the work is cut: into regions of tiles, and shares of the targets.
struct Plan {
  explicit Plan(const Correlation& shape, bool is_packed = false)
      : threads(shape.threads(kLanes<float>)),
        regions(in_tiles(shape), tiles_per_region(shape), shape.images),
        unit(is_packed ? std::max(kPanelWidth<float>, kLineFloats) : kLineFloats) {
    // Threads that share a region each transform its tiles, and threads that share targets each their weights.
    const bool lacks_panels = is_packed && parts_to_balance(ceil_div(shape.targets, unit), threads) > 1;
    if (count_tiles(shape) > shape.targets || lacks_panels) regions.balance(1, threads);
    shares = std::min(parts_to_balance(regions.count(), threads), ceil_div(shape.targets, unit));
    most_targets = std::min(round_up(ceil_div(shape.targets, shares), unit), kBlockTargets);
  }

  /// As many tiles as keep their sources and sums in the cache, unless the weights would then be read too often.
  static int64_t tiles_per_region(const Correlation& shape) {
    const int64_t tile_bytes = kPlanes * (shape.sources + std::min(shape.targets, kBlockTargets)) * sizeof(float);
    const int64_t weight_bytes = kPlanes * shape.sources * shape.targets * sizeof(float);
    if (weight_bytes > shape.cache_bytes) return kTilesPerWeightPass;
    return std::clamp(shape.cache_bytes / tile_bytes, kTilesPerWeightPass / 4, 2 * kTilesPerWeightPass);
  }

  Span targets_of(int64_t share, const Correlation& shape) const {
    return share_of(shape.targets, share, shares, unit);
  }

  int64_t threads;
  Regions regions;
  /// Each share starts at a multiple of this.
  int64_t unit;
  int64_t shares;
  /// The most in one block.
  int64_t most_targets;
};

/// One thread's transform from the weight to planes.
class WeightMapper {
 public:
  WeightMapper(const Filters<float>& weight, int64_t targets, bool flipped) : weight_(weight), flipped_(flipped) {
    if (targets % kLanes<float> != 0) std::fill_n(block_.data(), kBlockSources * kTaps * kBlockTargets, 0.0F);
  }

  void spread(Span sources, Span targets, const Planes& to) const {
    copy_images<float>(weight_.from(0, targets.first, sources.first), weight_block(block_.data()),
                       {1, targets.count, sources.count, kTaps});
    spread_weight_block(block_.data(), sources.count, targets.count, flipped_, to);
  }

 private:
  const Filters<float>& weight_;
  bool flipped_;
  Scratch<float> block_{kBlockSources * kTaps * kBlockTargets};
};

bool is_flipped(const Correlation& shape) { return shape.down.taps[0].offset > shape.down.taps[1].offset; }

Planes weight_planes(int64_t sources, int64_t targets, float* data) {
  Planes planes = Planes::for_matrices(sources, targets, kPanelWidth<float>);
  planes.data = data;
  return planes;
}

/// What `pack` writes: the planes, then the filters as they are for the pixels that are computed directly, and then
/// their profile.
class PackedWeights {
 public:
  PackedWeights(int64_t sources, int64_t targets, float* data)
      : sources_(sources),
        planes_(weight_planes(sources, targets, data)),
        profile_at_(planes_.size() + (targets * sources * kTaps)) {}

  int64_t size() const { return profile_at_ + ceil_div(sizeof(OptionalProfile), sizeof(float)); }
  const Planes& planes() const { return planes_; }
  Filters<float> filters() const { return {planes_.data + planes_.size(), 0, sources_ * kTaps, kTaps, 1}; }

  OptionalProfile profile() const {
    OptionalProfile profile;
    std::memcpy(static_cast<void*>(&profile), planes_.data + profile_at_, sizeof profile);
    return profile;
  }
  void set_profile(const OptionalProfile& profile) const {
    std::memcpy(planes_.data + profile_at_, &profile, sizeof profile);
  }

 private:
  static_assert(std::is_trivially_copyable_v<OptionalProfile>);

  int64_t sources_;
  Planes planes_;
  int64_t profile_at_;
};

void spread_all_weights(const Filters<float>& weight, int64_t all_sources, int64_t all_targets, bool flipped,
                        const Planes& planes, int64_t threads) {
  const int64_t source_blocks = ceil_div(all_sources, kBlockSources);
  share_out(source_blocks * ceil_div(all_targets, kBlockTargets), threads, [&](int64_t first, int64_t last) {
    const WeightMapper mapper(weight, all_targets, flipped);
    for (int64_t item = first; item < last; ++item) {
      const Span sources = span_at(item % source_blocks, kBlockSources, all_sources);
      const Span targets = span_at(item / source_blocks, kBlockTargets, all_targets);
      mapper.spread(sources, targets, planes.from(sources.first, targets.first));
    }
  });
}

std::vector<int64_t> multiples(int64_t count, int64_t stride) {
  std::vector<int64_t> offsets(count);
  list_offsets(offsets.data(), count, stride);
  return offsets;
}

/// One thread's state for `try_to_correlate`.
class Correlator {
 public:
  /// Without `all_weights` it transforms each block of weights as it comes to it.
  Correlator(const Correlation& shape, const Operands<float>& operands, const FilterProfile& profile, const Plan& plan,
             const Planes* all_weights)
      : shape_(shape),
        operands_(operands),
        all_weights_(all_weights),
        tiles_(shape, plan.regions.largest()),
        depth_(all_weights ? round_up(even_size(shape.sources, kMostDepth), kLineFloats) : kBlockSources),
        inputs_(plan.regions.largest().pixels(), shape.sources, depth_),
        sums_(plan.regions.largest().pixels(), plan.most_targets, plan.most_targets),
        input_rows_(multiples(plan.regions.largest().pixels(), inputs_.width)),
        sum_rows_(multiples(plan.regions.largest().pixels(), sums_.width)),
        error_check_(shape, profile, plan.regions.largest(), depth_ + (shape.sources / depth_)) {
    if (all_weights) return;
    weight_mapper_.emplace(operands.weight, shape.targets, is_flipped(shape));
    weights_.emplace(depth_, plan.most_targets, kPanelWidth<float>);
  }

  void correlate(const Region& region, Span targets) {
    const Region pixels = pixels_of(region, shape_);
    const std::span<const Pixel> uncertain = error_check_.uncertain_pixels(operands_.source, region);
    if (std::ssize(uncertain) < pixels.pixels()) {
      tiles_.spread_source(operands_.source, shape_.sources, region, inputs_);
      for (Span block : Spans(targets.count, kBlockTargets)) {
        block.first += targets.first;
        for (const Span sources : Spans(shape_.sources, depth_)) multiply(region.pixels(), sources, block);
        tiles_.gather_target(sums_, operands_.bias ? operands_.bias + block.first : nullptr,
                             operands_.target.from(0, block.first), block.count, region);
        if (uncertain.empty()) finish(pixels, block);
      }
    }
    if (uncertain.empty()) return;
    if (!direct_) direct_.emplace(shape_, operands_);
    direct_->correlate(uncertain, targets);
    finish(pixels, targets);
  }

 private:
  void finish(const Region& pixels, Span targets) const {
    if (operands_.finish) (*operands_.finish)({pixels.images, targets, pixels.rows, pixels.columns});
  }

  Planes weights_of(Span sources, Span targets) const {
    if (all_weights_) return all_weights_->from(sources.first, targets.first);
    weight_mapper_->spread(sources, targets, *weights_);
    return *weights_;
  }

  void multiply(int64_t tiles, Span sources, Span targets) const {
    const Planes inputs = inputs_.from(0, sources.first);
    const Planes weights = weights_of(sources, targets);
    // The operand that was not just computed is not in the cache.
    const Planes& distant = all_weights_ ? weights : inputs;
    const int64_t distant_size = all_weights_ ? sources.count * targets.count : tiles * inputs.width;
    for (int64_t plane = 0; plane < kPlanes; ++plane) {
      multiply_block<float>({.rows = tiles,
                             .columns = targets.count,
                             .depth = sources.count,
                             .a = inputs.plane(plane),
                             .a_rows = input_rows_.data(),
                             .b = weights.plane(plane),
                             .panel_stride = weights.panel_stride,
                             .out = sums_.plane(plane),
                             .out_rows = sum_rows_.data(),
                             .accumulates = sources.first > 0,
                             .upcoming = {distant.plane((plane + 1) % kPlanes), distant_size}});
    }
  }

  const Correlation& shape_;
  const Operands<float>& operands_;
  const Planes* all_weights_;
  TileMapper tiles_;
  int64_t depth_;
  PlaneBuffer inputs_;
  PlaneBuffer sums_;
  std::vector<int64_t> input_rows_;
  std::vector<int64_t> sum_rows_;
  OutputCheck error_check_;
  std::optional<DirectPixels> direct_;
  std::optional<WeightMapper> weight_mapper_;
  std::optional<PlaneBuffer> weights_;
};

void correlate_group(const Correlation& shape, const Operands<float>& operands, const FilterProfile& profile,
                     const Plan& plan) {
  // Transformed weights are four times as large as the weights, so storing them all is worthwhile only for several
  // regions.
  std::optional<PlaneBuffer> buffer;
  if (!operands.packed && plan.shares == 1 && plan.regions.count() > 2) {
    buffer.emplace(shape.sources, shape.targets, kPanelWidth<float>);
    spread_all_weights(operands.weight, shape.sources, shape.targets, is_flipped(shape), *buffer, plan.threads);
  }
  const Planes weights = weight_planes(shape.sources, shape.targets, buffer ? buffer->data : operands.packed);
  share_out(plan.regions.count() * plan.shares, plan.threads, [&](int64_t first, int64_t last) {
    Correlator correlator(shape, operands, profile, plan, weights.data ? &weights : nullptr);
    for (int64_t item = first; item < last; ++item) {
      correlator.correlate(plan.regions[item / plan.shares], plan.targets_of(item % plan.shares, shape));
    }
  });
}

/// One thread's state for `try_weight_gradient`.
class GradientSummer {
 public:
  GradientSummer(const Correlation& shape, const Operands<float>& operands, const Plan& plan)
      : shape_(shape),
        operands_(operands),
        regions_(plan.regions),
        tiles_(shape, regions_.largest()),
        inputs_(regions_.largest().pixels(), shape.sources, kBlockSources),
        gradients_(regions_.largest().pixels(), plan.most_targets, kPanelWidth<float>),
        products_(kBlockSources, plan.most_targets, plan.most_targets),
        input_rows_(multiples(kBlockSources, 1)),
        input_steps_(multiples(regions_.largest().pixels(), inputs_.width)),
        product_rows_(multiples(kBlockSources, products_.width)) {}

  /// Writes the gradient that a span of the regions gives those targets. False if the check gives up.
  bool sum(Span regions, Span targets) const {
    GradientCheck error_check(shape_, operands_, regions_, regions, targets);
    // With one region each block is finished at once, and all can take turns in the same memory.
    const bool keeps_sums = regions.count > 1;
    const Scratch<float> sums(
        kTaps * (keeps_sums ? shape_.sources * round_up(targets.count, kBlockTargets) : kBlockSources * kBlockTargets));
    for (int64_t i = 0; i < regions.count; ++i) {
      const Region region = regions_[regions.first + i];
      tiles_.spread_source(operands_.source, shape_.sources, region, inputs_, error_check.source_energies());
      for (const Span block : Spans(targets.count, kBlockTargets)) {
        const int64_t first_target = targets.first + block.first;
        tiles_.spread_target(operands_.target.from(0, first_target), block.count, region, gradients_,
                             error_check.target_energies() + block.first);
        for (const Span sources : Spans(shape_.sources, kBlockSources)) {
          multiply(region.pixels(), sources, block.count);
          const int64_t filters_before = (block.first * shape_.sources) + (sources.first * kBlockTargets);
          float* const sum = &sums[keeps_sums ? filters_before * kTaps : 0];
          gather_weight_block(products_, sources.count, block.count, /*accumulates=*/i > 0, sum);
          if (i + 1 < regions.count) continue;
          copy_images<float>(weight_block(sum), operands_.weight.from(0, first_target, sources.first),
                             {1, block.count, sources.count, kTaps});
          if (!error_check.inspect(sum, sources, block)) return false;
        }
      }
    }
    return error_check.resolve();
  }

 private:
  void multiply(int64_t tiles, Span sources, int64_t targets) const {
    const Planes inputs = inputs_.from(0, sources.first);
    for (int64_t plane = 0; plane < kPlanes; ++plane) {
      multiply_block<float>({.rows = sources.count,
                             .columns = round_up(targets, kLanes<float>),
                             .depth = tiles,
                             .a = inputs.plane(plane),
                             .a_rows = input_rows_.data(),
                             .a_steps = input_steps_.data(),
                             .b = gradients_.plane(plane),
                             .panel_stride = gradients_.panel_stride,
                             .out = products_.plane(plane),
                             .out_rows = product_rows_.data(),
                             .upcoming = {inputs.plane((plane + 1) % kPlanes), tiles * inputs.width}});
    }
  }

  const Correlation& shape_;
  const Operands<float>& operands_;
  const Regions& regions_;
  TileMapper tiles_;
  PlaneBuffer inputs_;
  PlaneBuffer gradients_;
  PlaneBuffer products_;
  std::vector<int64_t> input_rows_;
  std::vector<int64_t> input_steps_;
  std::vector<int64_t> product_rows_;
};

bool has_dense_window(const CorrelationAxis& axis) {
  return axis.taps.size() == 3 && axis.window().count == 3 && axis.source_step == 1 && axis.target_step == 1;
}

}  // namespace

bool applies(const Correlation& shape) {
  return has_dense_window(shape.down) && has_dense_window(shape.across) &&
         std::min(shape.sources, shape.targets) >= kLineFloats;
}

bool suits(const Correlation& shape) {
  if (!applies(shape)) return false;
  // Costs in multiply-adds for each pair of a source and a target.
  constexpr double kPerTile = 40;
  constexpr double kPerTileAndChannel = 1000;
  constexpr double kPerFilter = 400;
  const double channels = (1.0 / static_cast<double>(shape.sources)) + (1.0 / static_cast<double>(shape.targets));
  const double cost =
      (static_cast<double>(count_tiles(shape)) * (kPerTile + (kPerTileAndChannel * channels))) + kPerFilter;
  return cost < 0.85 * kTaps * static_cast<double>(shape.images * shape.grid_pixels());
}

bool try_to_correlate(const Correlation& shape, const Operands<float>& operands) {
  const Plan plan(shape, operands.packed != nullptr);
  const PackedWeights packed(shape.sources, shape.targets, operands.packed);
  std::vector<FilterProfile> profiles;
  for (int64_t group = 0; group < shape.groups; ++group) {
    const OptionalProfile profile = operands.packed
                                        ? packed.profile()
                                        : profile_filters(group_of(operands, shape, group).weight, shape.sources,
                                                          shape.targets, is_flipped(shape), plan.threads);
    if (!profile) return false;
    profiles.push_back(*profile);
  }
  for (int64_t group = 0; group < shape.groups; ++group) {
    const auto finish_group = [&](TargetBlock block) {
      block.channels.first += group * shape.targets;
      (*operands.finish)(block);
    };
    const FinishImages finish = finish_group;
    Operands<float> own = group_of(operands, shape, group);
    if (operands.finish) own.finish = &finish;
    if (operands.packed) own.weight = packed.filters();
    correlate_group(shape, own, profiles[group], plan);
  }
  return true;
}

int64_t packed_size(ImageDims weight) { return PackedWeights(weight.channel, weight.image, nullptr).size(); }

void pack(const Filters<float>& weight, ImageDims sizes, float* packed) {
  const PackedWeights to(sizes.channel, sizes.image, packed);
  const OptionalProfile profile =
      profile_filters(weight, sizes.channel, sizes.image, /*flipped=*/false, get_num_threads());
  to.set_profile(profile);
  if (!profile) return pack_for_channel_lanes(weight, sizes, packed);
  spread_all_weights(weight, sizes.channel, sizes.image, /*flipped=*/false, to.planes(), get_num_threads());
  copy_images<float>(weight.from(0, 0, 0), to.filters().from(0, 0, 0), {1, sizes.image, sizes.channel, kTaps});
}

bool try_weight_gradient(const Correlation& shape, const Operands<float>& operands) {
  if (has_whole_operands(shape, operands)) return false;
  const Plan plan(shape);
  // If each part is within the error bound of its own terms, so is their sum.
  return try_sum_in_parts(shape, operands, plan.regions.count(), plan.shares, plan.threads,
                          [&](const Operands<float>& group, Span part, int64_t share) {
                            return GradientSummer(shape, group, plan).sum(part, plan.targets_of(share, shape));
                          });
}

}  // namespace wick::cpu::WICK_SIMD::winograd
