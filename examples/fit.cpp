// Trains the demo's CNN on Fashion-MNIST with `fit`. Stop it with Ctrl-C and start it again, and it goes on.
//
// Usage: fit [FOLDER]    The checkpoints, history.csv and loss.svg go there, or else to ./run.

#include <wick/wick.h>

#include "fashion_mnist/model.h"

int main(int argc, char** argv) try {
  using namespace wick;
  const std::string folder = argc > 1 ? argv[1] : "run";
  const auto batches = [](data::datasets::MNIST::Mode mode) {
    data::datasets::MNIST images("/usr/share/datasets/fashion-mnist", mode);
    return data::make_data_loader(images.map(data::transforms::Stack<>()), 64);
  };
  manual_seed(0);
  const auto training = batches(data::datasets::MNIST::Mode::kTrain);
  const auto test = batches(data::datasets::MNIST::Mode::kTest);

  nn::Sequential model = fashion_mnist::make_model();
  model->to(cuda::is_available() ? kCUDA : kCPU);
  std::cout << summary(model, zeros({1, 1, 28, 28}));
  constexpr int64_t kEpochs = 3;
  optim::Adam optimizer(model->parameters());
  optim::OneCycleLR schedule(optimizer, /*max_lr=*/3e-3, kEpochs * training->size());

  const History history =
      fit(model, nn::CrossEntropyLoss(), optimizer, training,
          FitOptions(kEpochs)
              .validation(test)
              .metrics({metrics::accuracy()})
              .callbacks({callbacks::schedule_each_step(schedule), callbacks::checkpoints(folder)}));
  history.save_csv(folder + "/history.csv");
  history.save_svg(folder + "/loss.svg");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
