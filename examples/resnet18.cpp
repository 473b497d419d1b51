// Takes SGD steps with ResNet-18 on one batch of noise, which it learns by heart. This is LibTorch source.

#include <torch/torch.h>

#include <chrono>
#include <cstdio>

namespace {

namespace nn = torch::nn;
using torch::Tensor;

nn::Conv2d convolution(int64_t in, int64_t out, int64_t side, int64_t stride) {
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

nn::Sequential resnet18(int64_t classes) {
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

}  // namespace

int main() {
  constexpr int64_t kBatch = 16;
  constexpr int64_t kClasses = 1000;
  torch::manual_seed(0);
  const torch::Device device = torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
  nn::Sequential model = resnet18(kClasses);
  model->to(device);
  int64_t parameters = 0;
  for (const Tensor& parameter : model->parameters()) parameters += parameter.numel();
  std::cout << "ResNet-18 has " << parameters << " parameters, on " << device << ".\n";

  const Tensor images = torch::randn({kBatch, 3, 224, 224}, device);
  const Tensor labels = torch::randint(kClasses, {kBatch}, torch::dtype(torch::kLong).device(device));
  torch::optim::SGD optimizer(model->parameters(), torch::optim::SGDOptions(0.02).momentum(0.9));
  for (int step = 1; step <= 6; ++step) {
    const auto start = std::chrono::steady_clock::now();
    optimizer.zero_grad();
    const Tensor loss = nn::functional::cross_entropy(model->forward(images), labels);
    loss.backward();
    optimizer.step();
    const auto value = loss.item<double>();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("step %d: loss %.3f in %.2f s\n", step, value, elapsed.count());
  }
}
