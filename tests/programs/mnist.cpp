// Trains a classifier for one epoch on the MNIST files in the folder given as its argument.

#include <torch/torch.h>

#include <cstdio>

namespace {

struct Net : torch::nn::Module {
  Net() {
    conv = register_module("conv", torch::nn::Conv2d(torch::nn::Conv2dOptions(1, 8, 5).stride(2)));
    hidden = register_module("hidden", torch::nn::Linear(8 * 6 * 6, 64));
    scores = register_module("scores", torch::nn::Linear(64, 10));
  }

  torch::Tensor forward(torch::Tensor x) {
    x = torch::max_pool2d(torch::relu(conv->forward(x)), {2, 2});
    x = torch::elu(hidden->forward(x.reshape({x.size(0), -1})));
    return torch::log_softmax(scores->forward(torch::dropout(x, 0.1, is_training())), /*dim=*/1);
  }

  torch::nn::Conv2d conv{nullptr};
  torch::nn::Linear hidden{nullptr}, scores{nullptr};
};

auto images(const char* folder, torch::data::datasets::MNIST::Mode mode) {
  return torch::data::datasets::MNIST(folder, mode)
      .map(torch::data::transforms::Normalize<>(0.3, 0.35))
      .map(torch::data::transforms::Stack<>());
}

}  // namespace

int main(int argc, char** argv) {
  TORCH_CHECK(argc == 2, "name the folder, and not ", argc - 1, " things");
  torch::manual_seed(4);
  auto net = std::make_shared<Net>();
  torch::optim::SGD optimizer(net->parameters(), torch::optim::SGDOptions(0.02).momentum(0.9).nesterov(true));
  auto train_loader = torch::data::make_data_loader(images(argv[1], torch::data::datasets::MNIST::Mode::kTrain), 64);
  for (auto& batch : *train_loader) {
    optimizer.zero_grad();
    torch::nll_loss(net->forward(batch.data), batch.target).backward();
    optimizer.step();
  }

  net->eval();
  const torch::NoGradGuard no_grad;
  auto test_set = images(argv[1], torch::data::datasets::MNIST::Mode::kTest);
  const auto count = static_cast<double>(test_set.size().value_or(0));
  auto test_loader = torch::data::make_data_loader<torch::data::samplers::SequentialSampler>(std::move(test_set), 1000);
  double loss = 0;
  int64_t right = 0;
  for (const auto& batch : *test_loader) {
    const auto output = net->forward(batch.data);
    loss += torch::nll_loss(output, batch.target, /*weight=*/{}, torch::Reduction::Sum).item<float>();
    right += output.argmax(1).eq(batch.target).sum().item<int64_t>();
  }
  std::printf("loss %.3f, accuracy %.3f\n", loss / count, static_cast<double>(right) / count);
  return static_cast<double>(right) > 0.8 * count ? 0 : 1;
}
