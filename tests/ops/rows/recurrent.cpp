// Recurrent networks. The oracle has those of several layers, directions and steps.

#include "tests/ops/rows/rows.h"

#include <cmath>

namespace wick::test {
namespace {

Real logistic(Real x) { return 1 / (1 + std::exp(-x)); }

/// Gate `gate` of one unit before its activation: row `gate * units + unit` of `weight` times a row of `input`.
Real gate_sum(const Array& input, const Array& weight, int64_t gates, int64_t gate, const Ints& unit) {
  Real sum = 0;
  for (int64_t k = 0; k < input.sizes[1]; ++k)
    sum += input.at({unit[0], k}) * weight.at({(gate * weight.sizes[0] / gates) + unit[1], k});
  return sum;
}

/// The operands are the input, the hidden state, the two weights, and an LSTM's cell state.
Array gru_reference(const Arrays& in) {
  Array next = tabulate(in[1].sizes, [&](const Ints& at) {
    const auto from_input = [&](int64_t gate) { return gate_sum(in[0], in[2], 3, gate, at); };
    const auto from_state = [&](int64_t gate) { return gate_sum(in[1], in[3], 3, gate, at); };
    const Real update = logistic(from_input(1) + from_state(1));
    const Real candidate = std::tanh(from_input(2) + (logistic(from_input(0) + from_state(0)) * from_state(2)));
    return ((1 - update) * candidate) + (update * in[1].at(at));
  });
  next.magnitudes.assign(next.values.size(), 1);
  return next;
}

Arrays lstm_reference(const Arrays& in) {
  const auto sum = [&](int64_t gate, const Ints& at) {
    return gate_sum(in[0], in[2], 4, gate, at) + gate_sum(in[1], in[3], 4, gate, at);
  };
  Array memory = tabulate(in[1].sizes, [&](const Ints& at) {
    return (logistic(sum(1, at)) * in[4].at(at)) + (logistic(sum(0, at)) * std::tanh(sum(2, at)));
  });
  Array hidden = tabulate(in[1].sizes, [&](const Ints& at) { return logistic(sum(3, at)) * std::tanh(memory.at(at)); });
  memory.magnitudes.assign(memory.values.size(), 1);
  hidden.magnitudes = memory.magnitudes;
  return {hidden, memory};
}

}  // namespace

void add_recurrent_rows(Table& table) {
  const auto finish = [](Row& row, int64_t gates) -> Row& {
    row.samples = {{{2, 3}, {2, 2}, {2 * gates, 3}, {2 * gates, 2}, {2, 2}}};
    return row.refuses({{2, 3}, {2, 2}, {gates, 3}, {gates, 2}, {2, 2}})
        .takes(kFloats)
        .within(16)
        .is(Trait::NeedsOrdinaryValues)
        .is(Trait::RoundsBetweenSteps);
  };
  finish(table.add(FORMS(gru_cell), kX, kY, kZ, Operand{3}), 3).expect(gru_reference);
  finish(table.add(FORMS(lstm_cell), kX, Operands{kY, Operand{4}}, kZ, Operand{3}), 4).expect_all(lstm_reference);

  // A sequence of one step, in one layer.
  const Forms gru_network("gru", [](const Tensor& x, const Tensor& h, const Tensor& w_ih, const Tensor& w_hh) {
    const auto [outputs, last] = gru(x.unsqueeze(0), h.unsqueeze(0), {w_ih, w_hh}, false, 1, 0, false, false, false);
    return last.squeeze(0);
  });
  const Forms lstm_network(
      "lstm", [](const Tensor& x, const Tensor& h, const Tensor& w_ih, const Tensor& w_hh, const Tensor& c) {
        const auto [outputs, hidden, memory] =
            lstm(x.unsqueeze(0), {h.unsqueeze(0), c.unsqueeze(0)}, {w_ih, w_hh}, false, 1, 0, false, false, false);
        return std::tuple(outputs.squeeze(0), memory.squeeze(0));
      });
  finish(table.add(gru_network, kX, kY, kZ, Operand{3}), 3).expect(gru_reference);
  finish(table.add(lstm_network, kX, kY, kZ, Operand{3}, Operand{4}), 4).expect_all(lstm_reference);
}

}  // namespace wick::test
