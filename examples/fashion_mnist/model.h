#pragma once

#include <torch/torch.h>

namespace fashion_mnist {

constexpr int64_t kImageSide = 28;
constexpr int64_t kClasses = 10;

/// Maps images [N, 1, 28, 28] to a score for each class. Each convolution block halves the image's side.
inline torch::nn::Sequential make_model() {
  using namespace torch::nn;
  // Batch norm subtracts each channel's mean, so a bias before it would be lost.
  const auto convolution = [](int64_t in, int64_t out) {
    return Conv2d(Conv2dOptions(in, out, 3).padding(1).bias(false));
  };
  // clang-format off
  return Sequential(
      convolution(1, 16), BatchNorm2d(16), ReLU(), MaxPool2d(2),
      convolution(16, 32), BatchNorm2d(32), ReLU(), MaxPool2d(2),
      Flatten(), Linear(32 * 7 * 7, 128), ReLU(), Dropout(0.1),
      Linear(128, kClasses));
  // clang-format on
}

}  // namespace fashion_mnist
