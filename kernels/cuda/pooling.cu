#include <wick/dispatch/op.h>
#include <wick/ops/pooling.h>

#include "kernels/cuda/device/images.cuh"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/kernels.h"
#include "src/common/pooling_axis.h"

// A thread computes one element of the result. In a gradient it gathers from the windows that cover its pixel, which
// needs no atomics and so gives the same bits in every run.

namespace wick::gpu {
namespace {

using Choices = StorageTypes<int64_t, uint8_t, int64_t>;

template <class F>
struct MaxPool {
  /// The first of equal values wins, and the last NaN, as in PyTorch.
  __device__ void operator()(int64_t offset) const {
    const Pixel window = windows[offset];
    const PoolingAxis::Taps rows = axes[0].taps(window.row);
    const PoolingAxis::Taps columns = axes[1].taps(window.column);
    typename F::Value best = 0;
    int64_t choice = -1;
    for (int64_t r = rows.first; r < rows.last; ++r) {
      for (int64_t s = columns.first; s < columns.last; ++s) {
        const auto value = x(window.image, window.channel, axes[0].start(window.row) + (r * axes[0].dilation),
                             axes[1].start(window.column) + (s * axes[1].dilation));
        if (choice < 0 || value > best || value != value) {  // NOLINT(misc-redundant-expression)
          best = value;
          choice = (r * axes[1].kernel) + s;
        }
      }
    }
    y.set(offset, best);
    choices.set(offset, choice);
  }

  Pixels windows;
  Operand<F> y;
  Operand<Choices> choices;
  Images<F> x;
  std::array<PoolingAxis, 2> axes;
};

template <class T>
struct MaxUnpool {
  __device__ void operator()(int64_t offset) const {
    const Pixel pixel = pixels[offset];
    const WindowRange rows = axes[0].windows_over(pixel.row, window_counts[0]);
    const WindowRange columns = axes[1].windows_over(pixel.column, window_counts[1]);
    T sum = 0;
    for (int64_t i = rows.first; i < rows.last; ++i) {
      for (int64_t j = columns.first; j < columns.last; ++j) {
        int64_t r = choices(pixel.image, pixel.channel, i, j);
        const int64_t s = taps_across.divmod(r);
        const bool is_chosen = axes[0].start(i) + (r * axes[0].dilation) == pixel.row &&
                               axes[1].start(j) + (s * axes[1].dilation) == pixel.column;
        if (is_chosen) sum += dy(pixel.image, pixel.channel, i, j);
      }
    }
    dx.set(offset, sum);
  }

  Pixels pixels;
  Operand<Reals<T>> dx;
  Images<Reals<T>> dy;
  Images<Choices> choices;
  std::array<PoolingAxis, 2> axes;
  std::array<int64_t, 2> window_counts;
  Divisor taps_across;
};

void max_kernel(const Tensor& out, const Tensor& choices, const Tensor& self, IntArrayRef kernel_size,
                IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool /*ceil_mode*/) {
  visit_storage_types(self.scalar_type(), [&]<class F> {
    for_each_index(out.numel(), MaxPool<F>{Pixels(out), Operand<F>(out), Operand<Choices>(choices), Images<F>(self),
                                           pooling_axes(self.sizes(), kernel_size, stride, padding, dilation)});
  });
}

void max_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& choices, IntArrayRef sizes,
                         MemoryFormat /*format*/, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                         IntArrayRef dilation, bool /*ceil_mode*/) {
  visit_widened(out.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    for_each_index(out.numel(), MaxUnpool<T>{Pixels(out),
                                             Operand<F>(out),
                                             Images<F>(grad_output),
                                             Images<Choices>(choices),
                                             pooling_axes(sizes, kernel_size, stride, padding, dilation),
                                             {choices.size(2), choices.size(3)},
                                             Divisor(kernel_size[1])});
  });
}

template <class T>
__device__ T area_of(Extent rows, Extent columns) {
  return static_cast<T>(rows.divisor) * static_cast<T>(columns.divisor);
}

template <class T, class Windows>
struct Average {
  __device__ void operator()(int64_t offset) const {
    const Pixel window = pixels[offset];
    const Extent rows = axes[0][window.row];
    const Extent columns = axes[1][window.column];
    double sum = 0;
    for (int64_t i = rows.first; i < rows.first + rows.count; ++i) {
      // Row by row, so that the error of float64 grows with a window's side and not with its area.
      double row = 0;
      for (int64_t j = 0; j < columns.count; ++j) row += in(window.image, window.channel, i, columns.first + j);
      sum += row;
    }
    out.set(offset, static_cast<T>(sum) / area_of<T>(rows, columns));
  }

  Pixels pixels;
  Operand<Reals<T>> out;
  Images<Reals<T>> in;
  std::array<Windows, 2> axes;
};

template <class T, class Windows>
struct AverageBackward {
  __device__ void operator()(int64_t offset) const {
    const Pixel pixel = pixels[offset];
    const WindowRange rows = axes[0].over(pixel.row);
    const WindowRange columns = axes[1].over(pixel.column);
    T sum = 0;
    for (int64_t i = rows.first; i < rows.last; ++i) {
      for (int64_t j = columns.first; j < columns.last; ++j) {
        sum += in(pixel.image, pixel.channel, i, j) / area_of<T>(axes[0][i], axes[1][j]);
      }
    }
    out.set(offset, sum);
  }

  Pixels pixels;
  Operand<Reals<T>> out;
  Images<Reals<T>> in;
  std::array<Windows, 2> axes;
};

/// `Body` is `Average` or `AverageBackward`.
template <template <class, class> class Body, class Windows>
void run_windows(const Tensor& out, const Tensor& in, const std::array<Windows, 2>& axes) {
  visit_widened(out.scalar_type(), [&]<class T> {
    for_each_index(out.numel(), Body<T, Windows>{Pixels(out), Operand<Reals<T>>(out), Images<Reals<T>>(in), axes});
  });
}

void sliding_kernel(const Tensor& out, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                    IntArrayRef padding, bool /*ceil_mode*/, bool count_include_pad, int64_t divisor) {
  const auto axes = pooling_axes(self.sizes(), kernel_size, stride, padding);
  run_windows<Average>(out, self, sliding_windows(axes, out.sizes(), count_include_pad, divisor));
}

void sliding_backward_kernel(const Tensor& out, const Tensor& grad_output, IntArrayRef sizes, MemoryFormat /*format*/,
                             IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding, bool /*ceil_mode*/,
                             bool count_include_pad, int64_t divisor) {
  const auto axes = pooling_axes(sizes, kernel_size, stride, padding);
  run_windows<AverageBackward>(out, grad_output,
                               sliding_windows(axes, grad_output.sizes(), count_include_pad, divisor));
}

void adaptive_kernel(const Tensor& out, const Tensor& self, IntArrayRef /*output_size*/) {
  if (out.size(2) == 1 && out.size(3) == 1) {
    out.data().copy_(self.mean({2, 3}, true));
  } else {
    run_windows<Average>(out, self, adaptive_windows(self.sizes(), out.sizes()));
  }
}

void adaptive_backward_kernel(const Tensor& out, const Tensor& grad_output, IntArrayRef sizes,
                              MemoryFormat /*format*/) {
  run_windows<AverageBackward>(out, grad_output, adaptive_windows(sizes, grad_output.sizes()));
}

}  // namespace

void register_pooling_kernels() {
  set_kernel<max_kernel>(ops::max_pool2d);
  set_kernel<max_backward_kernel>(ops::max_pool2d_backward);
  set_kernel<sliding_kernel>(ops::avg_pool2d);
  set_kernel<sliding_backward_kernel>(ops::avg_pool2d_backward);
  set_kernel<adaptive_kernel>(ops::adaptive_avg_pool2d);
  set_kernel<adaptive_backward_kernel>(ops::adaptive_avg_pool2d_backward);
}

}  // namespace wick::gpu
