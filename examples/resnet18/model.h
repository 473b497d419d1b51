#pragma once

#include <torch/torch.h>

// ResNet-18, with the names that torchvision's and timm's weights have.

namespace resnet18 {

namespace nn = torch::nn;
using torch::Tensor;

inline nn::Conv2d convolution(int64_t in, int64_t out, int64_t side, int64_t stride) {
  return nn::Conv2d(nn::Conv2dOptions(in, out, side).stride(stride).padding(side / 2).bias(false));
}

/// Two convolutions, and a shortcut around them.
struct BlockImpl : nn::Module {
  BlockImpl(int64_t in, int64_t out, int64_t stride)
      : conv1(register_module("conv1", convolution(in, out, 3, stride))),
        bn1(register_module("bn1", nn::BatchNorm2d(out))),
        conv2(register_module("conv2", convolution(out, out, 3, 1))),
        bn2(register_module("bn2", nn::BatchNorm2d(out))) {
    if (in == out && stride == 1) return;
    downsample = register_module("downsample", nn::Sequential(convolution(in, out, 1, stride), nn::BatchNorm2d(out)));
  }

  Tensor forward(const Tensor& x) {
    const Tensor y = bn2(conv2(torch::relu(bn1(conv1(x)))));
    return torch::relu(y + (downsample ? downsample->forward(x) : x));
  }

  nn::Conv2d conv1;
  nn::BatchNorm2d bn1;
  nn::Conv2d conv2;
  nn::BatchNorm2d bn2;
  nn::Sequential downsample{nullptr};
};
TORCH_MODULE(Block);

/// Two blocks. Where it widens the channels, it halves the image's side.
struct LayerImpl : nn::Module {
  LayerImpl(int64_t in, int64_t out)
      : first(register_module("0", Block(in, out, in == out ? 1 : 2))),
        second(register_module("1", Block(out, out, 1))) {}

  Tensor forward(const Tensor& x) { return second(first(x)); }

  Block first;
  Block second;
};
TORCH_MODULE(Layer);

/// Maps images [N, 3, H, W] to a score for each class.
inline nn::Sequential make_model(int64_t classes) {
  nn::Sequential model;
  model->push_back("conv1", convolution(3, 64, 7, 2));
  model->push_back("bn1", nn::BatchNorm2d(64));
  model->push_back("relu", nn::ReLU());
  model->push_back("maxpool", nn::MaxPool2d(nn::MaxPool2dOptions(3).stride(2).padding(1)));
  model->push_back("layer1", Layer(64, 64));
  model->push_back("layer2", Layer(64, 128));
  model->push_back("layer3", Layer(128, 256));
  model->push_back("layer4", Layer(256, 512));
  model->push_back("avgpool", nn::AdaptiveAvgPool2d(1));
  model->push_back("flatten", nn::Flatten());
  model->push_back("fc", nn::Linear(512, classes));
  return model;
}

}  // namespace resnet18
