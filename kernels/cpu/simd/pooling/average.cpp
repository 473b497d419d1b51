#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/pooling.h>

#include <vector>

#include "kernels/cpu/batches.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/pooling/pooling.h"
#include "kernels/cpu/simd/sweep.h"
#include "src/common/pooling_axis.h"
#include "src/core/visit_dtype.h"

// Averages are separable: a row of windows is summed down the input's rows, and then across one row of sums.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

struct Windows {
  template <class Axis>
  explicit Windows(const std::array<Axis, 2>& axes) : rows(list(axes[0])), columns(list(axes[1])) {}

  template <class Axis>
  static std::vector<Extent> list(const Axis& axis) {
    std::vector<Extent> extents(axis.count);
    for (int64_t window = 0; window < axis.count; ++window) extents[window] = axis[window];
    return extents;
  }

  std::vector<Extent> rows;
  std::vector<Extent> columns;
};

/// Writes one row of means from `sums`, the sums down its windows, for pixels of one channel.
template <class T>
HWY_NOINLINE void average_across(const Windows& windows, double divisor, const double* sums, T* y) {
  for (const Extent& window : windows.columns) {
    double sum = sums[window.first];
    for (int64_t i = 1; i < window.count; ++i) sum += sums[window.first + i];
    *y++ = static_cast<T>(sum) / static_cast<T>(divisor * window.divisor);
  }
}

/// The same for pixels of `depth` channels. `pixel` is working memory.
template <class T>
HWY_INLINE void average_across(const Windows& windows, double divisor, int64_t depth, const double* sums, double* pixel,
                               T* y) {
  if (depth == 1) return average_across(windows, divisor, sums, y);
  for (const Extent& window : windows.columns) {
    const double* from = sums + (window.first * depth);
    const auto area = static_cast<T>(divisor * window.divisor);
    for_each_vector<double>({1, depth}, [=, count = window.count](auto lanes) {
      Vec<double> sum = lanes.load(from);
      for (int64_t i = 1; i < count; ++i) sum = sum + lanes.load(from + (i * depth));
      lanes.store(sum, pixel);
    });
    for (int64_t c = 0; c < depth; ++c) y[c] = static_cast<T>(pixel[c]) / area;
    y += depth;
  }
}

template <class T>
void average(const Images& input, const Windows& windows, T* y, const T* x) {
  const auto height = static_cast<int64_t>(windows.rows.size());
  const auto row_size = static_cast<int64_t>(windows.columns.size()) * input.depth;
  const int64_t grain = pooling_grain(windows.rows[0].count * input.row_size());
  parallel_for(0, input.count * height, grain, [&](int64_t first, int64_t last) {
    const int64_t padded = round_up(input.row_size(), kLanes<T>);
    const Scratch<double> scratch(padded + input.depth);
    double* sums = scratch.data();
    for (int64_t row = first; row < last; ++row) {
      const Extent& window = windows.rows[row % height];
      const int64_t top = (row / height * input.height) + window.first;
      std::fill_n(sums, padded, 0);
      sum_columns<T>({window.count, input.row_size(), input.row_size(), top * input.row_size()}, {sums},
                     [x](auto lanes) { return lanes.load(x); });
      average_across(windows, window.divisor, input.depth, sums, sums + padded, y + (row * row_size));
    }
  });
}

/// Adds each window's share of one row of `dy` to the pixels that it covers in a row of `shares`.
template <class T>
HWY_INLINE void spread_across(const Windows& windows, double divisor, int64_t depth, const T* dy, T* shares) {
  for (const Extent& window : windows.columns) {
    T* to = shares + (window.first * depth);
    const auto area = static_cast<T>(divisor * window.divisor);
    if (depth == 1) {
      const T share = *dy / area;
      for (int64_t i = 0; i < window.count; ++i) to[i] += share;
    } else {
      for_each_vector<T>({1, depth}, [=, count = window.count](auto lanes) {
        const Vec<T> share = lanes.load(dy) / area;
        for (T* pixel = to; pixel < to + (count * depth); pixel += depth) lanes.store(lanes.load(pixel) + share, pixel);
      });
    }
    dy += depth;
  }
}

template <class T>
void spread(const Images& input, const Windows& windows, T* dx, const T* dy) {
  const auto row_size = static_cast<int64_t>(windows.columns.size()) * input.depth;
  const int64_t size = input.image_size();
  parallel_for(0, input.count, pooling_grain(size), [&](int64_t first, int64_t last) {
    const Scratch<T> scratch(input.row_size());
    T* shares = scratch.data();
    ZeroedAhead<T> zeroed(dx + (first * size), dx + (last * size));
    const T* grad = dy + (first * static_cast<int64_t>(windows.rows.size()) * row_size);
    for (int64_t image = first; image < last; ++image) {
      for (const Extent& window : windows.rows) {
        std::fill_n(shares, input.row_size(), 0);
        spread_across(windows, window.divisor, input.depth, grad, shares);
        grad += row_size;
        T* top = dx + (image * size) + (window.first * input.row_size());
        zeroed.reach(top + (window.count * input.row_size()));
        for_each_vector<T>({window.count, input.row_size(), input.row_size()},
                           [=](auto lanes) { lanes.store(lanes.load(top) + lanes.pick(shares), top); });
      }
    }
    zeroed.finish();
  });
}

void pool(const Tensor& out, const Tensor& self, const Windows& windows) {
  const MemoryFormat format = self.suggest_memory_format();
  for_each_batch({self, out}, whole_images(self, format), [&](TensorList batch) {
    visit_widened(out.scalar_type(), [&]<class T> {
      const DenseOutput<T> y(batch[1]);
      average(Images(batch[0].sizes(), format), windows, y.data(), DenseInput<T>(batch[0], format).data());
      y.commit();
    });
  });
}

void unpool(const Tensor& out, const Tensor& grad_output, MemoryFormat format, const Windows& windows) {
  visit_widened(out.scalar_type(), [&]<class T> {
    const DenseOutput<T> dx(out);
    spread(Images(out.sizes(), format), windows, dx.data(), DenseInput<T>(grad_output, format).data());
    dx.commit();
  });
}

void sliding_kernel(const Tensor& out, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                    IntArrayRef padding, bool /*ceil_mode*/, bool count_include_pad, int64_t divisor) {
  const auto axes = pooling_axes(self.sizes(), kernel_size, stride, padding);
  pool(out, self, Windows(sliding_windows(axes, out.sizes(), count_include_pad, divisor)));
}

void sliding_backward_kernel(const Tensor& out, const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format,
                             IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, bool /*ceil_mode*/,
                             bool count_include_pad, int64_t divisor) {
  const auto axes = pooling_axes(sizes, kernel_size, stride, padding);
  unpool(out, grad_output, format, Windows(sliding_windows(axes, grad_output.sizes(), count_include_pad, divisor)));
}

bool is_global(const Tensor& pooled) { return pooled.size(2) == 1 && pooled.size(3) == 1; }

void adaptive_kernel(const Tensor& out, const Tensor& self, IntArrayRef /*output_size*/) {
  if (is_global(out)) {
    out.data().copy_(self.mean({2, 3}, true));
  } else {
    pool(out, self, Windows(adaptive_windows(self.sizes(), out.sizes())));
  }
}

void adaptive_backward_kernel(const Tensor& out, const Tensor& grad_output, IntArrayRef sizes, MemoryFormat format) {
  if (is_global(grad_output)) {
    out.data().copy_(grad_output.div(sizes[2] * sizes[3]));
  } else {
    unpool(out, grad_output, format, Windows(adaptive_windows(sizes, grad_output.sizes())));
  }
}

}  // namespace

void register_average_pooling_kernels() {
  ops::avg_pool2d.set_kernel(kCPU, sliding_kernel);
  ops::avg_pool2d_backward.set_kernel(kCPU, sliding_backward_kernel);
  ops::adaptive_avg_pool2d.set_kernel(kCPU, adaptive_kernel);
  ops::adaptive_avg_pool2d_backward.set_kernel(kCPU, adaptive_backward_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
