#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/scan.h>

#include "kernels/common/combine.h"
#include "kernels/common/scan.h"
#include "kernels/cpu/simd/convert.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu::WICK_SIMD {
namespace {

/// The columns that are scanned side by side.
constexpr int64_t kStripWidth = 256;

/// Sets `out[i]` to `step(i, in[i])` for up to `kStripWidth` elements. 16-bit floats are converted by vectors.
template <class T, class Step>
[[gnu::always_inline]] inline void scan_run(T* out, const T* in, int64_t count, const Step& step) {
  if constexpr (detail::SixteenBitFloat<T>) {
    std::array<float, kStripWidth> wide;
    convert(wide.data(), kFloat, in, kScalarTypeOf<T>, count);
    scan_run(wide.data(), wide.data(), count, step);
    convert(out, kScalarTypeOf<T>, wide.data(), kFloat, count);
  } else {
    for (int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(step(i, in[i]));
  }
}

template <class T>
using RunningTotal = std::conditional_t<std::is_integral_v<T>, T, double>;

/// Scans the consecutive lines that lie in [start, end).
template <bool kMultiplies, class T>
void scan_lines(T* out, const T* in, int64_t start, int64_t end, int64_t length) {
  // Each line is a chain of dependent steps, so several go side by side.
  constexpr int64_t kLines = 4;
  if constexpr (std::is_floating_point_v<T>) {
    for (; start + (kLines * length) <= end; start += kLines * length) {
      std::array<RunningTotal<T>, kLines> totals;
      totals.fill(kMultiplies ? 1 : 0);
      for (int64_t i = start; i < start + length; ++i) {
        for (int64_t line = 0; line < kLines; ++line) {
          totals[line] = combine<kMultiplies, RunningTotal<T>>(totals[line], in[i + (line * length)]);
          out[i + (line * length)] = static_cast<T>(totals[line]);
        }
      }
    }
  }
  for (; start < end; start += length) {
    RunningTotal<T> total = kMultiplies ? 1 : 0;
    for (int64_t first = start; first < start + length; first += kStripWidth) {
      scan_run(out + first, in + first, std::min(kStripWidth, start + length - first),
               [&total](int64_t /*i*/, RunningTotal<T> term) { return total = combine<kMultiplies>(total, term); });
    }
  }
}

template <bool kMultiplies, class T>
void scan_strip(T* out, const T* in, ScanShape shape, int64_t width) {
  using Total = RunningTotal<T>;

  std::array<Total, kStripWidth> totals;
  std::fill_n(totals.begin(), width, kMultiplies ? 1 : 0);
  for (int64_t row = 0; row < shape.length * shape.inner; row += shape.inner) {
    scan_run(out + row, in + row, width,
             [&totals](int64_t i, Total term) { return totals[i] = combine<kMultiplies>(totals[i], term); });
  }
}

template <bool kMultiplies>
void scan_kernel(const Tensor& out, const Tensor& self, int64_t dim, ScalarType dtype) {
  const ScanShape shape(self, dim);
  const int64_t strips = ceil_div(shape.inner, kStripWidth);
  const int64_t grain = ceil_div(kElementGrain, shape.length * std::min(shape.inner, kStripWidth));
  const Tensor terms = scan_input(out, self);
  visit_dtype(dtype, [&]<class T> {
    parallel_for(0, shape.outer * strips, grain,
                 [&, from = terms.data_ptr<T>(), to = out.data_ptr<T>()](int64_t first, int64_t last) {
                   if (shape.inner == 1)
                     return scan_lines<kMultiplies>(to, from, first * shape.length, last * shape.length, shape.length);
                   for (int64_t job = first; job < last; ++job) {
                     const int64_t column = job % strips * kStripWidth;
                     const int64_t start = (job / strips * shape.length * shape.inner) + column;
                     scan_strip<kMultiplies>(to + start, from + start, shape,
                                             std::min(kStripWidth, shape.inner - column));
                   }
                 });
  });
}

}  // namespace

void register_scan_kernels() {
  ops::cumsum.set_kernel(kCPU, scan_kernel<false>);
  ops::cumprod.set_kernel(kCPU, scan_kernel<true>);
}

}  // namespace wick::cpu::WICK_SIMD
