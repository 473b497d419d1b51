#include <wick/dispatch/op.h>
#include <wick/ops/create.h>

#include "kernels/common/sequences.h"
#include "kernels/cuda/device/map.cuh"
#include "kernels/cuda/kernels.h"

namespace wick::gpu {
namespace {

template <class Sequence>
struct Tabulate {
  __device__ auto operator()(int64_t first) const {
    return [this, first](int lane) { return sequence(first + lane); };
  }

  Sequence sequence;
};

template <class Sequence>
void tabulate(const Tensor& out, const Sequence& sequence) {
  generate<AnyDtype<decltype(sequence(0))>>(out, Tabulate<Sequence>{sequence});
}

void arange_kernel(const Tensor& out, int64_t /*count*/, ScalarType /*dtype*/, Device /*device*/, const Scalar& start,
                   const Scalar& step) {
  visit_progression(start, step, [&out](const auto& progression) { tabulate(out, progression); });
}

void linspace_kernel(const Tensor& out, int64_t count, ScalarType /*dtype*/, Device /*device*/, double start,
                     double end) {
  tabulate(out, Linspace(start, end, count));
}

}  // namespace

void register_create_kernels() {
  set_kernel<arange_kernel>(ops::arange);
  set_kernel<linspace_kernel>(ops::linspace);
}

}  // namespace wick::gpu
