// One layer of a recurrent network, through a whole sequence. Each step is one product with the recurrent weight, and
// one kernel with a thread for each unit of each sample.
//
// The product's operands keep their dtype, so 16-bit ones use tensor cores. Its sums, and whatever accumulates along
// the sequence, stay in the dtype that is computed in.

#include <wick/ops/create.h>
#include <wick/ops/recurrent.h>

#include "kernels/cuda/cublas.h"
#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/number.cuh"
#include "kernels/cuda/device/operand.cuh"
#include "kernels/cuda/kernels.h"
#include "src/common/unrolled_recurrence.h"

// This must come after number.cuh, which defines what the formulas are written in.
#include "kernels/common/formulas.h"

namespace wick::gpu {
namespace recurrence {
namespace {

using ops::CellKind;

/// A thread's unit of its sample, at one step.
struct Place {
  /// The offset of its element of vector `part`, in a tensor [L, N, parts * H].
  __device__ int64_t in_sequence(int64_t parts = 1, int64_t part = 0) const {
    return (((row * parts) + part) * units) + unit;
  }

  /// The step times N, plus the sample.
  int64_t row;
  int64_t unit;
  int64_t units;
};

/// Stores the values in consecutive vectors of a tensor [L, N, values * H], unless that is undefined.
template <class T, class... Values>
__device__ void store_parts(const Operand<Reals<T>>& to, Place place, Values... values) {
  if (!to.has_memory()) return;
  int64_t part = 0;
  (to.set(place.in_sequence(sizeof...(Values), part++), values.value), ...);
}

template <class T>
struct Step {
  using V = Number<T>;

  __device__ void operator()(int64_t i) const {
    const int64_t sample = i / units;
    const Place place{first_row + sample, i - (sample * units), units};
    const int64_t parts = gate_count(kind);
    const auto from_input = [&](int64_t gate) { return V(gates.get(place.in_sequence(parts, gate))); };
    const auto from_state = [&](int64_t gate) {
      const int64_t column = (gate * units) + place.unit;
      return V(products[(sample * parts * units) + column] + bias[column]);
    };
    const auto sum = [&](int64_t gate) { return from_input(gate) + from_state(gate); };

    if (kind == CellKind::Lstm) {
      const V earlier = earlier_hidden.get(i);
      const V earlier_memory = earlier_carry.get(i);
      const V input = formulas::sigmoid(sum(0));
      const V forget = formulas::sigmoid(sum(1));
      const V candidate = tanh(sum(2));
      const V output = formulas::sigmoid(sum(3));
      const V memory = mul_add(input, candidate, forget * earlier_memory);
      const V squashed = tanh(memory);
      carry.set(i, memory.value);
      store_parts<T>(states, place, output * squashed);
      store_parts<T>(record, place, earlier, input, forget, candidate, output, earlier_memory, squashed);
    } else if (kind == CellKind::Gru) {
      const V earlier = earlier_carry.get(i);
      const V reset = formulas::sigmoid(sum(0));
      const V update = formulas::sigmoid(sum(1));
      const V recalled = from_state(2);
      const V candidate = tanh(mul_add(reset, recalled, from_input(2)));
      const V hidden = mul_add(update, earlier, (1 - update) * candidate);
      carry.set(i, hidden.value);
      store_parts<T>(states, place, hidden);
      store_parts<T>(record, place, earlier, reset, update, candidate, recalled);
    } else {
      const V earlier = earlier_hidden.get(i);
      const V hidden = kind == CellKind::Tanh ? tanh(sum(0)) : formulas::relu(sum(0));
      store_parts<T>(states, place, hidden);
      store_parts<T>(record, place, earlier, hidden);
    }
  }

  CellKind kind;
  int64_t units;
  int64_t first_row;
  Operand<Reals<T>> gates;
  Operand<Reals<T>> states;
  Operand<Reals<T>> record;
  Vector<Reals<T>> bias;
  /// The earlier hidden state times the weight, [N, G * H].
  const T* products;
  Operand<Reals<T>> earlier_hidden;
  /// What accumulates, before and after the step: an LSTM's memory, or a GRU's hidden state.
  Operand<Reals<T>> earlier_carry;
  Operand<Reals<T>> carry;
};

/// Each `of_x` is the gradient of x.
template <class T>
struct StepBack {
  using V = Number<T>;

  __device__ void operator()(int64_t i) const {
    using formulas::sigmoid_backward;
    using formulas::tanh_backward;
    const int64_t sample = i / units;
    const Place place{first_row + sample, i - (sample * units), units};
    const auto recorded = [&](int64_t part) { return V(record[place.in_sequence(recorded_count(kind), part)]); };
    const V of_hidden = of_states.get(place.in_sequence()) + (has_later_step ? of_carried_hidden[i] : T{0});

    if (kind == CellKind::Lstm) {
      const V input = recorded(1);
      const V forget = recorded(2);
      const V candidate = recorded(3);
      const V output = recorded(4);
      const V earlier_memory = recorded(5);
      const V squashed = recorded(6);
      const V of_sum = tanh_backward(of_hidden * output, squashed) + of_memory.get(i);
      store_parts<T>(of_gates, place, sigmoid_backward(of_sum * candidate, input),
                     sigmoid_backward(of_sum * earlier_memory, forget), tanh_backward(of_sum * input, candidate),
                     sigmoid_backward(of_hidden * squashed, output));
      of_earlier_memory.set(i, (of_sum * forget).value);
    } else if (kind == CellKind::Gru) {
      const V earlier = recorded(0);
      const V reset = recorded(1);
      const V update = recorded(2);
      const V candidate = recorded(3);
      const V recalled = recorded(4);
      const V of_candidate = tanh_backward(of_hidden * (1 - update), candidate);
      const V of_reset = sigmoid_backward(of_candidate * recalled, reset);
      const V of_update = sigmoid_backward(of_hidden * (earlier - candidate), update);
      store_parts<T>(of_gates, place, of_reset, of_update, of_candidate);
      store_parts<T>(of_state_gates, place, of_reset, of_update, of_candidate * reset);
      of_carried_hidden[i] = (of_hidden * update).value;
    } else {
      const V hidden = recorded(1);
      store_parts<T>(
          of_gates, place,
          kind == CellKind::Tanh ? tanh_backward(of_hidden, hidden) : formulas::relu_backward(of_hidden, hidden));
    }
  }

  CellKind kind;
  int64_t units;
  int64_t first_row;
  bool has_later_step;
  const T* record;
  Operand<Reals<T>> of_states;
  Operand<Reals<T>> of_gates;
  Operand<Reals<T>> of_state_gates;
  /// What the later step passed to this one's hidden state. A GRU replaces it with the part of its own earlier state's
  /// gradient that does not go through the weight.
  T* of_carried_hidden;
  Operand<Reals<T>> of_memory;
  Operand<Reals<T>> of_earlier_memory;
};

Tensor dense_if_defined(const Tensor& tensor, ScalarType dtype) {
  return tensor.defined() ? tensor.to(dtype).contiguous() : tensor;
}

void forward(const Tensor& states, const Tensor& last_memory, const Tensor& record, const Tensor& gates,
             const Tensor& hidden, const Tensor& memory, const Tensor& weight, const Tensor& bias, CellKind kind,
             bool reverses, bool /*records*/) {
  if (states.numel() == 0) return;
  const ScalarType dtype = states.scalar_type();
  const int64_t steps = states.size(0);
  const int64_t samples = states.size(1);
  const int64_t units = states.size(2);
  const Tensor dense_gates = gates.contiguous();
  const Tensor transposed_weight = weight.contiguous().t().unsqueeze(0);
  const Tensor products = empty({1, samples, weight.size(0)}, states.options().dtype(widened(dtype)));
  const Tensor carry = products.new_empty({samples, units});
  const Tensor first_hidden = dense_if_defined(hidden, dtype).unsqueeze(0);
  const Tensor first_carry = kind == CellKind::Lstm ? dense_if_defined(memory, dtype) : first_hidden;
  visit_widened(dtype, [&]<class T> {
    using Elements = Operand<Reals<T>>;
    Tensor earlier = first_hidden;
    for (int64_t i = 0; i < steps; ++i) {
      const int64_t step = reverses ? steps - 1 - i : i;
      const bool gives_memory = i == steps - 1 && last_memory.defined();
      gemm(products, earlier, transposed_weight, 1, 0);
      for_each_index(samples * units,
                     Step<T>{kind, units, step * samples, Elements(dense_gates), Elements(states), Elements(record),
                             Vector<Reals<T>>(bias), products.data_ptr<T>(), Elements(earlier),
                             Elements(i == 0 ? first_carry : carry), Elements(gives_memory ? last_memory : carry)});
      earlier = states.narrow(0, step, 1);
    }
  });
}

void backward(const Tensor& grad_gates, const Tensor& grad_state_gates, const Tensor& grad_hidden,
              const Tensor& grad_memory, const Tensor& grad_states, const Tensor& grad_last_memory,
              const Tensor& record, const Tensor& weight, CellKind kind, bool reverses) {
  if (grad_states.numel() == 0) return;
  const ScalarType dtype = grad_states.scalar_type();
  const int64_t steps = grad_states.size(0);
  const int64_t samples = grad_states.size(1);
  const int64_t units = grad_states.size(2);
  const Tensor of_states = grad_states.contiguous();
  const Tensor of_last_memory = dense_if_defined(grad_last_memory, dtype);
  const Tensor dense_record = dense_if_defined(record, widened(dtype));
  const Tensor dense_weight = weight.contiguous().unsqueeze(0);
  const Tensor& of_products = grad_state_gates.defined() ? grad_state_gates : grad_gates;
  const Tensor of_hidden = dense_record.new_empty({1, samples, units});
  const Tensor of_memory = grad_memory.defined() ? empty_like(of_hidden) : Tensor();
  visit_widened(dtype, [&]<class T> {
    using Elements = Operand<Reals<T>>;
    for (int64_t i = 0; i < steps; ++i) {
      const int64_t step = reverses ? i : steps - 1 - i;
      for_each_index(samples * units,
                     StepBack<T>{kind, units, step * samples, i > 0, dense_record.data_ptr<T>(), Elements(of_states),
                                 Elements(grad_gates), Elements(grad_state_gates), of_hidden.data_ptr<T>(),
                                 Elements(i == 0 ? of_last_memory : of_memory),
                                 Elements(i == steps - 1 ? grad_memory : of_memory)});
      gemm(of_hidden, of_products.narrow(0, step, 1), dense_weight, 1, kind == CellKind::Gru ? 1 : 0);
    }
  });
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  grad_hidden.data().copy_(of_hidden[0]);
}

}  // namespace
}  // namespace recurrence

void register_recurrence_kernels() {
  set_kernel<recurrence::forward>(ops::recurrence);
  set_kernel<recurrence::backward>(ops::recurrence_backward);
}

}  // namespace wick::gpu
