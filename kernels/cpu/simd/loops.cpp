// The CPU's side of Note [Shared loops]. A body is inlined here, and so is vectorised for this instruction set.

#include <wick/core/parallel.h>

#include "kernels/common/loops/all.h"
#include "kernels/cpu/resample.h"
#include "kernels/cpu/simd/resize_lines.h"
#include "kernels/cpu/simd/vec.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

template <class Body>
HWY_NOINLINE HWY_FLATTEN void run_range(const Body body, int64_t first, int64_t last) {
  body(first, last);
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {
namespace {

struct Loops {
  static constexpr int64_t kBlock = 128;

  template <class T>
  static constexpr auto kTryResizing = try_resizing_in_lanes<T>;

  template <class Body>
  static void run(int64_t count, int64_t cost, const Body& body) {
    parallel_for(0, count, ceil_div(internal::GRAIN_SIZE, std::max<int64_t>(cost, 1)),
                 [&body](int64_t first, int64_t last) { run_range(body, first, last); });
  }

  template <auto kKernel, class AnyOp>
  static void set_kernel(AnyOp& op) {
    op.set_kernel(kCPU, kKernel);
  }

  template <auto kKernel, class AnyOp>
  static void set_complex_kernel(AnyOp& op) {
    op.set_complex_kernel(kCPU, kKernel);
  }
};

}  // namespace

void register_loop_kernels() {
  loops::register_all<Loops>();
  Loops::set_kernel<loops::resample_kernel<Loops>>(ops::resample);
}

}  // namespace wick::cpu::WICK_SIMD
