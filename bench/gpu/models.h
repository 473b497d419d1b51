#pragma once

#include <torch/torch.h>

#include "examples/resnet18/model.h"

#include <array>

// ResNet-50 and GPT-2, written as their users would. The defaults are the published sizes.

namespace bench {

namespace nn = torch::nn;
using torch::Tensor;

/// ResNet-50's block: a 3x3 convolution between two pointwise ones, and a shortcut around them.
struct BottleneckImpl : nn::Module {
  /// A block's output is this many times as wide as its 3x3 convolution.
  static constexpr int64_t kExpansion = 4;

  BottleneckImpl(int64_t in, int64_t width, int64_t stride)
      : conv1(register_module("conv1", resnet18::convolution(in, width, 1, 1))),
        bn1(register_module("bn1", nn::BatchNorm2d(width))),
        conv2(register_module("conv2", resnet18::convolution(width, width, 3, stride))),
        bn2(register_module("bn2", nn::BatchNorm2d(width))),
        conv3(register_module("conv3", resnet18::convolution(width, kExpansion * width, 1, 1))),
        bn3(register_module("bn3", nn::BatchNorm2d(kExpansion * width))) {
    const int64_t out = kExpansion * width;
    if (in == out && stride == 1) return;
    downsample =
        register_module("downsample", nn::Sequential(resnet18::convolution(in, out, 1, stride), nn::BatchNorm2d(out)));
  }

  Tensor forward(const Tensor& x) {
    Tensor y = torch::relu(bn1(conv1(x)));
    y = torch::relu(bn2(conv2(y)));
    return torch::relu(bn3(conv3(y)) + (downsample ? downsample->forward(x) : x));
  }

  nn::Conv2d conv1;
  nn::BatchNorm2d bn1;
  nn::Conv2d conv2;
  nn::BatchNorm2d bn2;
  nn::Conv2d conv3;
  nn::BatchNorm2d bn3;
  nn::Sequential downsample{nullptr};
};
TORCH_MODULE(Bottleneck);

struct ResNetConfig {
  /// The channels of the first convolution. Each stage doubles them.
  int64_t width = 64;
  /// The number of blocks in each stage.
  std::array<int64_t, 4> blocks{3, 4, 6, 3};
  int64_t classes = 1000;
};

/// Maps images [N, 3, H, W] to a score for each class.
inline nn::Sequential make_resnet50(const ResNetConfig& config = {}) {
  nn::Sequential model(resnet18::convolution(3, config.width, 7, 2), nn::BatchNorm2d(config.width), nn::ReLU(),
                       nn::MaxPool2d(nn::MaxPool2dOptions(3).stride(2).padding(1)));
  int64_t in = config.width;
  for (size_t stage = 0; stage < config.blocks.size(); ++stage) {
    const int64_t width = config.width << stage;
    for (int64_t block = 0; block < config.blocks[stage]; ++block, in = BottleneckImpl::kExpansion * width)
      model->push_back(Bottleneck(in, width, stage > 0 && block == 0 ? 2 : 1));
  }
  model->extend(*nn::Sequential(nn::AdaptiveAvgPool2d(1), nn::Flatten(), nn::Linear(in, config.classes)));
  return model;
}

struct Gpt2Config {
  /// GPT-2 has 50,257 tokens. Those who train it round that up to a multiple of 64, which suits tensor cores.
  int64_t vocabulary = 50304;
  int64_t max_length = 1024;
  int64_t layers = 12;
  int64_t heads = 12;
  int64_t width = 768;
  double dropout = 0.1;
};

/// Causal self-attention and an MLP, each after a layer norm and with a shortcut around it.
struct Gpt2BlockImpl : nn::Module {
  explicit Gpt2BlockImpl(const Gpt2Config& config)
      : heads(config.heads),
        attention_dropout(config.dropout),
        attention_norm(register_module("attention_norm", nn::LayerNorm(nn::LayerNormOptions({config.width})))),
        qkv(register_module("qkv", nn::Linear(config.width, 3 * config.width))),
        projection(register_module("projection", nn::Linear(config.width, config.width))),
        mlp_norm(register_module("mlp_norm", nn::LayerNorm(nn::LayerNormOptions({config.width})))),
        up(register_module("up", nn::Linear(config.width, 4 * config.width))),
        down(register_module("down", nn::Linear(4 * config.width, config.width))),
        dropout(register_module("dropout", nn::Dropout(config.dropout))) {}

  Tensor attend(const Tensor& x) {
    const int64_t batch = x.size(0);
    const int64_t length = x.size(1);
    const int64_t width = x.size(2);
    const std::vector<Tensor> parts = qkv(x).split(width, 2);
    const auto by_head = [&](const Tensor& part) {
      return part.view({batch, length, heads, width / heads}).transpose(1, 2);
    };
    const Tensor y = torch::scaled_dot_product_attention(by_head(parts[0]), by_head(parts[1]), by_head(parts[2]), {},
                                                         is_training() ? attention_dropout : 0, /*is_causal=*/true);
    return projection(y.transpose(1, 2).contiguous().view({batch, length, width}));
  }

  Tensor forward(const Tensor& x) {
    const Tensor y = x + dropout(attend(attention_norm(x)));
    return y + dropout(down(torch::gelu(up(mlp_norm(y)))));
  }

  int64_t heads;
  double attention_dropout;
  nn::LayerNorm attention_norm;
  nn::Linear qkv;
  nn::Linear projection;
  nn::LayerNorm mlp_norm;
  nn::Linear up;
  nn::Linear down;
  nn::Dropout dropout;
};
TORCH_MODULE(Gpt2Block);

/// Maps tokens [N, L] to scores [N, L, vocabulary] for the token after each. The head shares the embedding's weight.
struct Gpt2Impl : nn::Module {
  explicit Gpt2Impl(const Gpt2Config& config = {})
      : token_embedding(register_module("token_embedding", nn::Embedding(config.vocabulary, config.width))),
        position_embedding(register_module("position_embedding", nn::Embedding(config.max_length, config.width))),
        dropout(register_module("dropout", nn::Dropout(config.dropout))),
        blocks(register_module("blocks", nn::Sequential())),
        norm(register_module("norm", nn::LayerNorm(nn::LayerNormOptions({config.width})))) {
    for (int64_t layer = 0; layer < config.layers; ++layer) blocks->push_back(Gpt2Block(config));
    constexpr double kInitialDeviation = 0.02;
    nn::init::normal_(token_embedding->weight, 0, kInitialDeviation);
    nn::init::normal_(position_embedding->weight, 0, kInitialDeviation);
  }

  Tensor forward(const Tensor& tokens) {
    const Tensor positions = torch::arange(tokens.size(1), tokens.options());
    const Tensor x = dropout(token_embedding(tokens) + position_embedding(positions));
    return torch::linear(norm(blocks->forward(x)), token_embedding->weight);
  }

  nn::Embedding token_embedding;
  nn::Embedding position_embedding;
  nn::Dropout dropout;
  nn::Sequential blocks;
  nn::LayerNorm norm;
};
TORCH_MODULE(Gpt2);

/// The cross entropy of scores [N, L, vocabulary] against the next tokens [N, L].
inline Tensor next_token_loss(const Tensor& scores, const Tensor& targets) {
  return torch::cross_entropy_loss(scores.view({-1, scores.size(-1)}), targets.view(-1));
}

}  // namespace bench
