#include "kernels/common/scan.h"

#include <wick/dispatch/op.h>
#include <wick/ops/reduce.h>
#include <wick/ops/scan.h>

#include "kernels/common/combine.h"
#include "kernels/common/range.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/operand.cuh"
#include "kernels/cuda/kernels.h"

// Each thread scans one chunk of a line. If a line has several chunks, their totals are scanned first, in the same way.

namespace wick::gpu {
namespace {

constexpr int64_t kChunk = 64;

using Doubles = StorageTypes<double, float, double, Half, BFloat16>;

template <class F, bool kMultiplies>
struct ScanChunk {
  using Total = typename F::Value;

  /// `job` is a position in [outer, chunks, inner], the sizes of the totals.
  __device__ void operator()(int64_t job) const {
    const int64_t chunk = job / shape.inner % chunks;
    const int64_t start = (job / shape.inner / chunks * shape.length * shape.inner) + (job % shape.inner);
    Total total = out.has_memory() && chunk > 0 ? totals[job - shape.inner] : Total{kMultiplies ? 1 : 0};
    for (int64_t i = chunk * kChunk; i < (chunk + 1) * kChunk && i < shape.length; ++i) {
      total = combine<kMultiplies>(total, in.get(start + (i * shape.inner)));
      if (out.has_memory()) out.set(start + (i * shape.inner), total);
    }
    if (!out.has_memory()) totals[job] = total;
  }

  /// If this is undefined, the kernel writes each chunk's total. Otherwise it reads the scanned totals and writes the
  /// result here.
  Operand<F> out;
  Operand<F> in;
  Total* totals;
  ScanShape shape;
  int64_t chunks;
};

/// Both are contiguous, and may be one tensor.
template <class F, bool kMultiplies>
void scan(const Tensor& out, const Tensor& in, int64_t dim) {
  using Total = typename F::Value;
  const ScanShape shape(in, dim);
  const int64_t chunks = ceil_div(shape.length, kChunk);
  const Tensor totals = in.new_empty({shape.outer, chunks, shape.inner}, kScalarTypeOf<Total>);
  if (chunks > 1) {
    for_each_index(totals.numel(),
                   ScanChunk<F, kMultiplies>{Operand<F>(), Operand<F>(in), totals.data_ptr<Total>(), shape, chunks});
    scan<F, kMultiplies>(totals, totals, 1);
  }
  for_each_index(totals.numel(),
                 ScanChunk<F, kMultiplies>{Operand<F>(out), Operand<F>(in), totals.data_ptr<Total>(), shape, chunks});
}

template <bool kMultiplies>
void scan_kernel(const Tensor& out, const Tensor& self, int64_t dim, ScalarType dtype) {
  const Tensor terms = scan_input(out, self);
  if (isFloatingType(dtype)) return scan<Doubles, kMultiplies>(out, terms, dim);
  scan<Integers, kMultiplies>(out, terms, dim);
}

}  // namespace

void register_scan_kernels() {
  set_kernel<scan_kernel<false>>(ops::cumsum);
  set_kernel<scan_kernel<true>>(ops::cumprod);
  set_kernel<check_range_kernel>(ops::check_range);
}

}  // namespace wick::gpu
