#include <torch/torch.h>

#include <iostream>

int main() {
  const torch::Tensor x = torch::rand({2, 3});
  std::cout << torch::matmul(x, x.t()) + 1 << '\n';
}
