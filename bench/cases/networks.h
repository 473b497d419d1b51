#pragma once

#include <torch/torch.h>

#include <array>

// The benchmark's models that no example has.

namespace bench {

namespace nn = torch::nn;

/// Appends a convolution and its batch norm.
inline void add_normalised(nn::Sequential& layers, const nn::Conv2dOptions& options) {
  layers->push_back(nn::Conv2d(nn::Conv2dOptions(options).bias(false)));
  layers->push_back(nn::BatchNorm2d(options.out_channels()));
}

/// MobileNetV2's block, which widens the channels around a depthwise convolution.
struct InvertedResidualImpl : nn::Module {
  InvertedResidualImpl(int64_t in, int64_t out, int64_t stride, int64_t expansion)
      : has_shortcut(stride == 1 && in == out) {
    const int64_t wide = in * expansion;
    if (expansion > 1) {
      add_normalised(layers, nn::Conv2dOptions(in, wide, 1));
      layers->push_back(nn::ReLU6());
    }
    add_normalised(layers, nn::Conv2dOptions(wide, wide, 3).stride(stride).padding(1).groups(wide));
    layers->push_back(nn::ReLU6());
    add_normalised(layers, nn::Conv2dOptions(wide, out, 1));
  }

  torch::Tensor forward(const torch::Tensor& x) { return has_shortcut ? x + layers->forward(x) : layers->forward(x); }

  nn::Sequential layers = register_module("layers", nn::Sequential());
  bool has_shortcut;
};
TORCH_MODULE(InvertedResidual);

inline nn::Sequential make_mobilenet_v2() {
  // The expansion, the width, the number of blocks and the first one's stride.
  constexpr std::array<std::array<int64_t, 4>, 7> kStages{
      {{1, 16, 1, 1}, {6, 24, 2, 2}, {6, 32, 3, 2}, {6, 64, 4, 2}, {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}}};
  nn::Sequential model;
  int64_t width = 32;
  add_normalised(model, nn::Conv2dOptions(3, width, 3).stride(2).padding(1));
  model->push_back(nn::ReLU6());
  for (const auto& [expansion, out, blocks, stride] : kStages) {
    for (int64_t block = 0; block < blocks; ++block, width = out)
      model->push_back(InvertedResidual(width, out, block == 0 ? stride : 1, expansion));
  }
  add_normalised(model, nn::Conv2dOptions(width, 1280, 1));
  model->extend(*nn::Sequential(nn::ReLU6(), nn::AdaptiveAvgPool2d(1), nn::Flatten(), nn::Linear(1280, 1000)));
  return model;
}

inline nn::Sequential two_convolutions(int64_t in, int64_t out) {
  nn::Sequential layers;
  for (const int64_t from : {in, out}) {
    add_normalised(layers, nn::Conv2dOptions(from, out, 3).padding(1));
    layers->push_back(nn::ReLU());
  }
  return layers;
}

/// A U-Net of that many levels, which gives `width` channels for each pixel.
struct UNetImpl : nn::Module {
  UNetImpl(int64_t in, int64_t width, int64_t levels) : down(register_module("down", two_convolutions(in, width))) {
    if (levels == 1) return;
    inner = register_module("inner", std::make_shared<UNetImpl>(width, 2 * width, levels - 1));
    grow = register_module("grow", nn::ConvTranspose2d(nn::ConvTranspose2dOptions(2 * width, width, 2).stride(2)));
    up = register_module("up", two_convolutions(2 * width, width));
  }

  torch::Tensor forward(const torch::Tensor& x) {
    const torch::Tensor skip = down->forward(x);
    return inner ? up->forward(torch::cat({skip, grow(inner->forward(torch::max_pool2d(skip, 2)))}, 1)) : skip;
  }

  nn::Sequential down;
  std::shared_ptr<UNetImpl> inner;
  nn::ConvTranspose2d grow{nullptr};
  nn::Sequential up{nullptr};
};
TORCH_MODULE(UNet);

/// An LSTM, and a number for each of its steps.
struct ForecasterImpl : nn::Module {
  ForecasterImpl(int64_t features, int64_t width, int64_t layers)
      : lstm(register_module("lstm", nn::LSTM(nn::LSTMOptions(features, width).num_layers(layers)))),
        head(register_module("head", nn::Linear(width, 1))) {}

  torch::Tensor forward(const torch::Tensor& x) { return head(std::get<0>(lstm(x))); }

  nn::LSTM lstm;
  nn::Linear head;
};
TORCH_MODULE(Forecaster);

}  // namespace bench
