#include <wick/wick.h>

#include "tests/cuda_budgets/counts.h"
#include "tests/support/assertions.h"

namespace wick::test {
namespace {

constexpr int64_t kRecurrentSteps = 100;
constexpr int64_t kRecurrentBatch = 32;
constexpr int64_t kRecurrentWidth = 256;
/// Two layers make a product and run a kernel at each step, forward and backward. The rest is for all else.
constexpr int64_t kRecurrentBudget = (2 * kRecurrentSteps * 4) + 100;

/// Counts a forward and a backward pass, in float32 and in bfloat16 autocast. `run` gives the layer's outputs.
template <class Layer, class Run>
void expect_recurrent_budget(Layer layer, int64_t launches, const Run& run) {
  layer->cuda();
  const Tensor input = empty({kRecurrentSteps, kRecurrentBatch, kRecurrentWidth}, kCUDA).requires_grad_();
  for (const bool autocasts : {false, true}) {
    layer->zero_grad();
    const Counts counts = counts_of([&] {
      const autocast::Scope scope(kCUDA, kBFloat16, autocasts);
      run(layer, input).sum().backward();
    });
    EXPECT_LE(counts.launches, launches) << layer->name() << (autocasts ? " under autocast" : "");
    EXPECT_EQ(counts.waits, 0) << layer->name() << (autocasts ? " under autocast" : "");
  }
}

template <class Layer>
void expect_recurrent_budget(const Layer& layer, int64_t launches) {
  expect_recurrent_budget(layer, launches, [](Layer& each, const Tensor& input) { return std::get<0>(each(input)); });
}

nn::LSTMOptions two_lstm_layers() { return nn::LSTMOptions(kRecurrentWidth, kRecurrentWidth).num_layers(2); }

TEST(RecurrenceBudget, AStepIsAProductAndAKernelEachWay) {
  expect_recurrent_budget(nn::LSTM(two_lstm_layers()), kRecurrentBudget);
  expect_recurrent_budget(nn::GRU(nn::GRUOptions(kRecurrentWidth, kRecurrentWidth).num_layers(2)), kRecurrentBudget);
  expect_recurrent_budget(nn::RNN(nn::RNNOptions(kRecurrentWidth, kRecurrentWidth).num_layers(2)), kRecurrentBudget);
}

TEST(RecurrenceBudget, HoldsInBothDirectionsWithTheBatchFirst) {
  expect_recurrent_budget(
      nn::LSTM(two_lstm_layers().bidirectional(true).batch_first(true)), 2 * kRecurrentBudget,
      [](nn::LSTM& layer, const Tensor& input) { return std::get<0>(layer(input.transpose(0, 1))); });
}

TEST(RecurrenceBudget, AProjectionAddsNothingToAStep) {
  expect_recurrent_budget(nn::LSTM(two_lstm_layers().proj_size(64)), kRecurrentBudget + kRecurrentSteps);
}

TEST(RecurrenceBudget, PackedSequencesOfManyLengthsAddNothingToAStep) {
  Ints batch_sizes;
  for (int64_t step = 0; step < kRecurrentSteps; ++step) batch_sizes.push_back(kRecurrentBatch - (step / 4));
  const Tensor counts = tensor(batch_sizes);
  expect_recurrent_budget(nn::LSTM(two_lstm_layers()), kRecurrentBudget + kRecurrentSteps,
                          [&](nn::LSTM& layer, const Tensor& input) {
                            const nn::utils::rnn::PackedSequence packed(
                                input.flatten(0, 1).narrow(0, 0, counts.sum().item<int64_t>()), counts);
                            return std::get<0>(layer->forward_with_packed_input(packed)).data();
                          });
}

}  // namespace
}  // namespace wick::test
