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

// Several microseconds of either step, which pays for waking a thread.
constexpr int64_t kOptimizerGrain = 16384;

template <class T>
HWY_INLINE Vec<T> flushed(Vec<T> x) {
  return formulas::flush_subnormal(x, Vec<T>(std::numeric_limits<T>::min()));
}

template <class T>
struct SgdUpdate {
  using Element = T;

  SgdCoefficients c;
  T* params;
  const T* grads;
  T* buffers;

  HWY_INLINE void operator()(int64_t at, int64_t count) const {
    const Vec<T> param = load_first(params + at, count);
    Vec<T> direction = formulas::with_weight_decay(load_first(grads + at, count), param, c.weight_decay);
    if (buffers != nullptr) {
      const Vec<T> buffer = formulas::sgd_momentum(load_first(buffers + at, count), direction, c);
      store_first(flushed(buffer), buffers + at, count);
      direction = formulas::sgd_direction(buffer, direction, c);
    }
    store_first(formulas::sgd_param(param, direction, c), params + at, count);
  }
};

template <class T>
struct AdamUpdate {
  using Element = T;

  AdamCoefficients c;
  T* params;
  const T* grads;
  T* means;
  T* mean_squares;
  T* max_mean_squares;

  HWY_INLINE void operator()(int64_t at, int64_t count) const {
    const Vec<T> param = load_first(params + at, count);
    const Vec<T> grad = formulas::with_weight_decay(load_first(grads + at, count), param, c.weight_decay);
    const Vec<T> mean = formulas::adam_mean(load_first(means + at, count), grad, c);
    Vec<T> mean_square = formulas::adam_mean_square(load_first(mean_squares + at, count), grad, c);
    store_first(flushed(mean), means + at, count);
    // Subnormals are not flushed to zero here, since with an eps of 0 this value alone is the divisor.
    store_first(mean_square, mean_squares + at, count);
    if (max_mean_squares != nullptr) {
      mean_square = maximum(load_first(max_mean_squares + at, count), mean_square);
      store_first(mean_square, max_mean_squares + at, count);
    }
    store_first(formulas::adam_param(param, mean, mean_square, c), params + at, count);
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

void sgd_kernel(const Tensor& param, const Tensor& grad, const Tensor& momentum_buffer, double lr, double momentum,
                double dampening, double weight_decay, bool nesterov) {
  const SgdCoefficients c{lr, momentum, 1 - dampening, weight_decay, nesterov};
  const FlatOperands flat{&param, &grad, &momentum_buffer};
  visit_widened(param.scalar_type(), [&]<class T> {
    update_all(SgdUpdate<T>{c, flat.data<T>(0), flat.data<T>(1), flat.data<T>(2)}, param.numel());
  });
  flat.write_back();
}

void adam_kernel(const Tensor& param, const Tensor& grad, const Tensor& exp_avg, const Tensor& exp_avg_sq,
                 const Tensor& max_exp_avg_sq, int64_t step, double lr, double beta1, double beta2, double eps,
                 double weight_decay, bool decoupled) {
  const AdamCoefficients c(step, lr, beta1, beta2, eps, weight_decay, decoupled);
  const FlatOperands flat{&param, &grad, &exp_avg, &exp_avg_sq, &max_exp_avg_sq};
  visit_widened(param.scalar_type(), [&]<class T> {
    update_all(AdamUpdate<T>{c, flat.data<T>(0), flat.data<T>(1), flat.data<T>(2), flat.data<T>(3), flat.data<T>(4)},
               param.numel());
  });
  flat.write_back();
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {

void register_optimizer_kernels() {
  ops::sgd_step.set_kernel(kCPU, sgd_kernel);
  ops::adam_step.set_kernel(kCPU, adam_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
