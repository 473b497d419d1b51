// The GPU's side of Note [Shared loops].

#include "kernels/common/loops/all.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/kernels.h"

namespace wick::gpu {

template <class Body>
struct OneIndex {
  __device__ void operator()(int64_t index) const { body(index, index + 1); }

  Body body;
};

struct Loops {
  static constexpr int64_t kBlock = 1;

  template <class Body>
  static void run(int64_t count, int64_t /*cost*/, const Body& body) {
    for_each_index(count, OneIndex<Body>{body});
  }

  template <auto kKernel, class AnyOp>
  static void set_kernel(AnyOp& op) {
    gpu::set_kernel<kKernel>(op);
  }

  template <auto kKernel, class AnyOp>
  static void set_complex_kernel(AnyOp& op) {
    op.set_complex_kernel(kCUDA, run_on_device<kKernel>);
  }
};

void register_loop_kernels() { loops::register_all<Loops>(); }

}  // namespace wick::gpu
