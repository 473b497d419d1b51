#include <wick/wick.h>

#include "tests/support/assertions.h"

#include <malloc.h>
#include <sys/resource.h>

#include <thread>

// What docs/libtorch.md promises of whole models.

namespace wick::test {
namespace {

nn::Sequential small_cnn(uint64_t seed) {
  manual_seed(seed);
  return nn::Sequential(nn::Conv2d(2, 8, 3), nn::BatchNorm2d(8), nn::ReLU(), nn::AdaptiveAvgPool2d(2), nn::Flatten(),
                        nn::Linear(32, 3));
}

void step(nn::Sequential& model, optim::Optimizer& optimizer, const Tensor& images) {
  optimizer.zero_grad();
  cross_entropy_loss(model->forward(images), arange(images.size(0)) % 3).backward();
  optimizer.step();
}

/// The parameters after a few steps, on batches that are large enough to be shared among threads.
Tensor trained(nn::Sequential model) {
  optim::Adam optimizer(model->parameters(), 0.01);
  for (int seed = 0; seed < 3; ++seed) step(model, optimizer, noise({12, 2, 24, 24}, seed));
  std::vector<Tensor> flat;
  for (const Tensor& parameter : model->parameters()) flat.push_back(parameter.detach().flatten());
  return cat(flat);
}

/// Calls `body(i)` for each i below `count`, all at once.
void side_by_side(int count, FunctionRef<void(int)> body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back([body, i] { body(i); });
}

TEST(ModelThreads, ManyMayRunInferenceOnOneModel) {
  const ThreadCount pool(3);
  nn::Sequential model = small_cnn(1);
  model->eval();
  const Tensor images = noise({4, 12, 2, 24, 24});
  std::array<Tensor, 4> results;
  side_by_side(results.size(), [&](int i) {
    // With or without a graph.
    const AutoGradMode mode(i % 2 == 0);
    for (int round = 0; round < 5; ++round) results[i] = model->forward(images[i]);
  });
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(matches(results[i], model->forward(images[i])));
}

TEST(ModelThreads, EachMayTrainItsOwnModelAndGetsTheBitsThatItWouldAlone) {
  const ThreadCount pool(3);
  const std::array models{small_cnn(0), small_cnn(1), small_cnn(2)};
  std::array<Tensor, 3> results;
  side_by_side(models.size(), [&](int i) { results[i] = trained(models[i]); });
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(matches(results[i], trained(small_cnn(i))));
  EXPECT_FALSE(matches(results[0], results[1]));
}

TEST(ModelMemory, StaysFlatOverTenThousandStepsOfVaryingShapes) {
  nn::Sequential model = small_cnn(0);
  optim::SGD optimizer(model->parameters(), optim::SGDOptions(0.01).momentum(0.9));
  const auto bytes_after = [&](int first, int last) {
    for (int i = first; i < last; ++i) {
      const auto side = [i](uint64_t axis) { return 4 + static_cast<int64_t>(20 * scatter(axis, i)); };
      step(model, optimizer, randn({2 + (i % 4), 2, side(0), side(1)}));
    }
    return cpu::memory_allocated() + cpu::memory_cached() + mallinfo2().uordblks;
  };
  const size_t warm = bytes_after(0, 2000);
  // A leak of 32 bytes in each step would exceed this bound.
  constexpr size_t kSlack = 250'000;
  EXPECT_LE(bytes_after(2000, 10'000), warm + kSlack);
}

TEST(ModelMemory, ASteadyLoopTouchesNoNewPages) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer takes new pages of its own";
#endif
  const ThreadCount one(1);
  nn::Sequential model(nn::Conv2d(2, 32, 3), nn::BatchNorm2d(32), nn::ReLU(), nn::Conv2d(32, 32, 3), nn::MaxPool2d(2),
                       nn::Flatten(), nn::Linear(32 * 30 * 30, 3));
  optim::Adam optimizer(model->parameters());
  const Tensor images = noise({8, 2, 64, 64});
  const auto faults_after = [&](int steps) {
    for (int i = 0; i < steps; ++i) step(model, optimizer, images);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
  };
  const int64_t warm = faults_after(5);
  // Each step writes thousands of pages, and the heap of small objects may still shift by a few.
  constexpr int kSteps = 40;
  EXPECT_LT(faults_after(kSteps), warm + kSteps);
}

}  // namespace
}  // namespace wick::test
