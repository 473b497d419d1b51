#include "kernels/cuda/kernels.h"
#include "src/common/unrolled_recurrence.h"
#include "src/common/widen.h"

namespace wick::gpu {
namespace {

Tensor widen_if_defined(const Tensor& tensor) { return tensor.defined() ? widen(tensor) : tensor; }

/// It writes through `data()`, so that the version counters are not bumped a second time.
void write_defined(TensorList outputs, TensorList values) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].defined()) outputs[i].data().copy_(values[i]);
  }
}

void recur(const Tensor& states, const Tensor& last_memory, const Tensor& record, const Tensor& gates,
           const Tensor& hidden, const Tensor& memory, const Tensor& weight, const Tensor& bias, ops::CellKind kind,
           bool reverses, bool records) {
  const Recurrence cell{kind, reverses, widen(hidden), widen_if_defined(memory), widen(weight), widen_if_defined(bias)};
  const auto [all, last, recorded] = unrolled_recurrence(cell, widen(gates), records);
  write_defined({states, last_memory, record}, {all, last, recorded});
}

void recur_backward(const Tensor& grad_gates, const Tensor& grad_state_gates, const Tensor& grad_hidden,
                    const Tensor& grad_memory, const Tensor& grad_states, const Tensor& grad_last_memory,
                    const Tensor& record, const Tensor& weight, ops::CellKind kind, bool reverses) {
  const auto [of_gates, of_state_gates, of_hidden, of_memory] = unrolled_recurrence_backward(
      widen(grad_states), widen_if_defined(grad_last_memory), record, widen(weight), kind, reverses);
  write_defined({grad_gates, grad_state_gates, grad_hidden, grad_memory},
                {of_gates, of_state_gates, of_hidden, of_memory});
}

}  // namespace

void register_recurrence_kernels() {
  set_kernel<recur>(ops::recurrence);
  set_kernel<recur_backward>(ops::recurrence_backward);
}

}  // namespace wick::gpu
