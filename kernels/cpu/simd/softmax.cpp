#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/softmax.h>

#include <cmath>

#include "kernels/cpu/batches.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/math.h"
#include "kernels/cpu/simd/ranking.h"
#include "kernels/cpu/simd/sweep.h"
#include "kernels/cpu/work.h"
#include "src/common/reduction.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

// The exponentials of this many elements take about as long as waking a thread.
constexpr int64_t kSoftmaxGrain = 8192;
// Further ahead than this many elements, a prefetch would be evicted before its use.
constexpr int64_t kFurthestPrefetch = 2048;

// A line is the elements along `dim` that are normalised together. `Row` is one line, and `Columns` is many. Each gives
// a statistic of its lines in a form that `Lanes::pick` takes.

template <class T>
struct Row {
  HWY_INLINE T maxima(const T* x) const { return Ranking<T, true>::best_of(x + grid.offset, grid.columns); }

  /// `finish` of the sum of `term` over each line.
  template <class Finish, class Term>
  HWY_INLINE T sums(Finish finish, Term term) const {
    return finish(static_cast<T>(sum_grid<T>(grid, term)[0]));
  }

  Grid grid;
};

template <class T>
class Columns {
 public:
  // Wide enough for the prefetcher, and narrow enough that lines of some hundreds stay in the second-level cache.
  static constexpr int64_t kMaxWidth = 256;

  explicit Columns(Grid lines) : grid(lines) {}

  HWY_INLINE const T* maxima(const T* x) {
    maxima_.fill(Ranking<T, true>::kLast);
    for_each_vector<T>(grid, [x, best = maxima_.data()](auto lanes) {
      store(Ranking<T, true>::better(load(best + lanes.column), lanes.load(x)), best + lanes.column);
    });
    return maxima_.data();
  }

  template <class Finish, class Term>
  HWY_INLINE const T* sums(Finish finish, Term term) {
    std::array<double, kMaxWidth> totals{};
    sum_columns<T>(grid, {totals.data()}, term);
    for (int64_t i = 0; i < grid.columns; ++i) sums_[i] = static_cast<T>(totals[i]);
    for_each_vector<T>({1, grid.columns},
                       [&](auto lanes) { lanes.store(finish(lanes.load(sums_.data())), sums_.data()); });
    return sums_.data();
  }

  Grid grid;

 private:
  std::array<T, kMaxWidth> maxima_;
  std::array<T, kMaxWidth> sums_;
};

/// The inputs of a kernel, which have the layout of its output.
template <class T, size_t N>
using Inputs = std::array<const T*, N>;

/// Rows of a few elements would leave most lanes idle, so they are transposed and taken as columns.
template <class T, size_t N, class Body>
void for_short_rows(T* out, Inputs<T, N> inputs, Span rows, int64_t length, const Body& body) {
  constexpr int64_t kWidth = Columns<T>::kMaxWidth / 2;
  const Scratch<T> buffers((N + 1) * length * kWidth);
  for (const Span span : Spans(rows.count, kWidth)) {
    const int64_t start = (rows.first + span.first) * length;
    Inputs<T, N> columns;
    for (size_t i = 0; i < N; ++i) {
      T* const buffer = &buffers[(i + 1) * length * kWidth];
      copy_matrix<T>({inputs[i] + start, length}, {buffer, 1, kWidth}, span.count, length);
      columns[i] = buffer;
    }
    body(Columns<T>({length, span.count, kWidth}), buffers.data(), columns);
    copy_matrix<T>({buffers.data(), 1, kWidth}, {out + start, length}, span.count, length);
  }
}

/// Calls `body(lines, out, inputs)` with rows or columns that cover a contiguous tensor.
template <class T, size_t N, class Body>
void for_all_lines(const Tensor& tensor, int64_t dim, T* out, Inputs<T, N> inputs, Body body) {
  const int64_t axis = wrap_dim(dim, tensor.dim());
  const int64_t length = tensor.dim() == 0 ? 1 : tensor.size(axis);
  int64_t inner = 1;
  for (int64_t later = axis + 1; later < tensor.dim(); ++later) inner *= tensor.size(later);
  const int64_t outer = tensor.numel() / length / inner;
  trace_algorithm(inner == 1 ? "rows" : "columns");
  if (inner == 1) {
    const bool is_short = length < 3 * kLanes<T> && outer >= 4 * kLanes<T>;
    parallel_for(0, outer, ceil_div(kSoftmaxGrain, length + (4 * kLanes<T>)), [&](int64_t first, int64_t last) {
      if (is_short) return for_short_rows(out, inputs, {first, last - first}, length, body);
      for (int64_t row = first; row < last; ++row) body(Row<T>{{1, length, 0, row * length}}, out, inputs);
    });
    return;
  }
  const int64_t share = round_up(ceil_div(inner, ceil_div(get_num_threads(), outer)), kLanes<T>);
  const int64_t width = std::min(share, Columns<T>::kMaxWidth);
  const int64_t tiles = ceil_div(inner, width);
  parallel_for(0, outer * tiles, ceil_div(kSoftmaxGrain, length * width), [&](int64_t first, int64_t last) {
    for (int64_t job = first; job < last; ++job) {
      const int64_t column = job % tiles * width;
      body(Columns<T>({length, std::min(width, inner - column), inner, (job / tiles * length * inner) + column}), out,
           inputs);
    }
  });
}

template <class T, bool kLog>
void softmax(const Tensor& out, int64_t dim, T* results, const T* scores) {
  for_all_lines<T, 1>(out, dim, results, {scores}, [](auto&& lines, T* y, Inputs<T, 1> inputs) {
    using std::log;
    const T* const x = inputs[0];
    const auto top = lines.maxima(x);
    const auto shifted = [=](auto lanes) { return lanes.load(x) - lanes.pick(top); };
    // The memory bus would be idle while the exponentials are computed, so that pass prefetches the next row.
    const auto power = [=, ahead = std::min(lines.grid.columns, kFurthestPrefetch)](auto lanes) {
      lanes.prefetch(x, ahead);
      lanes.prefetch(y, ahead);
      return exp(shifted(lanes));
    };
    if constexpr (kLog) {
      const auto log_sum = lines.sums([](auto sum) { return log(sum); }, power);
      for_each_vector<T>(lines.grid, [=](auto lanes) { lanes.store(shifted(lanes) - lanes.pick(log_sum), y); });
    } else {
      const auto stored_power = [=](auto lanes) {
        const Vec<T> value = power(lanes);
        lanes.store(value, y);
        return value;
      };
      const auto scale = lines.sums([](auto sum) { return 1 / sum; }, stored_power);
      for_each_vector<T>(lines.grid, [=](auto lanes) { lanes.store(lanes.load(y) * lanes.pick(scale), y); });
    }
  });
}

template <class T, bool kLog>
void softmax_backward(const Tensor& out, int64_t dim, T* results, const T* grads, const T* outputs) {
  for_all_lines<T, 2>(out, dim, results, {grads, outputs}, [](auto&& lines, T* dx, Inputs<T, 2> inputs) {
    const T* const dy = inputs[0];
    const T* const y = inputs[1];
    const auto sum = lines.sums([](auto total) { return total; },
                                [=](auto lanes) { return kLog ? lanes.load(dy) : lanes.load(dy) * lanes.load(y); });
    for_each_vector<T>(lines.grid, [=](auto lanes) {
      if constexpr (kLog) {
        lanes.store(lanes.load(dy) - (exp(lanes.load(y)) * lanes.pick(sum)), dx);
      } else {
        lanes.store((lanes.load(dy) - lanes.pick(sum)) * lanes.load(y), dx);
      }
    });
  });
}

template <bool kLog>
void softmax_kernel(const Tensor& out, const Tensor& self, int64_t dim) {
  for_each_batch({out, self}, reduced_flags(out.sizes().size(), dim), [dim](TensorList batch) {
    visit_widened(batch[0].scalar_type(), [&]<class T> {
      const DenseOutput<T> y(batch[0]);
      softmax<T, kLog>(batch[0], dim, y.data(), DenseInput<T>(batch[1]).data());
      y.commit();
    });
  });
}

template <bool kLog>
void softmax_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& output, int64_t dim) {
  for_each_batch({out, grad_output, output}, reduced_flags(out.sizes().size(), dim), [dim](TensorList batch) {
    visit_widened(batch[0].scalar_type(), [&]<class T> {
      const DenseOutput<T> dx(batch[0]);
      softmax_backward<T, kLog>(batch[0], dim, dx.data(), DenseInput<T>(batch[1]).data(),
                                DenseInput<T>(batch[2]).data());
      dx.commit();
    });
  });
}

}  // namespace

void register_softmax_kernels() {
  ops::softmax.set_kernel(kCPU, softmax_kernel<false>);
  ops::log_softmax.set_kernel(kCPU, softmax_kernel<true>);
  ops::softmax_backward.set_kernel(kCPU, softmax_backward_kernel<false>);
  ops::log_softmax_backward.set_kernel(kCPU, softmax_backward_kernel<true>);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
