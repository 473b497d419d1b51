// Trains the demo's CNN on Fashion-MNIST for an epoch, in as many processes as `mpirun` starts, or alone.

#include <wick/distributed.h>
#include <wick/wick.h>

#include "fashion_mnist/model.h"

int main() try {
  using namespace wick;
  const distributed::World world;
  manual_seed(world.rank());
  const auto share_of = [&world](data::datasets::MNIST::Mode mode) {
    data::datasets::MNIST images("/usr/share/datasets/fashion-mnist", mode);
    const data::samplers::DistributedRandomSampler sampler(*images.size(), world.size(), world.rank());
    return data::make_data_loader(images.map(data::transforms::Stack<>()), sampler, 64);
  };

  nn::Sequential model = fashion_mnist::make_model();
  model->to(cuda::is_available() ? kCUDA : kCPU);
  world.broadcast(model->state_dict(), /*root=*/0);
  distributed::DistributedOptimizer optimizer(world, optim::Adam(model->parameters(), 2e-3));
  fit(model, nn::CrossEntropyLoss(), optimizer, share_of(data::datasets::MNIST::Mode::kTrain),
      FitOptions(1).validation(share_of(data::datasets::MNIST::Mode::kTest)).metrics({metrics::accuracy()}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
