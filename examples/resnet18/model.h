#pragma once

#include <torch/torch.h>

namespace resnet18 {

namespace nn = torch::nn;
using torch::Tensor;

inline nn::Conv2d convolution(int64_t in, int64_t out, int64_t side, int64_t stride) {
  return nn::Conv2d(nn::Conv2dOptions(in, out, side).stride(stride).padding(side / 2).bias(false));
}

/// Two convolutions, and a shortcut around them.
struct BlockImpl : nn::Module {
  BlockImpl(int64_t in, int64_t out, int64_t stride)
      : body(convolution(in, out, 3, stride), nn::BatchNorm2d(out), nn::ReLU(), convolution(out, out, 3, 1),
             nn::BatchNorm2d(out)) {
    register_module("body", body);
    if (in == out && stride == 1) return;
    shortcut = register_module("shortcut", nn::Sequential(convolution(in, out, 1, stride), nn::BatchNorm2d(out)));
  }

  Tensor forward(const Tensor& x) { return torch::relu(body->forward(x) + (shortcut ? shortcut->forward(x) : x)); }

  nn::Sequential body;
  nn::Sequential shortcut{nullptr};
};
TORCH_MODULE(Block);

/// Maps images [N, 3, H, W] to a score for each class.
inline nn::Sequential make_model(int64_t classes) {
  int64_t channels = 64;
  nn::Sequential model(convolution(3, channels, 7, 2), nn::BatchNorm2d(channels), nn::ReLU(),
                       nn::MaxPool2d(nn::MaxPool2dOptions(3).stride(2).padding(1)));
  for (const int64_t width : {64, 128, 256, 512}) {
    model->push_back(Block(channels, width, width == channels ? 1 : 2));
    model->push_back(Block(width, width, 1));
    channels = width;
  }
  model->push_back(nn::AdaptiveAvgPool2d(1));
  model->push_back(nn::Flatten());
  model->push_back(nn::Linear(channels, classes));
  return model;
}

}  // namespace resnet18
