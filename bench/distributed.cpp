// Times training steps of ResNet-18 at batch 16, alone or as one of the ranks. ranks.py runs it both ways.
//
// Usage: wick_distributed_bench STEPS    Rank 0 prints the means of a step as JSON.

#include <wick/distributed.h>

#include <chrono>

#include "examples/resnet18/model.h"

int main(int argc, char** argv) try {
  using namespace wick;
  using Clock = std::chrono::steady_clock;
  const int steps = argc == 2 ? std::atoi(argv[1]) : 0;
  WICK_CHECK(steps > 0, "Usage: wick_distributed_bench STEPS");
  const distributed::World world;
  nn::Sequential model = resnet18::make_model(1000);
  distributed::DistributedOptimizer optimizer(world,
                                              optim::SGD(model->parameters(), optim::SGDOptions(0.001).momentum(0.9)));
  const Tensor images = randn({16, 3, 224, 224});
  const Tensor labels = randint(1000, {16});

  std::chrono::duration<double> in_backward{};
  const auto step = [&] {
    optimizer.zero_grad();
    const Tensor loss = cross_entropy_loss(model->forward(images), labels);
    const Clock::time_point start = Clock::now();
    loss.backward();
    in_backward += Clock::now() - start;
    optimizer.step();
  };
  step();
  in_backward = {};
  const distributed::DistributedStats before = optimizer.stats();
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < steps; ++i) step();
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  const distributed::DistributedStats after = optimizer.stats();
  if (world.rank() != 0) return 0;
  std::printf(R"({"images": %d, "step": %g, "backward": %g, "bytes": %g, "buckets": %g, "reducing": %g, "waiting": %g})"
              "\n",
              static_cast<int>(images.size(0)) * world.size(), elapsed.count() / steps, in_backward.count() / steps,
              static_cast<double>(after.bytes - before.bytes) / steps,
              static_cast<double>(after.buckets - before.buckets) / steps,
              (after.seconds_reducing - before.seconds_reducing) / steps,
              (after.seconds_waiting - before.seconds_waiting) / steps);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
