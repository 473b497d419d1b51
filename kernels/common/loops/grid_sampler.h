#pragma once

#include <wick/ops/grid_sampler.h>

#include <bit>
#include "kernels/common/loops/ranges.h"
#include "src/common/cubic.h"

namespace wick::loops {

using ops::GridFilter;
using ops::GridPadding;

/// What is sampled, and how. The axes are in the order of a point's coordinates: the last dimension first.
struct GridSampling {
  GridSampling(IntArrayRef input, const Tensor& grid, GridFilter filter, GridPadding padding, bool align_corners,
               IntArrayRef orders)
      : axes(grid.size(-1)),
        channels(input[1]),
        points(grid.numel() / axes / input[0]),
        filter(filter),
        padding(padding),
        align_corners(align_corners) {
    for (int64_t axis = 0; axis < axes; ++axis) {
      sizes[axis] = input[input.size() - 1 - axis];
      pixels *= sizes[axis];
      this->orders[axis] = orders[axis];
    }
  }

  constexpr int64_t taps_per_axis() const {
    return filter == GridFilter::Nearest ? 1 : filter == GridFilter::Linear ? 2 : 4;
  }
  constexpr int64_t taps() const { return taps_per_axis() * taps_per_axis() * (axes == 3 ? taps_per_axis() : 1); }

  /// Brings a position into the image as the padding says, and multiplies `slope` by the derivative of that.
  template <class T>
  WICK_HOST_DEVICE T padded(T position, T size, T& slope) const {
    if (padding == GridPadding::Zeros) return position;
    if (padding == GridPadding::Reflection) {
      const T low = align_corners ? 0 : T{-0.5};
      const T span = align_corners ? size - 1 : size;
      const T distance = std::abs(position - low);
      const T turns = std::floor(distance / span);
      const bool is_mirrored = turns != 2 * std::floor(turns / 2);
      slope = is_mirrored != (position < low) ? -slope : slope;
      position = low + (is_mirrored ? ((turns + 1) * span) - distance : distance - (turns * span));
    }
    slope = position > 0 && position < size - 1 ? slope : 0;
    return position > 0 ? std::min(position, size - 1) : 0;
  }

  int64_t axes;
  int64_t channels;
  int64_t points;
  int64_t pixels = 1;
  std::array<int64_t, 3> sizes{};
  std::array<int64_t, 3> orders{};
  GridFilter filter;
  GridPadding padding;
  bool align_corners;
};

/// The pixels that a block of points reads, and their weights.
template <class T, int64_t kBlock>
class GridTaps {
 public:
  template <class Value>
  using Block = std::array<Value, kBlock>;

  WICK_HOST_DEVICE GridTaps(const GridSampling& how, const T* coordinates, int64_t count) : how_(how), count_(count) {
    for (int64_t axis = 0; axis < how.axes; ++axis) {
      const auto size = static_cast<T>(how.sizes[axis]);
      const T scale = (how.align_corners ? size - 1 : size) / 2;
      Block<T> positions;
      const auto read = [&, shift = how.align_corners ? 0 : T{0.5}](int64_t stride) {
        for (int64_t i = 0; i < count; ++i) positions[i] = ((coordinates[(i * stride) + axis] + 1) * scale) - shift;
      };
      for (int64_t i = 0; i < count; ++i) rates_[axis][i] = scale;
      // Only a constant stride is vectorised.
      how.axes == 2 ? read(2) : read(3);
      // A cubic filter pads each of its taps, and the others their centre.
      for (int64_t i = 0; i < count && how.filter != GridFilter::Cubic; ++i)
        positions[i] = how.padded(positions[i], size, rates_[axis][i]);
      for (int64_t i = 0; i < count; ++i) {
        starts_[axis][i] = how.filter == GridFilter::Nearest ? std::nearbyint(positions[i]) : std::floor(positions[i]);
        fractions_[axis][i] = positions[i] - starts_[axis][i];
      }
    }
  }

  /// Fills `offsets`, with -1 outside the image, and `weights`. If `by_axis` is an axis, they are the derivatives of
  /// the weights by that coordinate.
  WICK_HOST_DEVICE void select(int64_t tap, int64_t by_axis = -1) {
    for (int64_t i = 0; i < count_; ++i) {
      offsets[i] = 0;
      weights[i] = 1;
    }
    for (int64_t axis = 0, stride = 1; axis < how_.axes; stride *= how_.sizes[axis++], tap /= how_.taps_per_axis()) {
      const int64_t step = tap % how_.taps_per_axis();
      place(axis, step, static_cast<int32_t>(stride));
      weigh(axis, step, how_.orders[axis] + (axis == by_axis ? 1 : 0));
    }
  }

  Block<int32_t> offsets;
  Block<T> weights;

 private:
  WICK_HOST_DEVICE void place(int64_t axis, int64_t step, int32_t stride) {
    const auto size = static_cast<T>(how_.sizes[axis]);
    const bool is_cubic = how_.filter == GridFilter::Cubic;
    Block<T> positions;
    for (int64_t i = 0; i < count_; ++i) positions[i] = starts_[axis][i] + static_cast<T>(is_cubic ? step - 1 : step);
    T unused = 0;
    for (int64_t i = 0; i < count_ && is_cubic; ++i) positions[i] = how_.padded(positions[i], size, unused);
    for (int64_t i = 0; i < count_; ++i) {
      const auto pixel = static_cast<int32_t>(std::min(positions[i] >= 0 ? positions[i] : -1, size));
      offsets[i] = (offsets[i] | pixel) < 0 || pixel >= static_cast<int32_t>(how_.sizes[axis])
                       ? -1
                       : offsets[i] + (pixel * stride);
    }
  }

  WICK_HOST_DEVICE void weigh(int64_t axis, int64_t step, int64_t order) {
    const auto scale_by = [&](const auto& factor) {
      const T* __restrict fractions = fractions_[axis].data();
      const T* __restrict rates = rates_[axis].data();
      for (int64_t i = 0, count = count_; i < count; ++i) weights[i] *= factor(fractions[i], rates[i]);
    };
    const auto shift = static_cast<T>(step - 1);
    // A filter with n taps is made of polynomials of degree n - 1.
    if (order >= how_.taps_per_axis()) return scale_by([](T /*at*/, T /*rate*/) { return T{0}; });
    if (how_.filter == GridFilter::Nearest) return;
    if (order > 1) {
      return scale_by([=](T at, T rate) {
        return rate * rate * (order == 3 ? rate : 1) * cubic_curvature(at - shift, T{kSharpCubic}, order == 3);
      });
    }
    if (how_.filter == GridFilter::Cubic && order == 1)
      return scale_by([=](T at, T rate) { return rate * cubic_slope(at - shift, T{kSharpCubic}); });
    if (how_.filter == GridFilter::Cubic)
      return scale_by([=](T at, T /*rate*/) { return cubic_weight(at - shift, T{kSharpCubic}); });
    const T sign = step == 0 ? -1 : 1;
    if (order == 1) return scale_by([=](T /*at*/, T rate) { return sign * rate; });
    scale_by([=](T at, T /*rate*/) { return (sign * at) - shift; });
  }

  GridSampling how_;
  int64_t count_;
  std::array<Block<T>, 3> starts_;
  std::array<Block<T>, 3> fractions_;
  /// How fast a position moves with its coordinate.
  std::array<Block<T>, 3> rates_;
};

/// Every tap of a block of points, so that a plane is visited once, while it is in the cache.
template <class T, int64_t kBlock>
struct GridStencil {
  static constexpr int64_t kMostTaps = 16;

  WICK_HOST_DEVICE GridStencil(GridTaps<T, kBlock>& taps, int64_t tap_count, int64_t count) {
    for (int64_t tap = 0; tap < tap_count; ++tap) {
      taps.select(tap);
      for (int64_t i = 0; i < count; ++i) {
        offsets[tap][i] = taps.offsets[i];
        weights[tap][i] = taps.weights[i];
      }
    }
  }

  std::array<std::array<int32_t, kBlock>, kMostTaps> offsets;
  std::array<std::array<T, kBlock>, kMostTaps> weights;
};

/// A pixel, or 0 for a negative offset. A loop with a conditional expression in its place would not be vectorised.
template <class T>
WICK_HOST_DEVICE T pixel_at(const T* pixels, int32_t offset) {
  using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  const int32_t outside = offset >> 31;
  return std::bit_cast<T>(std::bit_cast<Bits>(pixels[offset & ~outside]) & ~static_cast<Bits>(outside));
}

template <class Loops, class T>
void sample_points(T* out, int64_t samples, const T* input, const T* grid, GridSampling how) {
  Loops::run(samples * how.points, how.taps() * (how.channels + 4), [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_block<Loops::kBlock>(first, last, how.points, [&](int64_t sample, int64_t begin, int64_t count) {
      GridTaps<T, Loops::kBlock> taps(how, grid + (((sample * how.points) + begin) * how.axes), count);
      const GridStencil<T, Loops::kBlock> stencil(taps, how.taps(), count);
      for (int64_t plane = sample * how.channels; plane < (sample + 1) * how.channels; ++plane) {
        const T* const pixels = input + (plane * how.pixels);
        T* const sums = out + (plane * how.points) + begin;
        const auto term = [&](int64_t tap, int64_t i) {
          return stencil.offsets[tap][i] < 0 ? 0 : stencil.weights[tap][i] * pixels[stencil.offsets[tap][i]];
        };
        for (int64_t i = 0; i < count && how.taps() == 1; ++i) sums[i] = term(0, i);
        for (int64_t tap = 0; tap + 4 <= how.taps(); tap += 4) {
          for (int64_t i = 0; i < count; ++i)
            sums[i] = (tap == 0 ? 0 : sums[i]) + term(tap, i) + term(tap + 1, i) + term(tap + 2, i) + term(tap + 3, i);
        }
      }
    });
  });
}

template <class Loops, class T>
void spread_points(T* out, int64_t samples, const T* values, const T* grid, GridSampling how) {
  Loops::run(samples * how.channels, how.taps() * how.points, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_row(first, last, how.channels, [&](int64_t sample, int64_t first_channel, int64_t last_channel) {
      for_each_block<Loops::kBlock>(0, how.points, how.points, [&](int64_t /*row*/, int64_t begin, int64_t count) {
        GridTaps<T, Loops::kBlock> taps(how, grid + (((sample * how.points) + begin) * how.axes), count);
        const GridStencil<T, Loops::kBlock> stencil(taps, how.taps(), count);
        for (int64_t plane = (sample * how.channels) + first_channel; plane < (sample * how.channels) + last_channel;
             ++plane) {
          T* __restrict pixels = out + (plane * how.pixels);
          const T* __restrict terms = values + (plane * how.points) + begin;
          for (int64_t tap = 0; tap < how.taps(); ++tap) {
            for (int64_t i = 0; i < count; ++i) {
              if (stencil.offsets[tap][i] >= 0) pixels[stencil.offsets[tap][i]] += stencil.weights[tap][i] * terms[i];
            }
          }
        }
      });
    });
  });
}

template <class Loops, class T>
void sum_point_slopes(T* out, int64_t samples, const T* grads, const T* input, const T* grid, GridSampling how) {
  Loops::run(samples * how.points, how.taps() * (how.channels + 8), [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_block<Loops::kBlock>(first, last, how.points, [&](int64_t sample, int64_t begin, int64_t count) {
      const int64_t start = ((sample * how.points) + begin) * how.axes;
      GridTaps<T, Loops::kBlock> taps(how, grid + start, count);
      for (int64_t tap = 0; tap < how.taps(); ++tap) {
        taps.select(tap, 0);
        std::array<T, Loops::kBlock> products{};
        for (int64_t plane = sample * how.channels; plane < (sample + 1) * how.channels; ++plane) {
          const T* const pixels = input + (plane * how.pixels);
          for (int64_t i = 0; i < count; ++i)
            products[i] += grads[(plane * how.points) + begin + i] * pixel_at(pixels, taps.offsets[i]);
        }
        for (int64_t axis = 0; axis < how.axes; ++axis) {
          if (axis > 0) taps.select(tap, axis);
          for (int64_t i = 0; i < count; ++i)
            out[start + (i * how.axes) + axis] += taps.offsets[i] < 0 ? 0 : taps.weights[i] * products[i];
        }
      }
    });
  });
}

template <class Loops>
void grid_sample_kernel(const Tensor& out, const Tensor& input, const Tensor& grid, GridFilter filter,
                        GridPadding padding, bool align_corners, IntArrayRef orders) {
  visit_widened(out.scalar_type(), [&]<class T> {
    const DenseOutput<T> result(out);
    sample_points<Loops>(result.data(), out.size(0), DenseInput<T>(input).data(), DenseInput<T>(grid).data(),
                         {input.sizes(), grid, filter, padding, align_corners, orders});
    result.commit();
  });
}

/// Calls `add(sums)` with zeros in the dtype that `out` is computed in, unless there is nothing to add.
template <class Add>
void accumulate_into(const Tensor& out, const Tensor& terms, const Add& add) {
  const Tensor sums = (out.scalar_type() == widened(out.scalar_type()) ? out.data() : empty_like(out, kFloat)).zero_();
  if (terms.numel() > 0) visit_widened(out.scalar_type(), [&]<class T> { add(sums.data_ptr<T>()); });
  if (!sums.is_alias_of(out)) out.data().copy_(sums);
}

template <class Loops>
void grid_spread_kernel(const Tensor& out, const Tensor& values, const Tensor& grid, IntArrayRef sizes,
                        GridFilter filter, GridPadding padding, bool align_corners, IntArrayRef orders) {
  accumulate_into(out, values, [&]<class T>(T* sums) {
    spread_points<Loops>(sums, sizes[0], DenseInput<T>(values).data(), DenseInput<T>(grid).data(),
                         {sizes, grid, filter, padding, align_corners, orders});
  });
}

template <class Loops>
void grid_slopes_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& input, const Tensor& grid,
                        GridFilter filter, GridPadding padding, bool align_corners, IntArrayRef orders) {
  accumulate_into(out, grad_output, [&]<class T>(T* sums) {
    sum_point_slopes<Loops>(sums, out.size(0), DenseInput<T>(grad_output).data(), DenseInput<T>(input).data(),
                            DenseInput<T>(grid).data(), {input.sizes(), grid, filter, padding, align_corners, orders});
  });
}

}  // namespace wick::loops
