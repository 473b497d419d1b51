// Fits a cubic by gradient descent that is written out by hand.

#include <torch/torch.h>

#include <iostream>

static torch::Tensor powers_of(const torch::Tensor& x) {
  std::vector<torch::Tensor> columns;
  for (const auto degree : c10::irange(1, 4)) columns.push_back(x.unsqueeze(1).pow(degree));
  return torch::cat(columns, 1);
}

int main() {
  const auto truth = torch::tensor({{1.5}, {-2.0}, {0.5}});
  const auto features = powers_of(torch::linspace(-1.5, 1.5, 64));
  const auto targets = features.mm(truth) + 3;

  auto fit = torch::nn::Linear(truth.size(0), 1);
  for (int step = 0; step < 2000; ++step) {
    fit->zero_grad();
    torch::smooth_l1_loss(fit(features), targets).backward();
    for (const auto& parameter : fit->parameters()) parameter.data().add_(-0.1 * parameter.grad());
  }

  const auto coefficients = torch::cat({fit->bias, fit->weight.view({-1})}).detach();
  std::cout << coefficients.round(2) << '\n';
  return torch::allclose(coefficients, torch::tensor({3.0, 1.5, -2.0, 0.5}), /*rtol=*/0, /*atol=*/1e-3) ? 0 : 1;
}
