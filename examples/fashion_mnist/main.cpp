// Trains a small CNN on Fashion-MNIST. This is LibTorch source: it builds unchanged against either library.

#include <torch/torch.h>

#include "../forward.h"
#include "checkpoint.h"
#include "flags.h"
#include "model.h"
#include "progress_bar.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace fashion_mnist {
namespace {

using torch::data::datasets::MNIST;

MNIST load(const std::string& directory, MNIST::Mode mode) {
  try {
    return MNIST(directory, mode);
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string(error.what()) +
                             "\nOn Debian, `apt install dataset-fashion-mnist` gets the data; --data names its place.");
  }
}

/// The number of images of `dataset` to use.
int64_t count_images(const MNIST& dataset, const Flags& flags) {
  const torch::Tensor& images = dataset.images();
  TORCH_CHECK(images.size(0) > 0 && images.size(2) == kImageSide && images.size(3) == kImageSide, "the images in ",
              flags.data, " have sizes ", images.sizes(), "; the model needs some of ", kImageSide, " by ", kImageSide);
  return std::min<int64_t>(images.size(0), flags.limit);
}

/// The share of the peak learning rate at a point of the training, from 0 to 1. It rises while Adam's statistics settle
/// and then falls to zero, which is what lets so few epochs end near a minimum.
double schedule(double progress) {
  constexpr double kWarmUp = 0.1;
  return progress < kWarmUp ? progress / kWarmUp : (1 - progress) / (1 - kWarmUp);
}

/// The percentage of the first `count` images that the model classifies correctly.
double accuracy(const examples::Forward& forward, const MNIST& dataset, int64_t count, torch::Device device) {
  constexpr int64_t kBatchSize = 250;
  const torch::NoGradGuard no_grad;
  int64_t correct = 0;
  for (int64_t first = 0; first < count; first += kBatchSize) {
    const int64_t last = std::min(first + kBatchSize, count);
    const torch::Tensor scores = forward(dataset.images().slice(0, first, last).to(device));
    correct += scores.argmax(1).eq(dataset.targets().slice(0, first, last).to(device)).sum().item<int64_t>();
  }
  return 100.0 * static_cast<double>(correct) / static_cast<double>(count);
}

void train(const Flags& flags) {
  torch::manual_seed(flags.seed);
  const torch::Device device(flags.device);
  torch::nn::Sequential model = make_model();
  model->to(device);
  const examples::Forward forward = examples::forward_of(model, flags.compile);
  torch::optim::Adam optimizer(model->parameters());

  const MNIST train_set = load(flags.data, MNIST::Mode::kTrain);
  const MNIST test_set = load(flags.data, MNIST::Mode::kTest);
  const int64_t train_count = count_images(train_set, flags);
  const int64_t test_count = count_images(test_set, flags);
  const auto loader = torch::data::make_data_loader(MNIST(train_set).map(torch::data::transforms::Stack<>()),
                                                    torch::data::samplers::RandomSampler(train_count),
                                                    torch::data::DataLoaderOptions(flags.batch_size));
  std::cout << "Training on " << train_count << " images, on " << device << " with " << torch::get_num_threads()
            << " threads.\n";

  const std::string run = describe_run(flags, train_count);
  const int64_t epochs_done = load_checkpoint(flags.checkpoint, run, *model, optimizer);
  TORCH_CHECK(epochs_done <= flags.epochs, flags.checkpoint, " has ", epochs_done,
              " epochs behind it, and --epochs is ", flags.epochs,
              "; ask for at least as many, or give another --checkpoint");
  if (epochs_done > 0) std::cout << "Resuming from " << flags.checkpoint << ", after epoch " << epochs_done << ".\n";

  const auto evaluate = [&] {
    model->eval();
    return accuracy(forward, test_set, test_count, device);
  };
  const auto start = std::chrono::steady_clock::now();
  const double total = static_cast<double>(train_count) * flags.epochs;
  auto seen = static_cast<double>(train_count * epochs_done);
  double percent = epochs_done < flags.epochs ? 0 : evaluate();
  for (int64_t epoch = epochs_done + 1; epoch <= flags.epochs; ++epoch) {
    const std::string title = torch::str("epoch ", epoch, '/', flags.epochs);
    ProgressBar bar(title, train_count);
    model->train();
    for (const torch::data::Example<>& batch : *loader) {
      const int64_t size = batch.data.size(0);
      optimizer.param_groups()[0].options().set_lr(flags.lr * schedule((seen + (0.5 * size)) / total));
      optimizer.zero_grad();
      const torch::Tensor scores = forward(batch.data.to(device));
      const torch::Tensor loss = torch::nn::functional::cross_entropy(scores, batch.target.to(device));
      loss.backward();
      optimizer.step();
      seen += size;
      bar.advance(size, loss.item<double>());
    }
    if (!flags.checkpoint.empty()) save_checkpoint(flags.checkpoint, run, *model, optimizer, epoch);
    percent = evaluate();
    std::printf("%s test accuracy %.2f%%\n", title.c_str(), percent);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("Final test accuracy %.2f%%, after %.1f s.\n", percent, elapsed.count());
}

}  // namespace
}  // namespace fashion_mnist

int main(int argc, char** argv) {
  try {
    fashion_mnist::train(fashion_mnist::parse_flags(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fashion_mnist: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
