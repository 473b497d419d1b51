#include "kernels/cpu/simd/conv/overlap_add.h"

#include "kernels/cpu/simd/conv/patches.h"
#include "kernels/cpu/simd/gemm/panels.h"

namespace wick::cpu::WICK_SIMD::overlap_add {
namespace {

// The windows that are computed at a time.
constexpr int64_t kWindows = 8 * kTileRows;

/// The position in the target that a tap of the source's first pixel reaches.
int64_t reach_of(const CorrelationAxis& axis, size_t tap) {
  return axis.taps[tap].phase - (axis.taps[tap].offset * axis.target_step);
}

bool has_adjacent_taps(const CorrelationAxis& axis) {
  return axis.taps.size() == 1 || reach_of(axis, 1) == reach_of(axis, 0) + 1;
}

/// Adds the window of one pixel of the source to one image, leaving out what lies beyond that.
template <class T>
void add_window(const Correlation& shape, const T* window, int64_t row, int64_t column, Images<T> image) {
  const int64_t height = std::ssize(shape.down.taps);
  const int64_t width = std::ssize(shape.across.taps);
  const int64_t top = (row * shape.down.target_step) + reach_of(shape.down, 0);
  const int64_t left = (column * shape.across.target_step) + reach_of(shape.across, 0);
  const Span rows = within({top, height}, {0, shape.down.target_size});
  const Span columns = within({left, width}, {0, shape.across.target_size});
  for (int64_t channel = 0; channel < shape.targets && columns.count > 0; ++channel) {
    for (int64_t r = rows.first; r < rows.end(); ++r) {
      T* const sums = image.from(0, channel, top + r, left + columns.first).data;
      const T* const terms = window + (((channel * height) + r) * width) + columns.first;
      for (int64_t s = 0; s < columns.count; ++s) sums[s * image.strides.column] += terms[s];
    }
  }
}

}  // namespace

bool suits(const Correlation& shape) {
  constexpr int64_t kFewestPhases = 16;
  const int64_t phases = checked_mul(shape.down.target_step, shape.across.target_step);
  // An element of the target gets at most this many windows, so that adding them one by one loses little.
  constexpr int64_t kMostOverlap = 64;
  return shape.groups == 1 && phases >= kFewestPhases && shape.taps() / kMostOverlap <= phases &&
         shape.targets < kLineFloats && has_adjacent_taps(shape.down) && has_adjacent_taps(shape.across);
}

template <class T>
void correlate(const Correlation& shape, const Operands<T>& operands) {
  const int64_t size = shape.targets * shape.taps();
  const Buffer<T> weights(shape.sources, size);
  copy_images<T>(operands.weight.from(0, 0, 0), {weights.row(0), {0, shape.taps(), weights.matrix().row_stride, 1}},
                 {1, shape.targets, shape.sources, shape.taps()});
  Panels<T> panels(shape.sources, size);
  panels.pack(weights.block(), shape.sources);
  share_out(shape.images, shape.threads(kLanes<T>), [&](int64_t first, int64_t last) {
    const Buffer<T> windows(kWindows, size);
    for (int64_t image = first; image < last; ++image) {
      for (int64_t row = 0; row < shape.down.source_size; ++row) {
        for (const Span pixels : Spans(shape.across.source_size, kWindows)) {
          const Images<T> source = operands.source.from(image, 0, row, pixels.first);
          PanelProduct<T>{windows.matrix(),
                          {source.data, source.strides.column, source.strides.channel},
                          panels,
                          pixels.count,
                          {0, shape.sources},
                          {0, size}}();
          for (int64_t i = 0; i < pixels.count; ++i)
            add_window(shape, windows.row(i), row, pixels.first + i, operands.target.from(image, 0));
        }
      }
      if (operands.finish)
        (*operands.finish)(
            {{image, 1}, {0, shape.targets}, {0, shape.down.target_size}, {0, shape.across.target_size}});
    }
  });
}

template void correlate(const Correlation&, const Operands<float>&);
template void correlate(const Correlation&, const Operands<double>&);

}  // namespace wick::cpu::WICK_SIMD::overlap_add
