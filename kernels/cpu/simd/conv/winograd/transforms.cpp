#include "kernels/cpu/simd/conv/winograd/transforms.h"

#include "kernels/cpu/simd/conv/winograd/formulas.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::winograd {
namespace {

constexpr int64_t kLine = kStageChannels<float>;

struct Unchanged {
  HWY_INLINE V operator()(V value, const float* /*place*/) const { return value; }
};

struct Plus {
  HWY_INLINE V operator()(V value, const float* /*place*/) const { return value + addend; }
  V addend;
};

struct Accumulated {
  HWY_INLINE V operator()(V value, const float* place) const { return value + load(place); }
};

HWY_INLINE Square across_planes(const Planes& planes, float* first) {
  return {first, kPlaneSide * planes.plane_stride, planes.plane_stride};
}

/// Calls `visit(pixels, products)` on a vector of channels of each tile in the stage, and on its place in the planes.
template <class Visit>
HWY_INLINE void for_each_tile(const Stage<float>& stage, int64_t lane, const Region& region, int64_t image,
                              const Planes& planes, int64_t channel, const Visit& visit) {
  float* products = planes.at(image * region.rows.count * region.columns.count, channel);
  for (int64_t row = 0; row < region.rows.count; ++row) {
    for (int64_t column = 0; column < region.columns.count; ++column, products += planes.width) {
      visit(Square{stage.at(row * kTileSide, column * kTileSide) + lane, stage.row_stride(), kLine},
            across_planes(planes, products));
    }
  }
}

/// A tile's energy is the sum of the squares of its pixels, with these weights along each axis. In the terms of Note
/// [Winograd], output i and input m give tap t a variance of the sum over the planes p of (G[p][t] A[p][i] B[m][p])^2,
/// which is at most the product of their weights.
constexpr float kOutputWeights[kTileSide] = {1, 0.4F, 0.4F, 1};
constexpr float kInputWeights[kPlaneSide] = {1, 2.4F, 9.9F, 9.9F, 2.4F, 1};

/// The squares are taken in double, whose range holds them.
template <int64_t Side>
HWY_INLINE void add_squared_energies(Square pixels, double* totals) {
  constexpr const float* kWeights = Side == kTileSide ? &kOutputWeights[0] : &kInputWeights[0];
  V energy = 0;
#pragma GCC unroll 6
  for (int64_t row = 0; row < Side; ++row) {
    V of_row = 0;
    const float* const first = pixels.data + (row * pixels.row_stride);
#pragma GCC unroll 3
    for (int64_t column = 0; column < Side / 2; ++column) {
      const V left = load(first + (column * pixels.column_stride));
      const V right = load(first + ((Side - 1 - column) * pixels.column_stride));
      of_row = mul_add(mul_add(left, left, right * right), kWeights[column], of_row);
    }
    energy = mul_add(of_row, kWeights[row], energy);
  }
  for (const double lane : lanes_of(energy)) *totals++ += lane * lane;
}

/// One axis of the images that tiles are read from, and where the first tile starts.
struct Extent {
  int64_t size;
  int64_t origin;
};

template <size_t Side, Line<kPlaneSide> (*Map)(const V*)>
void spread_images(const Stage<float>& stage, Images<const float> images, int64_t channels, Extent down, Extent across,
                   const Region& region, const Planes& to, double* energies) {
  const auto reach_of = [](Span tiles, Extent extent) {
    return Span{extent.origin + (tiles.first * kTileSide), ((tiles.count - 1) * kTileSide) + int64_t{Side}};
  };
  const Rectangle area{reach_of(region.rows, down), reach_of(region.columns, across)};
  for (int64_t image = 0; image < region.images.count; ++image) {
    for (const Span line : Spans(channels, kLine)) {
      stage.load(images.from(region.images.first + image, line.first), line.count, down.size, across.size, area);
      for (int64_t lane = 0; lane < line.count; lane += kLanes<float>) {
        for_each_tile(stage, lane, region, image, to, line.first + lane, [&](Square pixels, Square products) {
          if (energies) add_squared_energies<Side>(pixels, energies + line.first + lane);
          map_square<Side, kPlaneSide, Map>(pixels, products, Unchanged());
        });
      }
    }
  }
}

void gather_images(const Stage<float>& stage, const Planes& from, const float* bias, Images<float> images,
                   int64_t channels, const Region& region, Rectangle area) {
  for (int64_t image = 0; image < region.images.count; ++image) {
    for (const Span line : Spans(channels, kLine)) {
      for (const Span lanes : Spans(line.count, kLanes<float>)) {
        const int64_t channel = line.first + lanes.first;
        const Plus plus_bias{bias ? load_first(bias + channel, lanes.count) : V(0)};
        for_each_tile(stage, lanes.first, region, image, from, channel, [&](Square pixels, Square products) {
          map_square<kPlaneSide, kTileSide, gather_outputs>(products, pixels, plus_bias);
        });
      }
      stage.store(images.from(region.images.first + image, line.first), line.count, area);
    }
  }
}

/// Calls `visit(taps, products)` on a vector of targets of each source in a block, and on its place in the planes.
template <class Visit>
HWY_INLINE void for_each_filter(float* block, int64_t sources, int64_t targets, const Planes& planes,
                                const Visit& visit) {
  std::array<float*, kBlockTargets / kLanes<float>> firsts;
  const int64_t vectors = ceil_div(targets, kLanes<float>);
  for (int64_t i = 0; i < vectors; ++i) firsts[i] = planes.at(0, i * kLanes<float>);
  for (int64_t source = 0; source < sources; ++source) {
    for (int64_t i = 0; i < vectors; ++i) {
      visit(Square{weight_block(block).from(0, i * kLanes<float>, source).data, 3 * kBlockTargets, kBlockTargets},
            across_planes(planes, firsts[i] + (source * planes.width)));
    }
  }
}

}  // namespace

void spread_weight_block(float* block, int64_t sources, int64_t targets, bool flipped, const Planes& to) {
  for_each_filter(block, sources, targets, to, [flipped](Square taps, Square products) {
    if (flipped) taps = {taps.data + ((kTaps - 1) * taps.column_stride), -taps.row_stride, -taps.column_stride};
    map_square<3, kPlaneSide, spread_weights>(taps, products, Unchanged());
  });
}

void gather_weight_block(const Planes& from, int64_t sources, int64_t targets, bool accumulates, float* block) {
  for_each_filter(block, sources, targets, from, [accumulates](Square taps, Square products) {
    if (accumulates) {
      map_square<kPlaneSide, 3, gather_weights>(products, taps, Accumulated());
    } else {
      map_square<kPlaneSide, 3, gather_weights>(products, taps, Unchanged());
    }
  });
}

}  // namespace wick::cpu::WICK_SIMD::winograd
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD::winograd {

TileMapper::TileMapper(const Correlation& shape, const Region& largest)
    : shape_(shape), stage_((largest.rows.count * kTileSide) + 2, (largest.columns.count * kTileSide) + 2) {}

void TileMapper::spread_source(Images<const float> source, int64_t channels, const Region& region, const Planes& to,
                               double* energies) const {
  const auto extent = [](const CorrelationAxis& axis) { return Extent{axis.source_size, axis.window().first}; };
  spread_images<kPlaneSide, spread_inputs>(stage_, source, channels, extent(shape_.down), extent(shape_.across), region,
                                           to, energies);
}

void TileMapper::spread_target(Images<const float> target, int64_t channels, const Region& region, const Planes& to,
                               double* energies) const {
  spread_images<kTileSide, spread_outputs>(stage_, target, channels, {shape_.down.target_size, 0},
                                           {shape_.across.target_size, 0}, region, to, energies);
}

void TileMapper::gather_target(const Planes& from, const float* bias, Images<float> target, int64_t channels,
                               const Region& region) const {
  gather_images(stage_, from, bias, target, channels, region,
                {pixels_of(region.rows, shape_.down), pixels_of(region.columns, shape_.across)});
}

}  // namespace wick::cpu::WICK_SIMD::winograd
