#include <wick/dispatch/op.h>
#include <wick/ops/upsampling.h>

#include "kernels/common/ordering.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/positions.cuh"
#include "kernels/cuda/kernels.h"
#include "src/common/resampling.h"

// One kernel tabulates the taps of an axis, and a second applies them. The table never passes through the host, so
// nothing waits, and a CUDA graph can hold both. The gradient gathers from the positions that read each pixel, which
// needs no atomics.

namespace wick::gpu {
namespace {

/// Consecutive places along an axis.
struct alignas(16) TapSpan {
  int64_t first;
  int64_t count;
};

/// The taps of the `rows` positions of the resized axis from `start` on.
template <class T>
struct TapTable {
  __device__ void operator()(int64_t i) const {
    if (i >= rows) return find_readers(i - rows);
    const auto [first, count] = axis.taps(start + i, exact + (i * width));
    spans[i] = {first, count};
    for (int64_t tap = i * width; tap < (i * width) + count; ++tap) weights[tap] = static_cast<T>(exact[tap]);
  }

  __device__ void find_readers(int64_t pixel) const {
    const int64_t first = partition_point(rows, [&](int64_t position) {
      const auto span = axis.span(position);
      return span.first + span.second <= pixel;
    });
    const int64_t last = partition_point(rows, [&](int64_t position) { return axis.span(position).first <= pixel; });
    readers[pixel] = {first, last - first};
  }

  ResizedAxis axis;
  int64_t start;
  int64_t rows;
  int64_t width;
  TapSpan* spans;
  double* exact;
  T* weights;
  /// For the gradient, the positions that read each pixel. Otherwise it is null.
  TapSpan* readers;
};

template <class T>
using Resizable =
    std::conditional_t<std::is_same_v<T, float>, StorageTypes<float, float, Half, BFloat16, uint8_t>, Only<double>>;

/// A thread computes one place along the axis for a pack of lines, which share the reading of the table.
template <class T>
struct ApplyTaps {
  __device__ void operator()(int64_t job) const {
    const int64_t inner = inner_packs.divmod(job);
    const int64_t place = places.divmod(job);
    const Pack<2> pack = lines.at((job * packs_inside) + inner);
    const bool is_gradient = table.readers != nullptr;
    const TapSpan span = is_gradient ? table.readers[place] : table.spans[place];
    // A sum starts from -0, which leaves the sign of a single term alone.
    const T none = span.count > 0 ? -T{0} : T{0};
    Lanes<T> sums{{none, none, none, none}};
    for (int64_t i = span.first; i < span.first + span.count; ++i) {
      const T weight = table.weights[is_gradient ? (i * table.width) + place - table.spans[i].first
                                                 : (place * table.width) + i - span.first];
      const Lanes<T> terms = in.load({pack.offsets[1] + (i * in_stride), pack.steps[1], pack.count});
      for_each_lane(kLanes, [&](int lane) { sums[lane] += weight * terms[lane]; });
    }
    out.store({pack.offsets[0] + ((table.start + place) * out_stride), pack.steps[0], pack.count},
              [&sums](int lane) { return sums[lane]; });
  }

  TapTable<T> table;
  /// The lines of the result and of the input. Those inside the axis in memory come first, so threads follow memory.
  Packs<2> lines;
  int64_t packs_inside;
  Divisor inner_packs;
  Divisor places;
  Operand<Reals<T>> out;
  Operand<Resizable<T>> in;
  int64_t out_stride;
  int64_t in_stride;
};

void resample_kernel(const Tensor& out, const Tensor& self, int64_t dim, int64_t size, double step,
                     ops::ResizeFilter filter, bool align_corners, bool transposed) {
  if (out.numel() == 0) return;
  const int64_t length = self.size(dim);
  const ResizedAxis axis{transposed ? size : length,   transposed ? length : size, step, filter, align_corners,
                         self.scalar_type() == kDouble};
  Dims is_axis(out.sizes().size(), 0);
  is_axis[dim] = 1;
  const Tensor first_place = self.narrow(dim, 0, 1);
  const Iteration iteration(out, &first_place, is_axis);
  const Packs<2> lines(iteration);
  int64_t packs_inside = 1;
  for (size_t loop = 0; loop < iteration.sizes.size() && iteration.operands[0].strides[loop] < out.stride(dim); ++loop)
    packs_inside *= loop == 0 ? ceil_div(iteration.sizes[0], kLanes) : iteration.sizes[loop];

  // The taps of a position take many times the memory of a pixel, so a long axis is resized a stretch at a time.
  constexpr int64_t kMostTaps = 1 << 22;
  const int64_t width = axis.most_taps();
  const int64_t stretch = transposed ? axis.to : std::min(ceil_div(kMostTaps, width), axis.to);
  const int64_t pixels = transposed ? axis.from : 0;
  const Storage spans((stretch + pixels) * sizeof(TapSpan), kCUDA);
  const Storage exact(stretch * width * sizeof(double), kCUDA);
  visit_widened(out.scalar_type(), [&]<class T> {
    const Storage weights(stretch * width * sizeof(T), kCUDA);
    auto* const all_spans = static_cast<TapSpan*>(spans.data());
    for (int64_t start = 0; start < axis.to; start += stretch) {
      const TapTable<T> table{axis,
                              start,
                              std::min(stretch, axis.to - start),
                              width,
                              all_spans,
                              static_cast<double*>(exact.data()),
                              static_cast<T*>(weights.data()),
                              transposed ? all_spans + stretch : nullptr};
      for_each_index(table.rows + pixels, table);
      const int64_t places = transposed ? pixels : table.rows;
      for_each_index(
          lines.count() * places,
          ApplyTaps<T>{table, lines, packs_inside, Divisor(packs_inside), Divisor(places), Operand<Reals<T>>(out),
                       Operand<Resizable<T>>(self), out.stride(dim), self.stride(dim)});
    }
  });
}

}  // namespace

void register_resample_kernels() { set_kernel<resample_kernel>(ops::resample); }

}  // namespace wick::gpu
