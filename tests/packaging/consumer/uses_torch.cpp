// Succeeds if a LibTorch program that links wick::torch fits a line.

#include <ATen/ATen.h>
#include <torch/torch.h>

#include <iostream>

int main() {
  torch::manual_seed(0);
  const at::Tensor x = torch::randn({64, 1});
  const at::Tensor y = 2 * x + 1;

  torch::nn::Linear line(1, 1);
  torch::optim::SGD optimizer(line->parameters(), 0.1);
  for (int step = 0; step < 200; ++step) {
    optimizer.zero_grad();
    torch::mse_loss(line(x), y).backward();
    optimizer.step();
  }

  std::cout << "y = " << line->weight.item<float>() << " x + " << line->bias.item<float>() << '\n';
  return torch::mse_loss(line(x), y).item<float>() < 1e-6F ? 0 : 1;
}
