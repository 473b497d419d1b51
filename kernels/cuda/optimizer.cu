#include "kernels/common/optimizer.h"

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/number.cuh"
#include "kernels/cuda/kernels.h"
#include "src/core/visit_dtype.h"

// This must come after number.cuh, which defines what the formulas are written in.
#include "kernels/common/optimizer_formulas.h"

namespace wick::gpu {
namespace {

template <class T>
struct SgdUpdate {
  __device__ void operator()(int64_t i) const {
    const Number<T> param = params[i];
    Number<T> direction = formulas::with_weight_decay<Number<T>>(grads[i], param, c.weight_decay);
    if (buffers != nullptr) {
      const auto buffer = formulas::sgd_momentum<Number<T>>(buffers[i], direction, c);
      buffers[i] = buffer.value;
      direction = formulas::sgd_direction(buffer, direction, c);
    }
    params[i] = formulas::sgd_param(param, direction, c).value;
  }

  SgdCoefficients c;
  T* params;
  const T* grads;
  T* buffers;
};

template <class T>
struct AdamUpdate {
  __device__ void operator()(int64_t i) const {
    const Number<T> param = params[i];
    const auto grad = formulas::with_weight_decay<Number<T>>(grads[i], param, c.weight_decay);
    const auto mean = formulas::adam_mean<Number<T>>(means[i], grad, c);
    auto mean_square = formulas::adam_mean_square<Number<T>>(mean_squares[i], grad, c);
    means[i] = mean.value;
    mean_squares[i] = mean_square.value;
    if (max_mean_squares != nullptr) {
      mean_square = maximum(max_mean_squares[i], mean_square);
      max_mean_squares[i] = mean_square.value;
    }
    params[i] = formulas::adam_param(param, mean, mean_square, c).value;
  }

  AdamCoefficients c;
  T* params;
  const T* grads;
  T* means;
  T* mean_squares;
  T* max_mean_squares;
};

void sgd_kernel(const Tensor& param, const Tensor& grad, const Tensor& momentum_buffer, double lr, double momentum,
                double dampening, double weight_decay, bool nesterov) {
  const SgdCoefficients c{lr, momentum, 1 - dampening, weight_decay, nesterov};
  const FlatOperands flat{&param, &grad, &momentum_buffer};
  visit_widened(param.scalar_type(), [&]<class T> {
    for_each_index(param.numel(), SgdUpdate<T>{c, flat.data<T>(0), flat.data<T>(1), flat.data<T>(2)});
  });
  flat.write_back();
}

void adam_kernel(const Tensor& param, const Tensor& grad, const Tensor& exp_avg, const Tensor& exp_avg_sq,
                 const Tensor& max_exp_avg_sq, int64_t step, double lr, double beta1, double beta2, double eps,
                 double weight_decay, bool decoupled) {
  const AdamCoefficients c(step, lr, beta1, beta2, eps, weight_decay, decoupled);
  const FlatOperands flat{&param, &grad, &exp_avg, &exp_avg_sq, &max_exp_avg_sq};
  visit_widened(param.scalar_type(), [&]<class T> {
    for_each_index(param.numel(), AdamUpdate<T>{c, flat.data<T>(0), flat.data<T>(1), flat.data<T>(2), flat.data<T>(3),
                                                flat.data<T>(4)});
  });
  flat.write_back();
}

}  // namespace

void register_optimizer_kernels() {
  set_kernel<sgd_kernel>(ops::sgd_step);
  set_kernel<adam_kernel>(ops::adam_step);
}

}  // namespace wick::gpu
