#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/pooling.h>

#include "kernels/cpu/batches.h"
#include "kernels/cpu/simd/pooling/halving.h"
#include "kernels/cpu/simd/pooling/pooling.h"
#include "kernels/cpu/simd/ranking.h"
#include "kernels/cpu/simd/sweep.h"
#include "src/common/pooling_axis.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

struct Geometry {
  Images input;
  Images output;
  PoolingAxis rows;
  PoolingAxis columns;
};

/// Whether `halve` applies.
bool is_halving(const Geometry& g) {
  const auto halves = [](const PoolingAxis& axis) {
    return axis.kernel == 2 && axis.stride == 2 && axis.padding == 0 && axis.dilation == 1 && axis.size % 2 == 0;
  };
  const bool keeps_rows = g.rows.kernel == 1 && g.rows.stride == 1 && g.rows.padding == 0;
  return g.input.depth == 1 && (halves(g.rows) || keeps_rows) && halves(g.columns);
}

/// Only float32 is worth the code of the loops that put neighbouring windows in one vector.
template <class T>
constexpr bool kHasNeighbourLoops = std::is_same_v<T, float> && kLanes<T> > 1;

Geometry geometry_of(IntArrayRef input, IntArrayRef output, MemoryFormat format,
                     const std::array<PoolingAxis, 2>& axes) {
  return {Images(input, format), Images(output, format), axes[0], axes[1]};
}

/// The largest value so far in each of a vector's windows, and its tap, counted in the same type.
/// Taps are visited from the last to the first. As in PyTorch, the first of equal values then wins, even if they are
/// all minus infinity, and so does the last NaN.
template <class T>
struct RunningMax {
  HWY_INLINE RunningMax() : values(Ranking<T, true>::kLast), taps(0) {}

  HWY_INLINE Mask<T> yield_to(Vec<T> x) const { return (!(x < values)) & !is_nan(values); }

  HWY_INLINE void replace(Mask<T> which, Vec<T> x, Vec<T> tap) {
    values = select(which, x, values);
    taps = select(which, tap, taps);
  }

  Vec<T> values;
  Vec<T> taps;
};

/// Writes consecutive results. A vector may spill over those that come next, which saves masking its store.
template <class T>
class ResultWriter {
 public:
  static constexpr int64_t kCapacity = 1024;
  /// Taps are buffered here, and converted to the output's dtype in bulk.
  using Buffer = std::array<T, kCapacity + kLanes<T>>;

  ResultWriter(T* values, const Tensor& choices, int64_t first, int64_t last, Buffer& buffer)
      : next_(values + first), end_(values + last), choices_(choices), position_(first), taps_(buffer.data()) {}

  HWY_INLINE void write(const RunningMax<T>& maxima, int64_t count) {
    if (end_ - next_ >= kLanes<T>) {
      store(maxima.values, next_);
    } else {
      store_first(maxima.values, next_, count);
    }
    store(maxima.taps, taps_ + waiting_);
    advance(count);
  }

  HWY_INLINE void write(T value, int64_t tap) {
    *next_ = value;
    taps_[waiting_] = static_cast<T>(tap);
    advance(1);
  }

  HWY_INLINE void flush() {
    narrow(taps_, waiting_, choices_, position_);
    position_ += waiting_;
    waiting_ = 0;
  }

 private:
  HWY_INLINE void advance(int64_t count) {
    next_ += count;
    waiting_ += count;
    if (waiting_ >= kCapacity) flush();
  }

  static HWY_NOINLINE void narrow(const T* taps, int64_t count, const Tensor& choices, int64_t position) {
    if (choices.scalar_type() == kByte) {
      uint8_t* HWY_RESTRICT to = choices.data_ptr<uint8_t>() + position;
      for (int64_t i = 0; i < count; ++i) to[i] = static_cast<uint8_t>(static_cast<int32_t>(taps[i]));
    } else {
      std::copy_n(taps, count, choices.data_ptr<int64_t>() + position);
    }
  }

  T* next_;
  T* end_;
  const Tensor& choices_;
  int64_t position_;
  T* taps_;
  int64_t waiting_ = 0;
};

/// One row of windows: the input's rows that they cover, of which the last starts at `offset`.
struct Strip {
  int64_t offset;
  int64_t row_step;
  PoolingAxis::Taps taps;
};

/// Vectors hold the channels of one window.
template <class T>
HWY_INLINE void pool_channels(const Geometry& g, const T* x, const Strip& strip, ResultWriter<T>& writer) {
  const int64_t depth = g.input.depth;
  for (int64_t window = 0; window < g.output.width; ++window) {
    const PoolingAxis::Taps taps = g.columns.taps(window);
    const int64_t corner = strip.offset + ((g.columns.start(window) + ((taps.last - 1) * g.columns.dilation)) * depth);
    const Vec<T> last_tap = ((strip.taps.last - 1) * g.columns.kernel) + taps.last - 1;
    for_each_vector<T>({1, depth, 0, corner}, [&](auto lanes) {
      RunningMax<T> maxima;
      Vec<T> row_tap = last_tap;
      for (int64_t i = 0; i < strip.taps.last - strip.taps.first; ++i, row_tap = row_tap - g.columns.kernel) {
        Vec<T> tap = row_tap;
        for (int64_t j = 0; j < taps.last - taps.first; ++j, tap = tap - 1) {
          const Vec<T> value = lanes.moved_by(-(i * strip.row_step) - (j * g.columns.dilation * depth)).load(x);
          maxima.replace(maxima.yield_to(value), value, tap);
        }
      }
      writer.write(maxima, lanes.count);
    });
  }
}

template <class T>
HWY_INLINE void pool_one_by_one(const Geometry& g, const T* x, const Strip& strip, int64_t first, int64_t last,
                                ResultWriter<T>& writer) {
  for (int64_t window = first; window < last; ++window) {
    const PoolingAxis::Taps taps = g.columns.taps(window);
    T best = Ranking<T, true>::kLast;
    int64_t choice = 0;
    int64_t offset = strip.offset + g.columns.start(window);
    for (int64_t i = strip.taps.last; i-- > strip.taps.first; offset -= strip.row_step) {
      for (int64_t j = taps.last; j-- > taps.first;) {
        const T value = x[offset + (j * g.columns.dilation)];
        if (value < best || std::isnan(best)) continue;
        best = value;
        choice = (i * g.columns.kernel) + j;
      }
    }
    writer.write(best, choice);
  }
}

/// Loads elements that lie `stride` apart. `kStride` is that stride if it is 1 or 2, and otherwise 0.
template <int kStride, class T>
HWY_INLINE Vec<T> load_strided(const T* from, int64_t stride) {
  if constexpr (kStride == 1) return load(from);
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kStride == 2) return hn::ConcatEven(Tag<T>(), load(from + kLanes<T>).raw, load(from).raw);
#endif
  const Tag<int32_t> ints;
  return hn::GatherIndex(Tag<T>(), from, hn::Mul(hn::Iota(ints, 0), hn::Set(ints, static_cast<int32_t>(stride))));
}

/// Vectors hold neighbouring windows. Lanes that fall outside a row read other rows, and are ignored.
template <int kStride, class T>
HWY_INLINE void pool_neighbours(const Geometry& g, const T* x, const Strip& strip, ResultWriter<T>& writer) {
  const PoolingAxis& axis = g.columns;
  const int64_t rows = strip.taps.last - strip.taps.first;
  const int64_t top = strip.offset - ((rows - 1) * strip.row_step);
  const int64_t total = g.input.count * g.input.image_size();
  for (int64_t window = 0; window < g.output.width; window += kLanes<T>) {
    const int64_t count = std::min(kLanes<T>, g.output.width - window);
    const int64_t start = axis.start(window);
    const int64_t right = start + axis.span() - 1;
    if (HWY_UNLIKELY(top + start < 0 || strip.offset + right + (axis.stride * kLanes<T>) > total)) {
      pool_one_by_one(g, x, strip, window, window + count, writer);
      continue;
    }
    RunningMax<T> maxima;
    Vec<T> tap = (strip.taps.last * axis.kernel) - 1;
    const Vec<T> last_column = mul_add(Vec<T>(hn::Iota(Tag<T>(), 0)), axis.stride, right);
    for (int64_t i = 0; i < rows; ++i) {
      const T* from = x + (strip.offset + right - (i * strip.row_step));
      Vec<T> column = last_column;
      for (int64_t j = 0; j < axis.kernel; ++j, tap = tap - 1, column = column - axis.dilation) {
        const Vec<T> value = load_strided<kStride>(from - (j * axis.dilation), axis.stride);
        maxima.replace(maxima.yield_to(value) & (column >= 0) & (column < axis.size), value, tap);
      }
    }
    writer.write(maxima, count);
  }
}

/// Calls `pool(geometry, strip, writer)` for each row of the result.
template <class T, class Pool>
void for_each_strip(const Geometry& geometry, T* y, const Tensor& choices, Pool pool) {
  const int64_t row_size = geometry.output.row_size();
  const int64_t grain = pooling_grain(geometry.rows.kernel * geometry.input.row_size());
  parallel_for(0, geometry.output.count * geometry.output.height, grain, [&](int64_t first, int64_t last) {
    const Geometry g = geometry;
    typename ResultWriter<T>::Buffer buffer;
    ResultWriter<T> writer(y, choices, first * row_size, last * row_size, buffer);
    int64_t image = first / g.output.height;
    int64_t row = first % g.output.height;
    for (int64_t i = first; i < last; ++i) {
      const PoolingAxis::Taps taps = g.rows.taps(row);
      const int64_t bottom = (image * g.input.height) + g.rows.start(row) + ((taps.last - 1) * g.rows.dilation);
      pool(g, Strip{bottom * g.input.row_size(), g.rows.dilation * g.input.row_size(), taps}, writer);
      if (++row < g.output.height) continue;
      row = 0;
      ++image;
    }
    writer.flush();
  });
}

template <int kStride, class T>
void pool_planes(const Geometry& geometry, T* y, const Tensor& choices, const T* x) {
  trace_algorithm("neighbours");
  for_each_strip(geometry, y, choices,
                 [x](auto& g, const Strip& strip, auto& writer) { pool_neighbours<kStride>(g, x, strip, writer); });
}

template <class T>
void max_pool(const Geometry& geometry, T* y, const Tensor& choices, const T* x) {
  if (geometry.input.depth > 1) {
    trace_algorithm("channels");
    return for_each_strip(geometry, y, choices,
                          [x](auto& g, const Strip& strip, auto& writer) { pool_channels(g, x, strip, writer); });
  }
  if constexpr (kHasNeighbourLoops<T>) {
    if (is_halving(geometry)) {
      trace_algorithm("halving");
      return halve(y, choices.data_ptr<uint8_t>(), x, geometry.output.count * geometry.output.height,
                   geometry.rows.kernel, geometry.input.width);
    }
    if (geometry.columns.stride == 1) return pool_planes<1>(geometry, y, choices, x);
    if (geometry.columns.stride == 2) return pool_planes<2>(geometry, y, choices, x);
    // A gather pays for every lane, so it needs enough windows to fill some of them.
    if (geometry.output.width > kLanes<T> / 4) return pool_planes<0>(geometry, y, choices, x);
  }
  trace_algorithm("one by one");
  for_each_strip(geometry, y, choices, [x](auto& g, const Strip& strip, auto& writer) {
    pool_one_by_one(g, x, strip, 0, g.output.width, writer);
  });
}

void max_pool_kernel(const Tensor& out, const Tensor& choices, const Tensor& self, IntArrayRef kernel_size,
                     IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool /*ceil_mode*/) {
  const MemoryFormat format = self.suggest_memory_format();
  for_each_batch({self, out, choices}, whole_images(self, format), [&](TensorList batch) {
    const Geometry geometry = geometry_of(batch[0].sizes(), batch[1].sizes(), format,
                                          pooling_axes(self.sizes(), kernel_size, stride, padding, dilation));
    const auto run = [&]<class T> {
      const DenseOutput<T> y(batch[1]);
      max_pool(geometry, y.data(), batch[2], DenseInput<T>(batch[0], format).data());
      y.commit();
    };
    if (self.scalar_type() == kLong) return run.template operator()<int64_t>();
    // Taps and columns are counted in the lanes' type too, and float32 represents integers exactly only up to this.
    constexpr int64_t kExactInFloat = 1 << std::numeric_limits<float>::digits;
    const int64_t largest_count = std::max(kernel_size[0] * kernel_size[1], self.size(3) + geometry.columns.span());
    const bool fits_float =
        self.scalar_type() != kDouble && self.scalar_type() != kInt && largest_count < kExactInFloat;
    visit_widened(fits_float ? kFloat : kDouble, run);
  });
}

/// Adds each element of `dy` to the element of `dx` that lies `distance(choice)` from its window's first tap.
template <class T, class Choice, class Distance>
void scatter(const Geometry& geometry, T* dx, const T* dy, const Choice* choices, const Distance& distance) {
  parallel_for(0, geometry.input.count, pooling_grain(geometry.input.image_size()), [&](int64_t first, int64_t last) {
    const Geometry g = geometry;
    const int64_t size = g.input.image_size();
    ZeroedAhead<T> zeroed(dx + (first * size), dx + (last * size));
    int64_t next = first * g.output.image_size();
    for (T* image = dx + (first * size); image < dx + (last * size); image += size) {
      const auto add = [&](int64_t corner, int64_t step, int64_t count) {
        for (const int64_t end = next + count; next < end; ++next, corner += step) {
          const int64_t position = corner + distance(choices[next]);
          if (position < 0 || position >= size)
            reject("a choice lies outside the image; pass those that max_pool2d gave");
          image[position] += dy[next];
        }
      };
      for (int64_t row = 0; row < g.output.height; ++row) {
        zeroed.reach(image + (std::min(g.rows.start(row) + g.rows.span(), g.input.height) * g.input.row_size()));
        const int64_t corner = (g.rows.start(row) * g.input.width) - g.columns.padding;
        if (g.input.depth == 1) {
          add(corner, g.columns.stride, g.output.width);
          continue;
        }
        for (int64_t window = 0; window < g.output.width; ++window) {
          add((corner + (window * g.columns.stride)) * g.input.depth, 1, g.input.depth);
        }
      }
    }
    zeroed.finish();
  });
}

template <class T>
void max_pool_backward(const Geometry& g, T* dx, const T* dy, const Tensor& choices, MemoryFormat format) {
  const int64_t tap_count = g.rows.kernel * g.columns.kernel;
  constexpr int64_t kNowhere = std::numeric_limits<int64_t>::min() / 2;
  const auto distance = [&](int64_t tap) {
    if (tap < 0 || tap >= tap_count) return kNowhere;
    const int64_t down = tap / g.columns.kernel * g.rows.dilation;
    return ((down * g.input.width) + (tap % g.columns.kernel * g.columns.dilation)) * g.input.depth;
  };
  if (choices.scalar_type() == kLong) return scatter(g, dx, dy, DenseInput<int64_t>(choices, format).data(), distance);
  const DenseInput<uint8_t> bytes(choices, format);
  if constexpr (kHasNeighbourLoops<T>) {
    if (is_halving(g))
      return halve_backward(dx, dy, bytes.data(), g.output.count * g.output.height, g.rows.kernel, g.input.width);
  }
  std::array<int64_t, 256> distances;
  for (int64_t tap = 0; tap < 256; ++tap) distances[tap] = distance(tap);
  scatter(g, dx, dy, bytes.data(), [&](uint8_t tap) { return distances[tap]; });
}

void max_pool_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& choices, IntArrayRef sizes,
                              MemoryFormat format, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                              IntArrayRef dilation, bool /*ceil_mode*/) {
  const Geometry geometry =
      geometry_of(sizes, grad_output.sizes(), format, pooling_axes(sizes, kernel_size, stride, padding, dilation));
  visit_widened(out.scalar_type(), [&]<class T> {
    const DenseOutput<T> dx(out);
    max_pool_backward(geometry, dx.data(), DenseInput<T>(grad_output, format).data(), choices, format);
    dx.commit();
  });
}

}  // namespace

void register_max_pooling_kernels() {
  ops::max_pool2d.set_kernel(kCPU, max_pool_kernel);
  ops::max_pool2d_backward.set_kernel(kCPU, max_pool_backward_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
