#pragma once

#include "kernels/cpu/simd/conv/stage.h"

// The transforms between tensors and the planes of Note [Winograd].

namespace wick::cpu::WICK_SIMD::winograd {

inline constexpr int64_t kTileSide = 4;
inline constexpr int64_t kPlaneSide = 6;
inline constexpr int64_t kPlanes = kPlaneSide * kPlaneSide;
inline constexpr int64_t kTaps = 9;
/// The targets that are multiplied at a time: one panel or several.
inline constexpr int64_t kBlockTargets = 64;

/// The part of the target that those tiles cover.
inline Span pixels_of(Span tiles, const CorrelationAxis& axis) {
  return within({0, axis.target_size}, {tiles.first * kTileSide, tiles.count * kTileSide});
}

inline Region pixels_of(const Region& tiles, const Correlation& shape) {
  return {tiles.images, pixels_of(tiles.rows, shape.down), pixels_of(tiles.columns, shape.across)};
}

/// A view of 36 matrices, whose columns are channels. Each is cut into panels of `width` columns.
struct Planes {
  /// Planes that have yet to be given their memory. The width is a whole number of vectors.
  static Planes for_matrices(int64_t rows, int64_t channels, int64_t panel_width) {
    return {nullptr, panel_width, rows * panel_width, odd_lines(rows * round_up(channels, panel_width))};
  }

  int64_t size() const { return checked_mul(kPlanes, plane_stride); }
  /// A place in the first plane.
  float* at(int64_t row, int64_t channel) const {
    return data + (channel / width * panel_stride) + (row * width) + (channel % width);
  }
  float* plane(int64_t position) const { return data + (position * plane_stride); }
  /// The part from that row and that panel's first channel on.
  Planes from(int64_t row, int64_t channel) const { return {at(row, channel), width, panel_stride, plane_stride}; }

  float* data;
  int64_t width;
  int64_t panel_stride;
  int64_t plane_stride;
};

/// Planes with their memory.
class PlaneBuffer : public Planes {
 public:
  PlaneBuffer(int64_t rows, int64_t channels, int64_t panel_width)
      : Planes(for_matrices(rows, channels, panel_width)), memory_(size()) {
    data = memory_.data();
  }

 private:
  Scratch<float> memory_;
};

/// One thread's transforms between images and planes, which have a row for each tile. Regions are counted in tiles.
class TileMapper {
 public:
  TileMapper(const Correlation& shape, const Region& largest);

  /// `energies` is null, or has whole lines of channels. Each gains the square of each tile's energy for Note
  /// [Checking gradients].
  void spread_source(Images<const float> source, int64_t channels, const Region& region, const Planes& to,
                     double* energies = nullptr) const;
  void spread_target(Images<const float> target, int64_t channels, const Region& region, const Planes& to,
                     double* energies) const;
  /// `bias` is null or has a value for each channel.
  void gather_target(const Planes& from, const float* bias, Images<float> target, int64_t channels,
                     const Region& region) const;

 private:
  const Correlation& shape_;
  Stage<float> stage_;
};

/// The weights of some sources and up to `kBlockTargets` targets, with the targets innermost.
inline Images<float> weight_block(float* data) { return {data, {0, 1, kTaps * kBlockTargets, kBlockTargets}}; }

/// From a `weight_block` to planes with a row for each source. `flipped` reads the taps in reverse.
void spread_weight_block(float* block, int64_t sources, int64_t targets, bool flipped, const Planes& to);
/// The opposite transform, for the weight's gradient.
void gather_weight_block(const Planes& from, int64_t sources, int64_t targets, bool accumulates, float* block);

}  // namespace wick::cpu::WICK_SIMD::winograd
