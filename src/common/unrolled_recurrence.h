#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/recurrent.h>

// `ops::recurrence` and its backward as a few operators for each step. They run on any device and under autocast, and
// can be differentiated.

namespace wick {

constexpr int64_t gate_count(ops::CellKind kind) {
  return kind == ops::CellKind::Lstm ? 4 : kind == ops::CellKind::Gru ? 3 : 1;
}

/// The vectors of H that the record has for each step and sample.
constexpr int64_t recorded_count(ops::CellKind kind) {
  return kind == ops::CellKind::Lstm ? 7 : kind == ops::CellKind::Gru ? 5 : 2;
}

/// What stays the same along a sequence, and the state at its start.
struct Recurrence {
  ops::CellKind kind;
  bool reverses;
  Tensor hidden;
  Tensor memory;
  Tensor weight;
  Tensor bias{};
  /// If it is defined, an LSTM's hidden state is multiplied by it after each step. The backward does not allow for
  /// that.
  Tensor projection{};
};

std::tuple<Tensor, Tensor, Tensor> unrolled_recurrence(const Recurrence& cell, const Tensor& gates, bool records);

std::tuple<Tensor, Tensor, Tensor, Tensor> unrolled_recurrence_backward(const Tensor& grad_states,
                                                                        const Tensor& grad_last_memory,
                                                                        const Tensor& record, const Tensor& weight,
                                                                        ops::CellKind kind, bool reverses);

}  // namespace wick
