#include <wick/dispatch/op.h>
#include <wick/ops/softmax.h>

#include "kernels/cuda/device/lines.cuh"
#include "kernels/cuda/device/totals.cuh"
#include "kernels/cuda/kernels.h"
#include "src/common/reduction.h"

#include <cmath>

// Every operand is made contiguous, so one set of offsets serves them all. A line is read again from the cache.

namespace wick::gpu {
namespace {

template <class T, class Term>
__device__ T sum_over(const Line<1>& line, const Term& lanes_of) {
  const auto total_of = [&](const Pack<1>& pack) {
    return Sums<double>{{sum_lanes<T>(pack.count, lanes_of(pack[0]))}};
  };
  return static_cast<T>(line.fold<Sums<double>>(total_of).values[0]);
}

template <class T, bool kLog>
struct Softmax {
  __device__ void operator()(const Line<1>& line) const {
    const auto largest_of = [this](const Pack<1>& pack) { return largest_lane(x.load(pack[0]), pack.count); };
    const T top = line.fold<Largest<T>>(largest_of).value;
    const T sum = sum_over<T>(
        line, [&](Run run) { return [top, values = x.load(run)](int lane) { return std::exp(values[lane] - top); }; });
    const T factor = kLog ? std::log(sum) : 1 / sum;
    line.for_each_pack([&](const Pack<1>& pack) {
      const Lanes<T> values = x.load(pack[0]);
      y.store(pack[0],
              [&](int lane) { return kLog ? values[lane] - top - factor : std::exp(values[lane] - top) * factor; });
    });
  }

  Operand<Reals<T>> y;
  Operand<Reals<T>> x;
};

template <class T, bool kLog>
struct SoftmaxBackward {
  __device__ void operator()(const Line<1>& line) const {
    const T sum = sum_over<T>(line, [this](Run run) {
      return [grads = dy.load(run), outputs = kLog ? Lanes<T>{} : y.load(run)](int lane) {
        return kLog ? grads[lane] : grads[lane] * outputs[lane];
      };
    });
    line.for_each_pack([&](const Pack<1>& pack) {
      const Lanes<T> grads = dy.load(pack[0]);
      const Lanes<T> outputs = y.load(pack[0]);
      dx.store(pack[0], [&](int lane) {
        return kLog ? grads[lane] - (std::exp(outputs[lane]) * sum) : (grads[lane] - sum) * outputs[lane];
      });
    });
  }

  Operand<Reals<T>> dx;
  Operand<Reals<T>> dy;
  Operand<Reals<T>> y;
};

Lines<1> lines_of(const Tensor& out, int64_t dim) {
  return {out, {}, reduced_flags(out.sizes().size(), dim), Parts::One};
}

template <bool kLog>
void softmax_kernel(const Tensor& out, const Tensor& self, int64_t dim) {
  const Tensor input = self.contiguous();
  visit_widened(out.scalar_type(), [&]<class T> {
    using Elements = Operand<Reals<T>>;
    for_each_line(lines_of(out, dim), Softmax<T, kLog>{Elements(out), Elements(input)});
  });
}

template <bool kLog>
void softmax_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& output, int64_t dim) {
  const Tensor grads = grad_output.contiguous();
  const Tensor outputs = output.contiguous();
  visit_widened(out.scalar_type(), [&]<class T> {
    using Elements = Operand<Reals<T>>;
    for_each_line(lines_of(out, dim), SoftmaxBackward<T, kLog>{Elements(out), Elements(grads), Elements(outputs)});
  });
}

}  // namespace

void register_softmax_kernels() {
  set_kernel<softmax_kernel<false>>(ops::softmax);
  set_kernel<softmax_kernel<true>>(ops::log_softmax);
  set_kernel<softmax_backward_kernel<false>>(ops::softmax_backward);
  set_kernel<softmax_backward_kernel<true>>(ops::log_softmax_backward);
}

}  // namespace wick::gpu
