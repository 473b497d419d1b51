#include <wick/dispatch/op.h>
#include <wick/ops/pooling.h>

#include "kernels/cuda/device/channel_packs.cuh"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/totals.cuh"
#include "kernels/cuda/device/windows.cuh"
#include "kernels/cuda/kernels.h"

// A thread computes a pack of channels at one pixel of the result. In a gradient it gathers from the windows that cover
// its pixel, which needs no atomics and so gives the same bits in every run.

namespace wick::gpu {
namespace {

/// The types of a kernel that computes in those of `F`.
template <class F, class IndexType>
struct PoolingTypes {
  using T = typename F::Value;
  using Index = IndexType;
  /// One vector of 16-bit floats, or of 64-bit elements. The rare kernels with 64-bit indices are kept small.
  static constexpr int kWidth = sizeof(T) == 4 && sizeof(Index) == 4 ? 8 : 2;
  using Pack = Values<T, kWidth>;
  using Packs = ChannelPacks<Index, kWidth>;
  using Images = PackedImages<F, Index, kWidth>;
  using Choices = PackedImages<StorageTypes<Index, uint8_t, int64_t>, Index, kWidth>;

  template <class Visit>
  static __device__ __forceinline__ void for_each_channel(const Visit& visit) {
#pragma unroll
    for (int lane = 0; lane < kWidth; ++lane) visit(lane);
  }
};

/// Queues the body that `make.template operator()<Types>()` gives, with 32-bit indices if they reach all of `tensors`.
template <class F, class Axis, class Make>
void pool(TensorList tensors, const std::array<Axis, 2>& axes, const Make& make) {
  const auto run = [&]<class Index> {
    const auto body = make.template operator()<PoolingTypes<F, Index>>();
    if (is_tracing())
      trace_algorithm(str(8 * sizeof(Index), "-bit indices", body.in.is_vector() ? ", vectors of channels" : ""));
    for_each_index(body.packs.count(), body);
  };
  const auto is_small = [](const Tensor& t) { return std::max(t.spec().extent(), t.numel()) <= INT32_MAX; };
  if (std::ranges::all_of(tensors, is_small) && fits_32_bits(axes[0]) && fits_32_bits(axes[1]))
    return run.template operator()<int32_t>();
  run.template operator()<int64_t>();
}

/// What max pooling and its gradient read and write. `choices` has a value for each window.
template <class Types>
struct MaxPoolOperands {
  using Index = typename Types::Index;

  MaxPoolOperands(const Tensor& result, const Tensor& input, const Tensor& chosen,
                  const std::array<PoolingAxis, 2>& axes)
      : packs(result, {input, chosen}),
        out(result),
        in(input),
        choices(chosen),
        down(axes[0], chosen.size(2)),
        across(axes[1], chosen.size(3)) {}

  typename Types::Packs packs;
  typename Types::Images out;
  typename Types::Images in;
  typename Types::Choices choices;
  SlidingAxis<Index> down;
  SlidingAxis<Index> across;
};

template <class Types>
struct MaxPool : MaxPoolOperands<Types> {
  using MaxPoolOperands<Types>::MaxPoolOperands;
  using Index = typename Types::Index;

  /// The first of equal values wins, and the last NaN, as in PyTorch.
  __device__ void operator()(int64_t position) const {
    const auto& [packs, out, in, choices, down, across] = *this;
    const auto window = packs[position];
    const IndexRange<Index> rows = down.taps(window.row);
    const IndexRange<Index> columns = across.taps(window.column);
    const Index first_tap = (rows.first * across.kernel) + columns.first;
    auto best = Types::Pack::of([](int /*lane*/) { return ArgExtreme<typename Types::T, true>::none().value; });
    auto chosen = Types::Choices::Pack::of([first_tap](int /*lane*/) { return first_tap; });
#pragma unroll 1
    for (Index r = rows.first; r < rows.last; ++r) {
#pragma unroll 1
      for (Index s = columns.first; s < columns.last; ++s) {
        const auto values = in.load(window, down.start(window.row) + (r * down.dilation),
                                    across.start(window.column) + (s * across.dilation));
        const Index tap = (r * across.kernel) + s;
        Types::for_each_channel([&](int lane) {
          // NOLINTNEXTLINE(misc-redundant-expression): NaN alone differs from itself
          const bool wins = values[lane] > best[lane] || values[lane] != values[lane];
          best[lane] = wins ? values[lane] : best[lane];
          chosen[lane] = wins ? tap : chosen[lane];
        });
      }
    }
    out.store(window, best);
    choices.store(window, chosen);
  }
};

template <class Types>
struct MaxUnpool : MaxPoolOperands<Types> {
  using MaxPoolOperands<Types>::MaxPoolOperands;
  using Index = typename Types::Index;

  __device__ void operator()(int64_t position) const {
    const auto& [packs, out, in, choices, down, across] = *this;
    const auto pixel = packs[position];
    const IndexRange<Index> rows = down.windows_over(pixel.row);
    const IndexRange<Index> columns = across.windows_over(pixel.column);
    typename Types::Pack sums{};
#pragma unroll 1
    for (Index i = rows.first; i < rows.last; ++i) {
      const Index r = down.tap_at(i, pixel.row);
#pragma unroll 1
      for (Index j = columns.first; j < columns.last; ++j) {
        const Index s = across.tap_at(j, pixel.column);
        if (r < 0 || s < 0) continue;
        const Index tap = (r * across.kernel) + s;
        const auto chosen = choices.load(pixel, i, j);
        const auto grads = in.load(pixel, i, j);
        Types::for_each_channel([&](int lane) {
          if (chosen[lane] == tap) sums[lane] += grads[lane];
        });
      }
    }
    out.store(pixel, sums);
  }
};

void max_kernel(const Tensor& out, const Tensor& choices, const Tensor& self, IntArrayRef kernel_size,
                IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool /*ceil_mode*/) {
  const auto axes = pooling_axes(self.sizes(), kernel_size, stride, padding, dilation);
  visit_storage_types(self.scalar_type(), [&]<class F> {
    pool<F>({out, self}, axes, [&]<class Types> { return MaxPool<Types>(out, self, choices, axes); });
  });
}

void max_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& choices, IntArrayRef sizes,
                         MemoryFormat /*format*/, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                         IntArrayRef dilation, bool /*ceil_mode*/) {
  const auto axes = pooling_axes(sizes, kernel_size, stride, padding, dilation);
  visit_widened(out.scalar_type(), [&]<class T> {
    pool<Reals<T>>({out, grad_output, choices}, axes,
                   [&]<class Types> { return MaxUnpool<Types>(out, grad_output, choices, axes); });
  });
}

template <class Types>
struct AverageOperands {
  template <class Windows>
  AverageOperands(const Tensor& result, const Tensor& input, const std::array<Windows, 2>& axes)
      : packs(result, input), out(result), in(input), down(axes[0]), across(axes[1]) {}

  typename Types::Packs packs;
  typename Types::Images out;
  typename Types::Images in;
  AveragedAxis<typename Types::T, typename Types::Index> down;
  AveragedAxis<typename Types::T, typename Types::Index> across;
};

template <class Types>
struct Average : AverageOperands<Types> {
  using AverageOperands<Types>::AverageOperands;
  using T = typename Types::T;

  /// The most terms of a float32 sum. Such sums are added up in float64, at which most GPUs are slow.
  static constexpr int kShortSum = 32;

  __device__ void operator()(int64_t position) const {
    const auto& [packs, out, in, down, across] = *this;
    const auto window = packs[position];
    const auto rows = down[window.row];
    const auto columns = across[window.column];
    typename Types::Pack sums{};
    Values<double, Types::kWidth> earlier{};
    bool is_long = false;
    int terms = 0;
#pragma unroll 1
    for (auto i = rows.first; i < rows.last; ++i) {
#pragma unroll 1
      for (auto j = columns.first; j < columns.last; ++j) {
        const auto values = in.load(window, i, j);
        Types::for_each_channel([&](int lane) { sums[lane] += values[lane]; });
        // float64 goes row by row, so that its error grows with a window's side and not with its area.
        if (std::is_same_v<T, float> ? ++terms < kShortSum : j + 1 < columns.last) continue;
        Types::for_each_channel([&](int lane) { earlier[lane] += sums[lane]; });
        sums = {};
        terms = 0;
        is_long = true;
      }
    }
    if (is_long) Types::for_each_channel([&](int lane) { sums[lane] = static_cast<T>(earlier[lane] + sums[lane]); });
    const T area = rows.divisor * columns.divisor;
    out.store(window, Types::Pack::of([&](int lane) { return sums[lane] / area; }));
  }
};

template <class Types>
struct AverageBackward : AverageOperands<Types> {
  using AverageOperands<Types>::AverageOperands;

  __device__ void operator()(int64_t position) const {
    const auto& [packs, out, in, down, across] = *this;
    const auto pixel = packs[position];
    const auto rows = down.windows_over(pixel.row);
    const auto columns = across.windows_over(pixel.column);
    typename Types::Pack sums{};
#pragma unroll 1
    for (auto i = rows.first; i < rows.last; ++i) {
      const auto height = down[i].divisor;
#pragma unroll 1
      for (auto j = columns.first; j < columns.last; ++j) {
        const auto grads = in.load(pixel, i, j);
        const auto share = 1 / (height * across[j].divisor);
        Types::for_each_channel([&](int lane) { sums[lane] = std::fma(grads[lane], share, sums[lane]); });
      }
    }
    out.store(pixel, sums);
  }
};

/// `Body` is `Average` or `AverageBackward`.
template <template <class> class Body, class Windows>
void run_windows(const Tensor& out, const Tensor& in, const std::array<Windows, 2>& axes) {
  visit_widened(out.scalar_type(), [&]<class T> {
    pool<Reals<T>>({out, in}, axes, [&]<class Types> { return Body<Types>(out, in, axes); });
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
