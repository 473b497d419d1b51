#pragma once

#include <wick/ops/adaptive_pooling.h>
#include <wick/ops/scan.h>

#include "kernels/common/loops/ranges.h"
#include "kernels/common/scan.h"

// Running extremes, and the maxima of irregular windows.

namespace wick::loops {

template <class T>
WICK_HOST_DEVICE bool is_not_a_number(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

template <class Loops, class T>
void scan_extremes(T* extremes, int64_t* positions, const T* elements, ScanShape shape, bool largest) {
  Loops::run(shape.outer * shape.inner, shape.length, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for (int64_t line = first; line < last; ++line) {
      const int64_t start = (line / shape.inner * shape.length * shape.inner) + (line % shape.inner);
      T best = elements[start];
      for (int64_t i = 0, position = 0; i < shape.length; ++i) {
        const T value = elements[start + (i * shape.inner)];
        if ((largest ? value >= best : value <= best) || is_not_a_number(value)) [[unlikely]] {
          best = value;
          position = i;
        }
        extremes[start + (i * shape.inner)] = best;
        positions[start + (i * shape.inner)] = position;
      }
    }
  });
}

template <class Loops>
void running_extreme_kernel(const Tensor& values, const Tensor& indices, const Tensor& self, int64_t dim,
                            bool largest) {
  visit_widest(self.scalar_type(), [&]<class T> {
    const DenseOutput<T> extremes(values);
    scan_extremes<Loops>(extremes.data(), indices.data_ptr<int64_t>(), DenseInput<T>(self).data(), ScanShape(self, dim),
                         largest);
    extremes.commit();
  });
}

template <class Loops, class T>
void scan_exponentials(T* logs, const T* elements, ScanShape shape) {
  Loops::run(shape.outer * shape.inner, 20 * shape.length, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for (int64_t line = first; line < last; ++line) {
      const int64_t start = (line / shape.inner * shape.length * shape.inner) + (line % shape.inner);
      // The total so far is exp(peak) * (1 + rest).
      T peak = elements[start];
      double rest = 0;
      logs[start] = peak;
      for (int64_t i = start + shape.inner; i < start + (shape.length * shape.inner); i += shape.inner) {
        const T value = elements[i];
        const T ratio = value == peak ? 1 : std::exp(-std::abs(value - peak));
        rest = value > peak ? (rest + 1) * ratio : rest + ratio;
        peak = value > peak ? value : peak;
        logs[i] = peak + std::log1p(static_cast<T>(rest));
      }
    }
  });
}

template <class Loops>
void logcumsumexp_kernel(const Tensor& out, const Tensor& self, int64_t dim) {
  visit_widened(self.scalar_type(), [&]<class T> {
    const DenseOutput<T> logs(out);
    scan_exponentials<Loops>(logs.data(), DenseInput<T>(self).data(), ScanShape(self, dim));
    logs.commit();
  });
}

/// The windows along one axis of a volume.
struct WindowBounds {
  WindowBounds(const Tensor& dense, int64_t size)
      : bounds(dense.data_ptr<int64_t>()),
        plane_stride(dense.size(0) == 1 ? 0 : 2 * dense.size(1)),
        count(dense.size(1)),
        size(size) {}

  /// The start and the end of a window, which is never empty and never leaves the axis.
  WICK_HOST_DEVICE std::array<int64_t, 2> of(int64_t plane, int64_t window) const {
    const int64_t* pair = bounds + (plane * plane_stride) + (2 * window);
    const int64_t start = std::max<int64_t>(std::min(pair[0], size - 1), 0);
    return {start, std::max(std::min(pair[1], size), start + 1)};
  }

  const int64_t* bounds;
  int64_t plane_stride;
  int64_t count;
  int64_t size;
};

template <class Loops, class T>
void find_window_maxima(const Tensor& out, const T* planes, WindowBounds depth, WindowBounds height,
                        WindowBounds width) {
  auto* const positions = out.data_ptr<int64_t>();
  const int64_t volume = depth.size * height.size * width.size;
  Loops::run(out.numel(), volume / (depth.count * height.count * width.count),
             [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
               for_each_row(first, last, width.count, [&](int64_t row, int64_t begin, int64_t end) {
                 const int64_t plane = row / height.count / depth.count;
                 const T* elements = planes + (plane * volume);
                 const std::array<int64_t, 2> slices = depth.of(plane, row / height.count % depth.count);
                 const std::array<int64_t, 2> rows = height.of(plane, row % height.count);
                 for (int64_t window = begin; window < end; ++window) {
                   const std::array<int64_t, 2> columns = width.of(plane, window);
                   int64_t position = (((slices[0] * height.size) + rows[0]) * width.size) + columns[0];
                   T best = elements[position];
                   for (int64_t z = slices[0]; z < slices[1]; ++z) {
                     for (int64_t line = (z * height.size) + rows[0]; line < (z * height.size) + rows[1]; ++line) {
                       for (int64_t at = (line * width.size) + columns[0]; at < (line * width.size) + columns[1];
                            ++at) {
                         // Arithmetic takes the place of a branch, which could not be predicted.
                         position += static_cast<int64_t>(elements[at] > best) * (at - position);
                         best = elements[at] > best ? elements[at] : best;
                         if (is_not_a_number(elements[at])) [[unlikely]] {
                           position = at;
                           best = elements[at];
                         }
                       }
                     }
                   }
                   positions[(row * width.count) + window] = position;
                 }
               });
             });
}

template <class Loops>
void window_argmax_kernel(const Tensor& out, const Tensor& self, TensorList windows) {
  const std::array dense{windows[0].contiguous(), windows[1].contiguous(), windows[2].contiguous()};
  visit_widened(self.scalar_type(), [&]<class T> {
    find_window_maxima<Loops>(out, DenseInput<T>(self).data(), {dense[0], self.size(1)}, {dense[1], self.size(2)},
                              {dense[2], self.size(3)});
  });
}

}  // namespace wick::loops
