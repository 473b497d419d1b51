// Usage: job FOLDER MISHAP    Trains with checkpoints in FOLDER, while rank 1 has a mishap in the second epoch.

#include <wick/distributed.h>

#include "tests/train/problem.h"

#include <unistd.h>

#include <csignal>
#include <iostream>

namespace {

using namespace wick;

void suffer(std::string_view mishap) {
  if (mishap == "throws") throw Error("planted");
  if (mishap == "dies") std::raise(SIGKILL);
  if (mishap == "exits") std::exit(EXIT_SUCCESS);
  if (mishap == "is-terminated") std::raise(SIGTERM);
  if (mishap == "hangs") pause();
}

void run(const std::string& folder, std::string_view mishap) {
  const distributed::World world;
  nn::Sequential model = test::make_noisy_model(world.rank());
  distributed::DistributedOptimizer optimizer(world, optim::Adam(model->parameters(), 0.01));
  const auto loader =
      data::make_data_loader(test::Points(64).map(data::transforms::Stack<>()),
                             data::samplers::DistributedRandomSampler(64, world.size(), world.rank()), 8);
  const auto after_step = [&](Training& training) {
    if (training.steps() != 6) return;
    if (mishap == "hangs") world.set_timeout(std::chrono::milliseconds(300));
    if (world.rank() == 1) suffer(mishap);
  };
  fit(model, test::cross_entropy, optimizer, loader,
      FitOptions(3).callbacks({callbacks::checkpoints(folder), callbacks::after_each_step(after_step)}));
  save(model, str(folder, "/final", world.rank()));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc == 3) run(argv[1], argv[2]);
    return argc == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
