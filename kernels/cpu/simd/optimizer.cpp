#include "kernels/common/optimizer.h"

#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "kernels/cpu/simd/math.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();

// Included here, so that the formulas are compiled for this instruction set.
#define WICK_FORMULA HWY_INLINE
#include "kernels/common/optimizer_formulas.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// Several microseconds of any step, which pays for waking a thread.
constexpr int64_t kOptimizerGrain = 16384;

template <class T>
HWY_INLINE Vec<T> flushed(Vec<T> x) {
  return formulas::flush_subnormal(x, Vec<T>(std::numeric_limits<T>::min()));
}

template <class T, class Method>
struct StepUpdate {
  using Element = T;

  Method method;
  typename Method::PerParameter own;
  std::array<void*, kMostLists> data;

  HWY_INLINE void operator()(int64_t at, int64_t count) const {
    formulas::StepValues<Vec<T>> x{load_first(array(kParamList) + at, count),
                                   load_first(array(kGradList) + at, count),
                                   {load_state(0, at, count), load_state(1, at, count), load_state(2, at, count)}};
    formulas::step(method, own, x);
    store_state(0, Method::kFlushesFirstState ? flushed(x.state[0]) : x.state[0], at, count);
    store_state(1, x.state[1], at, count);
    store_state(2, x.state[2], at, count);
    store_first(x.param, array(kParamList) + at, count);
  }

  HWY_INLINE T* array(size_t list) const { return static_cast<T*>(data[list]); }
  HWY_INLINE bool has_state(size_t i) const { return i < Method::kStates && array(kFirstStateList + i) != nullptr; }

  HWY_INLINE Vec<T> load_state(size_t i, int64_t at, int64_t count) const {
    return has_state(i) ? load_first(array(kFirstStateList + i) + at, count) : Vec<T>(0);
  }

  HWY_INLINE void store_state(size_t i, Vec<T> value, int64_t at, int64_t count) const {
    if (has_state(i)) store_first(value, array(kFirstStateList + i) + at, count);
  }
};

/// `update` comes by value, so that the compiler knows that no store changes its coefficients.
template <class Update>
void update_range(const Update update, int64_t first, int64_t last) {
  constexpr int64_t kStep = kLanes<typename Update::Element>;
  for (; first + kStep <= last; first += kStep) update(first, kStep);
  if (first < last) update(first, last - first);
}

template <class Update>
void update_all(const Update& update, int64_t size) {
  // The threads' ranges are split at the boundaries of cache lines.
  constexpr int64_t kLine = 64 / sizeof(typename Update::Element);
  parallel_for(0, ceil_div(size, kLine), kOptimizerGrain / kLine,
               [&](int64_t first, int64_t last) { update_range(update, first * kLine, std::min(last * kLine, size)); });
}

struct Stepper {
  template <class Method, class PerParameter>
  static void run(const Method& method, const PerParameter& per_parameter, ArrayRef<TensorList> lists,
                  const Tensor& skip) {
    if (skip.defined() && *skip.data_ptr<bool>()) return;
    for (size_t i = 0; i < lists[kParamList].size(); ++i) {
      const Tensor& param = lists[kParamList][i];
      const FlatOperands flat(lists, i, widened(param.scalar_type()));
      visit_widened(param.scalar_type(), [&]<class T> {
        update_all(StepUpdate<T, Method>{method, per_parameter(i), flat.data()}, param.numel());
      });
      flat.write_back();
    }
  }
};

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {

void register_optimizer_kernels() {
  using Kernels = StepKernels<Stepper>;
  ops::sgd_step.set_kernel(kCPU, Kernels::sgd);
  ops::adam_step.set_kernel(kCPU, Kernels::adam);
  ops::adamw_step.set_kernel(kCPU, Kernels::adamw);
  ops::rmsprop_step.set_kernel(kCPU, Kernels::rmsprop);
  ops::adagrad_step.set_kernel(kCPU, Kernels::adagrad);
}

}  // namespace wick::cpu::WICK_SIMD
