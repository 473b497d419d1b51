#pragma once

#include <torch/torch.h>

// The model in the sample checkpoints. model.py is the same in Python.

namespace sample {

inline torch::nn::Sequential make_model() {
  using namespace torch::nn;
  return Sequential(Conv2d(Conv2dOptions(1, 2, 3).bias(false)), BatchNorm2d(2), Tanh(), Flatten(), Linear(8, 3));
}

inline torch::Tensor input() { return torch::arange(80, torch::kFloat).square().sin().view({5, 1, 4, 4}); }

inline void take_step(torch::nn::Sequential& model, torch::optim::Optimizer& optimizer) {
  model->train();
  optimizer.zero_grad();
  torch::nn::functional::cross_entropy(model->forward(input()), torch::arange(5).remainder(3)).backward();
  optimizer.step();
}

inline torch::Tensor evaluate(torch::nn::Sequential& model) {
  const torch::NoGradGuard no_grad;
  model->eval();
  return model->forward(input());
}

}  // namespace sample
