// The primitive that takes one layer of a recurrent network through a sequence.

#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>
#include <wick/ops/matrix.h>

#include "src/common/unrolled_recurrence.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"
#include "src/ops/composite.h"
#include "src/ops/requirements.h"

namespace wick {
namespace {

/// The spec of the hidden state, given a sequence [L, N, ...]. `memory` is that or its gradient.
TensorSpec state_spec(const Tensor& sequence, const Tensor& memory, const Tensor& weight, ops::CellKind kind) {
  require_floating("the sequence", sequence.scalar_type());
  require(sequence.dim() == 3 && sequence.size(0) > 0, "the sequence has sizes {}; pass [L, N, ...] with L at least 1",
          sequence.sizes());
  require_rank("weight", weight, 2, 2);
  require_sizes("weight", weight, {checked_mul(gate_count(kind), weight.size(1)), weight.size(1)});
  require_dtype("weight", weight, sequence.scalar_type());
  TensorSpec state = TensorSpec::dense({sequence.size(1), weight.size(1)}, sequence.scalar_type());
  require(memory.defined() == (kind == ops::CellKind::Lstm), "only an LSTM has a memory; pass one for no other cell");
  if (memory.defined()) require_sizes("the memory", memory, state.sizes);
  return state;
}

Dims record_sizes(const Tensor& sequence, const Tensor& weight, ops::CellKind kind) {
  return sizes_with(sequence, 2, checked_mul(recorded_count(kind), weight.size(1)));
}

std::array<TensorSpec, 3> recurrence_rule(const Tensor& gates, const Tensor& hidden, const Tensor& memory,
                                          const Tensor& weight, const Tensor& bias, ops::CellKind kind,
                                          bool /*reverses*/, bool records) {
  const TensorSpec state = state_spec(gates, memory, weight, kind);
  require_sizes("gates", gates, sizes_with(gates, 2, weight.size(0)));
  require_sizes("the hidden state", hidden, state.sizes);
  if (bias.defined()) require_sizes("bias", bias, weight.size(0));
  if (bias.defined()) require_dtype("bias", bias, state.dtype);
  return {TensorSpec::dense(sizes_with(gates, 2, weight.size(1)), state.dtype), memory.defined() ? state : TensorSpec(),
          records ? TensorSpec::dense(record_sizes(gates, weight, kind), widened(state.dtype)) : TensorSpec()};
}

std::array<TensorSpec, 4> recurrence_backward_rule(const Tensor& grad_states, const Tensor& grad_last_memory,
                                                   const Tensor& record, const Tensor& weight, ops::CellKind kind,
                                                   bool /*reverses*/) {
  const TensorSpec state = state_spec(grad_states, grad_last_memory, weight, kind);
  require_sizes("grad_states", grad_states, sizes_with(grad_states, 2, weight.size(1)));
  require_sizes("the record", record, record_sizes(grad_states, weight, kind));
  const TensorSpec gates = TensorSpec::dense(sizes_with(grad_states, 2, weight.size(0)), state.dtype);
  return {gates, kind == ops::CellKind::Gru ? gates : TensorSpec(), state,
          grad_last_memory.defined() ? state : TensorSpec()};
}

std::tuple<Tensor, Tensor, Tensor, Tensor, Tensor> recurrence_gradients(const Recurrence& cell, const Tensor& grad,
                                                                        const Tensor& grad_memory, const Tensor& gates,
                                                                        Tensor record) {
  // A record has no history, so for a second derivative it is made again by operators.
  const bool is_unrolled = GradMode::is_enabled() || !record.defined();
  if (is_unrolled) record = std::get<2>(unrolled_recurrence(cell, gates, true));
  const auto [of_gates, of_gru_state, of_hidden, of_memory] =
      is_unrolled ? unrolled_recurrence_backward(grad, grad_memory, record, cell.weight, cell.kind, cell.reverses)
                  : ops::recurrence_backward(grad, grad_memory, record, cell.weight, cell.kind, cell.reverses);
  const Tensor of_state = (of_gru_state.defined() ? of_gru_state : of_gates).flatten(0, 1);
  const Tensor earlier = record.flatten(0, 1).narrow(1, 0, cell.weight.size(1)).to(of_state.scalar_type());
  return {of_gates, of_hidden, of_memory, matmul(of_state.t(), earlier),
          cell.bias.defined() ? of_state.sum(0) : Tensor()};
}

}  // namespace

constinit decltype(ops::recurrence) ops::recurrence{
    "recurrence(gates, hidden, memory?, weight, bias?, kind, reverses, records) -> states, last_memory, record",
    recurrence_rule, Tags::AutocastLowOnGpu,
    gradient("gates, hidden, memory, weight, bias",
             "grad, grad_last_memory, gates, hidden, memory, weight, bias, kind, reverses, record",
             [](const Tensor& grad, const Tensor& grad_memory, const Tensor& gates, const Tensor& hidden,
                const Tensor& memory, const Tensor& weight, const Tensor& bias, ops::CellKind kind, bool reverses,
                const Tensor& record) {
               return recurrence_gradients({kind, reverses, hidden, memory, weight, bias}, grad, grad_memory, gates,
                                           record);
             })};

constinit decltype(ops::recurrence_backward) ops::recurrence_backward{
    "recurrence_backward(grad_states, grad_last_memory?, record, weight, kind, reverses) -> "
    "grad_gates, grad_state_gates, grad_hidden, grad_memory",
    recurrence_backward_rule, Tags::None, kNoDerivative};

}  // namespace wick
