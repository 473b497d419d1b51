#include <wick/wick.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

enum class Network { Tanh, Relu, Gru, Lstm };

/// The input, the hidden state and the memory, and then the four parameters of each direction.
std::vector<Tensor> recurrent_operands(Network network, int64_t steps, int64_t samples, int64_t units) {
  const int64_t rows = units * (network == Network::Lstm ? 4 : network == Network::Gru ? 3 : 1);
  std::vector<Tensor> operands;
  const auto add = [&operands](IntArrayRef sizes, double scale) {
    operands.push_back(noise(sizes, operands.size()) * scale);
  };
  add({steps, samples, 3}, 1);
  add({2, samples, units}, 1);
  add({2, samples, units}, 1);
  for (int direction = 0; direction < 2; ++direction) {
    add({rows, 3}, 1);
    add({rows, units}, 1 / std::sqrt(units));
    add({rows}, 1);
    add({rows}, 1);
  }
  return operands;
}

/// The outputs of a bidirectional layer, followed by its last memories.
Tensor by_library(Network network, TensorList x) {
  if (network == Network::Lstm) {
    const auto [outputs, hidden, memory] = lstm(x[0], {x[1], x[2]}, x.slice(3), true, 1, 0, true, true, false);
    return cat({outputs.flatten(), memory.flatten()});
  }
  using Run =
      std::tuple<Tensor, Tensor> (*)(const Tensor&, const Tensor&, TensorList, bool, int64_t, double, bool, bool, bool);
  const Run run = network == Network::Gru ? Run{gru} : network == Network::Tanh ? Run{rnn_tanh} : Run{rnn_relu};
  return cat({std::get<0>(run(x[0], x[1], x.slice(3), true, 1, 0, true, true, false)).flatten(), x[2].flatten()});
}

Tensor by_formulas(Network network, TensorList x) {
  std::vector<Tensor> directions;
  std::vector<Tensor> memories;
  for (int64_t direction = 0; direction < 2; ++direction) {
    const TensorList w = x.slice(3 + (4 * direction), 4);
    const Tensor gates = linear(direction == 0 ? x[0] : x[0].flip(0), w[0], w[2]);
    Tensor h = x[1][direction];
    Tensor& c = memories.emplace_back(x[2][direction]);
    std::vector<Tensor> outputs;
    for (const Tensor& a : gates.unbind()) {
      const Tensor b = linear(h, w[1], w[3]);
      const std::vector<Tensor> sums = (a + b).split(h.size(1), 1);
      if (network == Network::Lstm) {
        c = (sums[1].sigmoid() * c) + (sums[0].sigmoid() * sums[2].tanh());
        h = sums[3].sigmoid() * c.tanh();
      } else if (network == Network::Gru) {
        h = lerp((a.chunk(3, 1)[2] + (sums[0].sigmoid() * b.chunk(3, 1)[2])).tanh(), h, sums[1].sigmoid());
      } else {
        h = network == Network::Tanh ? sums[0].tanh() : sums[0].relu();
      }
      outputs.push_back(h);
    }
    directions.push_back(direction == 0 ? stack(outputs) : stack(outputs).flip(0));
  }
  return cat({cat(directions, 2).flatten(), stack(memories).flatten()});
}

/// The result and all the gradients, each divided by its largest element if that is above 1.
Tensor result_and_gradients(decltype(by_library) run, Network network, TensorList operands, ScalarType dtype,
                            bool creates_graph) {
  std::vector<Tensor> leaves;
  for (const Tensor& operand : operands) leaves.push_back(operand.to(dtype).detach().requires_grad_());
  const Tensor result = run(network, leaves);
  std::vector<Tensor> all =
      autograd::grad({result}, leaves, {noise(result.sizes(), 99).to(dtype)}, true, creates_graph);
  all.push_back(result);
  for (Tensor& each : all) each = each.detach().flatten() / each.detach().abs().max().clamp_min(1);
  return cat(all);
}

void expect_recurrence(int64_t steps, int64_t samples, int64_t units) {
  for (const Network network : {Network::Tanh, Network::Relu, Network::Gru, Network::Lstm}) {
    SCOPED_TRACE(testing::Message() << "network " << static_cast<int>(network) << " of " << units << " units, on "
                                    << steps << " steps of " << samples);
    const std::vector<Tensor> operands = recurrent_operands(network, steps, samples, units);
    const Reals expected = values_of(result_and_gradients(by_formulas, network, operands, kDouble, false));
    EXPECT_TRUE(holds(result_and_gradients(by_library, network, operands, kDouble, false), expected, 1e-13));
    EXPECT_TRUE(holds(result_and_gradients(by_library, network, operands, kDouble, true), expected, 1e-13));
    EXPECT_TRUE(holds(result_and_gradients(by_library, network, operands, kFloat, false), expected, 1e-5));
  }
}

TEST(Recurrence, ShortAndLongSequencesOfAnyWidth) {
  for (const int64_t units : {1, 5, 19}) {
    expect_recurrence(1, 3, units);
    expect_recurrence(3, 1, units);
    expect_recurrence(11, 7, units);
  }
}

TEST(RecurrenceThreads, ShareTheSamplesOrEachProduct) {
  const ThreadCount threads(3);
  expect_recurrence(9, 20, 40);
  expect_recurrence(8, 2, 170);
}

TEST(Recurrence, HasASecondDerivative) {
  for (const Network network : {Network::Tanh, Network::Gru, Network::Lstm}) {
    std::vector<Tensor> operands = recurrent_operands(network, 3, 1, 1);
    for (Tensor& operand : operands) operand = operand.to(kDouble).requires_grad_();
    const auto slopes = [network](const std::vector<Tensor>& x) {
      return autograd::grad({by_library(network, x).square().sum()}, {x[4]}, {}, true, true)[0];
    };
    EXPECT_TRUE(autograd::gradcheck(slopes, operands));
  }
}

TEST(Recurrence, ItsResultsMayBeChangedInPlace) {
  nn::LSTM layer(2, 3);
  const Tensor input = noise({4, 1, 2}).requires_grad_();
  EXPECT_TRUE(matches(autograd::grad({std::get<0>(layer(input)).relu_().sum()}, {input})[0],
                      autograd::grad({std::get<0>(layer(input)).relu().sum()}, {input})[0]));
  EXPECT_FALSE(nn::GRUCell(2, 3)(input[0]).detach_().requires_grad());
}

}  // namespace
}  // namespace wick::test
