#include "src/common/unrolled_recurrence.h"

#include <wick/ops/activation.h>
#include <wick/ops/copy.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>
#include <wick/ops/unary.h>

#include <utility>

namespace wick {
namespace {

using ops::CellKind;

/// Advances the cell's state by one step, and returns what is to be recorded.
std::vector<Tensor> advance_cell(Recurrence& cell, const Tensor& from_input) {
  const Tensor earlier = cell.hidden;
  const Tensor from_state = linear(cell.hidden, cell.weight, cell.bias);
  if (cell.kind == CellKind::Gru) {
    const std::vector<Tensor> x = from_input.chunk(3, -1);
    const std::vector<Tensor> h = from_state.chunk(3, -1);
    const Tensor reset = (x[0] + h[0]).sigmoid();
    const Tensor update = (x[1] + h[1]).sigmoid();
    const Tensor candidate = addcmul(x[2], reset, h[2]).tanh();
    // Under autocast the gates may be narrower than the state.
    cell.hidden = lerp(candidate.to(cell.hidden.scalar_type()), cell.hidden, update.to(cell.hidden.scalar_type()));
    return {earlier, reset, update, candidate, h[2]};
  }
  from_state.add_(from_input);
  if (cell.kind != CellKind::Lstm) {
    cell.hidden = cell.kind == CellKind::Tanh ? from_state.tanh() : from_state.relu();
    return {earlier, cell.hidden};
  }
  const std::vector<Tensor> sums = from_state.chunk(4, -1);
  const Tensor input = sums[0].sigmoid();
  const Tensor forget = sums[1].sigmoid();
  const Tensor candidate = sums[2].tanh();
  const Tensor output = sums[3].sigmoid();
  const Tensor earlier_memory = std::exchange(cell.memory, addcmul(forget * cell.memory, input, candidate));
  const Tensor squashed = cell.memory.tanh();
  cell.hidden = output * squashed;
  if (cell.projection.defined()) cell.hidden = linear(cell.hidden, cell.projection);
  return {earlier, input, forget, candidate, output, earlier_memory, squashed};
}

/// The gradients that pass from a step to the one before it, and those of the step's gates.
struct StepGradients {
  void undo_lstm(const Tensor& input, const Tensor& forget, const Tensor& candidate, const Tensor& output,
                 const Tensor& earlier_memory, const Tensor& squashed) {
    of_memory = of_memory + ops::tanh_backward(of_hidden * output, squashed);
    of_gates = of_state_gates = cat(
        {ops::sigmoid_backward(of_memory * candidate, input), ops::sigmoid_backward(of_memory * earlier_memory, forget),
         ops::tanh_backward(of_memory * input, candidate), ops::sigmoid_backward(of_hidden * squashed, output)},
        -1);
    of_memory = of_memory * forget;
  }

  /// Returns the part of the earlier hidden state's gradient that does not pass through the gates.
  Tensor undo_gru(const Tensor& earlier, const Tensor& reset, const Tensor& update, const Tensor& candidate,
                  const Tensor& from_state) {
    const Tensor of_candidate = ops::tanh_backward(of_hidden * (1 - update), candidate);
    const Tensor of_reset = ops::sigmoid_backward(of_candidate * from_state, reset);
    const Tensor of_update = ops::sigmoid_backward(of_hidden * (earlier - candidate), update);
    of_gates = cat({of_reset, of_update, of_candidate}, -1);
    of_state_gates = cat({of_reset, of_update, of_candidate * reset}, -1);
    return of_hidden * update;
  }

  Tensor of_hidden;
  Tensor of_memory;
  Tensor of_gates{};
  Tensor of_state_gates{};
};

}  // namespace

std::tuple<Tensor, Tensor, Tensor> unrolled_recurrence(const Recurrence& cell, const Tensor& gates, bool records) {
  Recurrence running = cell;
  std::vector<Tensor> steps = gates.unbind();
  std::vector<Tensor> record(records ? steps.size() : 0);
  for (size_t i = 0; i < steps.size(); ++i) {
    const size_t step = cell.reverses ? steps.size() - 1 - i : i;
    const std::vector<Tensor> recorded = advance_cell(running, steps[step]);
    if (!record.empty()) record[step] = cat(recorded, -1);
    steps[step] = running.hidden;
  }
  return {stack(steps), running.memory, record.empty() ? Tensor() : stack(record)};
}

std::tuple<Tensor, Tensor, Tensor, Tensor> unrolled_recurrence_backward(const Tensor& grad_states,
                                                                        const Tensor& grad_last_memory,
                                                                        const Tensor& record, const Tensor& weight,
                                                                        CellKind kind, bool reverses) {
  const std::vector<Tensor> grads = grad_states.unbind();
  const std::vector<Tensor> records = record.unbind();
  std::vector<Tensor> of_gates(grads.size());
  std::vector<Tensor> of_state_gates(grads.size());
  StepGradients running{grad_states.new_zeros({}), grad_last_memory};
  for (size_t i = 0; i < grads.size(); ++i) {
    const size_t step = reverses ? i : grads.size() - 1 - i;
    const std::vector<Tensor> r = records[step].chunk(recorded_count(kind), -1);
    running.of_hidden = running.of_hidden + grads[step];
    Tensor direct;
    if (kind == CellKind::Lstm) {
      running.undo_lstm(r[1], r[2], r[3], r[4], r[5], r[6]);
    } else if (kind == CellKind::Gru) {
      direct = running.undo_gru(r[0], r[1], r[2], r[3], r[4]);
    } else {
      const auto& backward = kind == CellKind::Tanh ? ops::tanh_backward : ops::relu_backward;
      running.of_gates = running.of_state_gates = backward(running.of_hidden, r[1]);
    }
    running.of_hidden =
        direct.defined() ? addmm(direct, running.of_state_gates, weight) : matmul(running.of_state_gates, weight);
    of_gates[step] = running.of_gates;
    of_state_gates[step] = running.of_state_gates;
  }
  return {stack(of_gates), kind == CellKind::Gru ? stack(of_state_gates) : Tensor(), running.of_hidden,
          running.of_memory};
}

}  // namespace wick
