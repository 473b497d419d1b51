#include "kernels/common/scan.h"

#include <wick/core/parallel.h>
#include <wick/primitives/reduce.h>

#include "kernels/common/combine.h"
#include "kernels/common/range.h"
#include "kernels/cpu/dense_operands.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/tiles.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu {
namespace {

/// The columns that are scanned side by side.
constexpr int64_t kStripWidth = 256;

template <bool kMultiplies, class T>
void scan_strip(T* out, const T* in, const ScanShape& shape, int64_t width) {
  using Total = std::conditional_t<std::is_integral_v<T>, T, double>;
  constexpr Total kNone = kMultiplies ? 1 : 0;
  if (shape.inner == 1) {
    Total total = kNone;
    for (int64_t i = 0; i < shape.length; ++i)
      out[i] = static_cast<T>(total = combine<kMultiplies, Total>(total, in[i]));
    return;
  }
  std::array<Total, kStripWidth> totals;
  std::fill_n(totals.begin(), width, kNone);
  for (int64_t row = 0; row < shape.length * shape.inner; row += shape.inner) {
    for (int64_t i = 0; i < width; ++i)
      out[row + i] = static_cast<T>(totals[i] = combine<kMultiplies, Total>(totals[i], in[row + i]));
  }
}

template <bool kMultiplies>
void scan_kernel(const Tensor& out, const Tensor& self, int64_t dim) {
  const ScanShape shape(self, dim);
  const int64_t strips = ceil_div(shape.inner, kStripWidth);
  const int64_t grain = ceil_div(kElementGrain, shape.length * std::min(shape.inner, kStripWidth));
  visit_widest(self.scalar_type(), [&]<class T> {
    const DenseInput<T> input(self);
    const DenseOutput<T> output(out);
    parallel_for(
        0, shape.outer * strips, grain, [&, from = input.data(), to = output.data()](int64_t first, int64_t last) {
          for (int64_t job = first; job < last; ++job) {
            const int64_t column = job % strips * kStripWidth;
            const int64_t start = (job / strips * shape.length * shape.inner) + column;
            scan_strip<kMultiplies>(to + start, from + start, shape, std::min(kStripWidth, shape.inner - column));
          }
        });
    output.commit();
  });
}

}  // namespace

void register_scan_kernels() {
  ops::cumsum.set_kernel(kCPU, scan_kernel<false>);
  ops::cumprod.set_kernel(kCPU, scan_kernel<true>);
  ops::check_range.set_kernel(kCPU, check_range_kernel);
}

}  // namespace wick::cpu
