#include "kernels/common/optimizer.h"

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "kernels/cuda/device/number.cuh"
#include "kernels/cuda/device/tensor_table.cuh"
#include "kernels/cuda/kernels.h"
#include "src/core/visit_dtype.h"

// This must come after number.cuh, which defines what the formulas are written in.
#include "kernels/common/optimizer_formulas.h"

namespace wick::gpu {
namespace {

template <class Method>
using StepTable = TensorTable<kFirstStateList + Method::kStates, kUpdateChunk, typename Method::PerParameter>;

/// The parameters and the gradients are of type `T`.
template <class T, class Method>
__global__ void __launch_bounds__(kBlock)
    step_kernel(const __grid_constant__ StepTable<Method> table, const Method method, const bool* skip) {
  using Wide = Widened<T>;
  if (skip != nullptr && *skip) return;
  const auto row = table.row_of_block();
  row.for_each_of_chunk([&]<int kWidth>(ElementsAt<kWidth> at) {
    auto params = at.template load<T>(row.data[kParamList]);
    const auto grads = at.template load<T>(row.data[kGradList]);
    Consecutive<Wide, kWidth> states[kMostStates]{};
#pragma unroll
    for (size_t i = 0; i < Method::kStates; ++i) {
      if (const void* state = row.data[kFirstStateList + i]) states[i] = at.template load<Wide>(state);
    }
#pragma unroll
    for (int lane = 0; lane < kWidth; ++lane) {
      formulas::StepValues<Number<Wide>> x{convert<Wide>(params.values[lane]),
                                           convert<Wide>(grads.values[lane]),
                                           {states[0].values[lane], states[1].values[lane], states[2].values[lane]}};
      formulas::step(method, row.extra, x);
      params.values[lane] = convert<T>(x.param.value);
#pragma unroll
      for (size_t i = 0; i < Method::kStates; ++i) states[i].values[lane] = x.state[i].value;
    }
    at.store(row.data[kParamList], params);
#pragma unroll
    for (size_t i = 0; i < Method::kStates; ++i) {
      if (void* state = row.data[kFirstStateList + i]) at.store(state, states[i]);
    }
  });
}

struct Stepper {
  template <class Method, class PerParameter>
  static void run(const Method& method, const PerParameter& per_parameter, ArrayRef<TensorList> lists,
                  const Tensor& skip) {
    const bool* const flag = skip.defined() ? skip.data_ptr<bool>() : nullptr;
    for_each_batch(lists, FirstList::Written, [&](ScalarType dtype, std::span<const BatchEntry> entries) {
      const StepTable<Method> table(entries, per_parameter);
      visit_floating(dtype,
                     [&]<class T> { launch(step_kernel<T, Method>, table.chunks(), kBlock, table, method, flag); });
    });
  }
};

}  // namespace

void register_optimizer_kernels() {
  using Kernels = StepKernels<Stepper>;
  set_kernel<Kernels::sgd>(ops::sgd_step);
  set_kernel<Kernels::adam>(ops::adam_step);
  set_kernel<Kernels::adamw>(ops::adamw_step);
  set_kernel<Kernels::rmsprop>(ops::rmsprop_step);
  set_kernel<Kernels::adagrad>(ops::adagrad_step);
}

}  // namespace wick::gpu
