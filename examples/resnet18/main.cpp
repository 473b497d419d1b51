// Takes SGD steps with ResNet-18 on one batch of noise, which it learns by heart. This is LibTorch source.

#include <torch/torch.h>

#include <chrono>
#include <cstdio>
#include <string_view>

#include "../forward.h"
#include "model.h"

int main(int argc, char** argv) {
  const bool compiles = argc == 2 && std::string_view(argv[1]) == "--compile";
  if (argc > 1 && !compiles) {
    std::fprintf(stderr, "Usage: resnet18 [--compile]\n");
    return 2;
  }
  constexpr int64_t kBatch = 16;
  constexpr int64_t kClasses = 1000;
  torch::manual_seed(0);
  const torch::Device device = torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
  torch::nn::Sequential model = resnet18::make_model(kClasses);
  model->to(device);
  const examples::Forward forward = examples::forward_of(model, compiles);
  int64_t parameters = 0;
  for (const torch::Tensor& parameter : model->parameters()) parameters += parameter.numel();
  std::cout << "ResNet-18 has " << parameters << " parameters, on " << device << ".\n";

  const torch::Tensor images = torch::randn({kBatch, 3, 224, 224}, device);
  const torch::Tensor labels = torch::randint(kClasses, {kBatch}, torch::dtype(torch::kLong).device(device));
  torch::optim::SGD optimizer(model->parameters(), torch::optim::SGDOptions(0.02).momentum(0.9));
  for (int step = 1; step <= 6; ++step) {
    const auto start = std::chrono::steady_clock::now();
    optimizer.zero_grad();
    const torch::Tensor loss = torch::nn::functional::cross_entropy(forward(images), labels);
    loss.backward();
    optimizer.step();
    const auto value = loss.item<double>();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("step %d: loss %.3f in %.2f s\n", step, value, elapsed.count());
  }
}
