#include "examples/fashion_mnist/model.h"
#include "tests/cuda/on_both.h"

namespace wick::test {
namespace {

/// The losses of a few steps of the demo's model, its scores after them, and all its parameters and buffers.
template <class MakeOptimizer>
Tensor train(Device where, ScalarType type, const MakeOptimizer& make_optimizer) {
  manual_seed(3);
  nn::Sequential model = fashion_mnist::make_model();
  model->to(where, type);
  auto optimizer = make_optimizer(model->parameters());
  std::vector<Tensor> results;
  const auto images = [&](int seed) { return noise({6, 1, 28, 28}, seed, type).to(where); };
  for (int step = 0; step < 4; ++step) {
    optimizer.zero_grad();
    const Tensor loss = nn::functional::cross_entropy(model->forward(images(step)), randint(10, {6}, where));
    loss.backward();
    optimizer.step();
    results.push_back(loss.detach().flatten());
  }
  model->eval();
  results.push_back(model->forward(images(9)).flatten());
  for (const Tensor& parameter : model->parameters()) results.push_back(parameter.flatten());
  for (const Tensor& buffer : model->buffers()) results.push_back(buffer.flatten());
  return cat(results).cpu();
}

TEST(CudaTraining, RecurrentLayersGiveTheGradientsOfTheCpu) {
  const auto gradients = [](const Tensor& x, const Tensor& state, const Tensor& weight, const Tensor& bias) {
    const std::vector<Tensor> leaves{x.detach().requires_grad_(), state.detach().requires_grad_(),
                                     weight.detach().requires_grad_(), bias.detach().requires_grad_()};
    const auto parameters = [&](int64_t gates) {
      const Tensor w = leaves[2].narrow(0, 0, 2 * gates);
      const Tensor b = leaves[3].narrow(0, 0, 2 * gates);
      return std::vector{w, -w, b, b, w / 2, w, -b, b};
    };
    const auto [outputs, hidden, memory] =
        lstm(leaves[0], {leaves[1], -leaves[1]}, parameters(4), true, 1, 0, true, true, false);
    const Tensor gated = std::get<0>(gru(leaves[0], leaves[1], parameters(3), true, 1, 0, true, true, false));
    const Tensor plain = std::get<0>(rnn_tanh(leaves[0], leaves[1], parameters(1), true, 1, 0, true, true, false));
    std::vector<Tensor> all = autograd::grad({(outputs * gated * plain).sum() + memory.square().sum()}, leaves);
    for (Tensor& each : all) each = each.flatten();
    return cat(all);
  };
  EXPECT_TRUE(agrees(1e-5, gradients, noise({3, 2, 2}, 1), noise({2, 2, 2}, 2), noise({8, 2}, 3), noise({8}, 4)));
}

TEST(CudaTraining, SgdFollowsTheCpu) {
  const auto sgd = [](const std::vector<Tensor>& parameters) {
    return optim::SGD(parameters, optim::SGDOptions(0.01).momentum(0.9).weight_decay(0.01));
  };
  EXPECT_TRUE(matches(train(kCUDA, kFloat, sgd), train(kCPU, kFloat, sgd), 1e-4));
}

// In float64, since Adam magnifies the rounding of gradients that are nearly zero.
TEST(CudaTraining, AdamFollowsTheCpu) {
  const auto adam = [](const std::vector<Tensor>& parameters) { return optim::Adam(parameters); };
  EXPECT_TRUE(matches(train(kCUDA, kDouble, adam), train(kCPU, kDouble, adam), 1e-8));
}

TEST(CudaTraining, AModelMovesThereAndBackWithItsOptimizer) {
  nn::Linear model(3, 1);
  optim::SGD optimizer(model->parameters(), 0.5);
  const Tensor before = model->weight.detach().clone();
  model->cuda();
  model(ones({1, 3}, kCUDA)).sum().backward();
  optimizer.step();
  model->cpu();
  EXPECT_TRUE(model->weight.is_cpu() && model->weight.grad().is_cpu());
  EXPECT_TRUE(matches(model->weight, before - 0.5, 1e-6));
}

TEST(CudaTraining, ABatchThatIsCopiedInPiecesArrivesWhole) {
  struct Echo : nn::Module {
    Tensor forward(const Tensor& x) const {
      EXPECT_EQ(x.device(), anchor.device());
      return x;
    }
    Tensor anchor = register_buffer("anchor", zeros({}, kCUDA));
  };
  // It has a little over 8 MiB, is transposed, and does not start where its storage does.
  const Tensor batch = arange(1030 * 1025, kLong).view({1030, 1025}).slice(0, 1).t();
  EXPECT_TRUE(predict(Echo(), std::vector{batch}).equal(batch));
}

}  // namespace
}  // namespace wick::test
