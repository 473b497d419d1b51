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

}  // namespace
}  // namespace wick::test
