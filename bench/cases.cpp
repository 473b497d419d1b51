// The benchmark cases, named FAMILY/CASE. This file compiles unchanged against Wick and against LibTorch.

#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "examples/fashion_mnist/model.h"

namespace {

using benchmark::State;
using torch::MemoryFormat;
using torch::Tensor;

void add_case(const std::string& name, const std::function<void(State&)>& body) {
  benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime();
}

// Times `work`, with the release of its result. `flop` counts the arithmetic of one call, if that is of interest.
template <class Work>
void measure(State& state, const Work& work, int64_t flop = 0) {
  // The first call starts threads and fills caches.
  work();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(work());
  if (flop > 0) state.counters["flop"] = static_cast<double>(flop);
}

// A case that applies `operation` to normally distributed tensors, one for each of `sizes`.
template <class Operation, class... Sizes>
void add_operation(const std::string& name, Operation operation, const Sizes&... sizes) {
  add_case(name, [=](State& state) {
    std::invoke([&](const auto&... inputs) { measure(state, [&] { return operation(inputs...); }); },
                torch::randn(sizes)...);
  });
}

std::string join(const std::vector<int64_t>& sizes) {
  std::string text;
  for (const int64_t size : sizes) text += torch::str(text.empty() ? "" : "x", size);
  return text;
}

// The gradients of `output` with respect to `inputs`, given the gradient of `output`.
std::vector<Tensor> gradients(const Tensor& output, const std::vector<Tensor>& inputs, const Tensor& grad) {
  return torch::autograd::grad({output}, inputs, {grad});
}

void time_matmul(State& state, const Tensor& a, const Tensor& b) {
  const int64_t columns = b.dim() == 1 ? 1 : b.size(-1);
  measure(state, [&] { return torch::matmul(a, b); }, 2 * a.numel() * columns);
}

void add_matmul_cases() {
  for (const int64_t n : {512, 768, 1000, 1024, 1536, 2048}) {
    add_case(torch::str("matmul/", n),
             [n](State& state) { time_matmul(state, torch::randn({n, n}), torch::randn({n, n})); });
  }

  using Sizes = std::vector<int64_t>;
  const std::array<std::pair<Sizes, Sizes>, 6> shapes{{{{48, 48}, {48, 48}},
                                                       {{250, 250}, {250, 250}},
                                                       {{12, 2048}, {2048, 2048}},
                                                       {{2048, 2048}, {2048, 12}},
                                                       {{2048, 2048}, {2048}},
                                                       {{48, 128, 64}, {48, 64, 128}}}};
  for (const auto& [a, b] : shapes) {
    add_case(torch::str("matmul_other/", join(a), "_by_", join(b)),
             [a, b](State& state) { time_matmul(state, torch::randn(a), torch::randn(b)); });
  }

  const auto square = [](torch::ScalarType dtype = torch::kFloat) { return torch::randn({1024, 1024}, dtype); };
  add_case("matmul_other/1024_transposed_a", [=](State& state) { time_matmul(state, square().t(), square()); });
  add_case("matmul_other/1024_transposed_b", [=](State& state) { time_matmul(state, square(), square().t()); });
  add_case("matmul_other/1024_float64",
           [=](State& state) { time_matmul(state, square(torch::kDouble), square(torch::kDouble)); });
}

struct Convolution {
  int64_t in_channels;
  int64_t out_channels;
  int64_t image_side;
  int64_t kernel_side;
  int64_t stride;

  std::string name() const {
    return torch::str(in_channels, "to", out_channels, "_", kernel_side, "x", kernel_side, "_s", stride, "_on",
                      image_side);
  }
};

constexpr int64_t kResNetBatch = 16;

// Every distinct convolution of ResNet-18 on images of 224 by 224.
constexpr std::array<Convolution, 11> kResNet18{{{3, 64, 224, 7, 2},
                                                 {64, 64, 56, 3, 1},
                                                 {64, 128, 56, 3, 2},
                                                 {64, 128, 56, 1, 2},
                                                 {128, 128, 28, 3, 1},
                                                 {128, 256, 28, 3, 2},
                                                 {128, 256, 28, 1, 2},
                                                 {256, 256, 14, 3, 1},
                                                 {256, 512, 14, 3, 2},
                                                 {256, 512, 14, 1, 2},
                                                 {512, 512, 7, 3, 1}}};

// Arithmetic is counted as for direct convolution, whatever the algorithm.
void time_convolution(State& state, const Convolution& shape, MemoryFormat format, bool with_gradients) {
  const auto operand = [&](int64_t count, int64_t side) {
    return torch::randn({count, shape.in_channels, side, side}).contiguous(format).set_requires_grad(with_gradients);
  };
  const Tensor input = operand(kResNetBatch, shape.image_side);
  const Tensor weight = operand(shape.out_channels, shape.kernel_side);
  const auto forward = [&] { return torch::conv2d(input, weight, {}, shape.stride, shape.kernel_side / 2); };

  const Tensor grad = torch::randn_like(forward());
  const int64_t flop = 2 * grad.numel() * weight.numel() / shape.out_channels;
  if (with_gradients) {
    measure(state, [&] { return gradients(forward(), {input, weight}, grad); }, 3 * flop);
  } else {
    measure(state, forward, flop);
  }
}

void add_convolution_family(const std::string& family, MemoryFormat format, bool with_gradients) {
  for (const Convolution& shape : kResNet18) {
    add_case(family + "/" + shape.name(),
             [=](State& state) { time_convolution(state, shape, format, with_gradients); });
  }
}

void add_convolution_cases() {
  add_convolution_family("conv2d", MemoryFormat::Contiguous, false);
  add_convolution_family("conv2d_grad", MemoryFormat::Contiguous, true);
  add_convolution_family("conv2d_nhwc", MemoryFormat::ChannelsLast, false);
  add_convolution_family("conv2d_nhwc_grad", MemoryFormat::ChannelsLast, true);
}

// Steps go round several batches of noise, so that the model is slow to learn them by heart. Once it has, its
// gradients are zeros and denormals, which cost a different time than those of real training.
void time_fashion_mnist_step(State& state) {
  using namespace fashion_mnist;
  constexpr int64_t kBatch = 64;
  constexpr int64_t kBatches = 64;
  const Tensor images = torch::randn({kBatches, kBatch, 1, kImageSide, kImageSide});
  const Tensor labels = torch::randint(kClasses, {kBatches, kBatch});
  torch::nn::Sequential model = make_model();
  torch::optim::Adam optimizer(model->parameters());

  int64_t step = 0;
  measure(state, [&] {
    const int64_t batch = step++ % kBatches;
    optimizer.zero_grad();
    Tensor loss = torch::cross_entropy_loss(model->forward(images[batch]), labels[batch]);
    loss.backward();
    optimizer.step();
    return loss.item<float>();
  });
}

void time_linear_regression_step(State& state) {
  constexpr int64_t kSamples = 256;
  const Tensor inputs = torch::randn({kSamples, 1, 3});
  const Tensor targets = torch::randn({kSamples, 1, 1});
  torch::nn::Linear model(3, 1);
  torch::optim::SGD optimizer(model->parameters(), torch::optim::SGDOptions(0.01).momentum(0.9));

  int64_t step = 0;
  measure(state, [&] {
    const int64_t sample = step++ % kSamples;
    optimizer.zero_grad();
    Tensor loss = torch::mse_loss(model(inputs[sample]), targets[sample]);
    loss.backward();
    optimizer.step();
    return loss.item<float>();
  });
}

void add_training_cases() {
  add_case("train/fashion_mnist_step", time_fashion_mnist_step);
  add_case("train/linear_regression_step", time_linear_regression_step);
}

// Tensors so small that the call is the whole cost.
void add_overhead_cases() {
  const std::vector<int64_t> tiny{2, 2};
  add_operation("overhead/add_2x2", [](const Tensor& a, const Tensor& b) { return a + b; }, tiny, tiny);
  add_operation("overhead/mul_scalar", [](const Tensor& a) { return a * 2; }, tiny);
  add_operation("overhead/view", [](const Tensor& a) { return a.view({4}); }, tiny);
  add_case("overhead/backward", [tiny](State& state) {
    const Tensor x = torch::randn(tiny, torch::requires_grad());
    measure(state, [&] { return gradients((x * x + x).sum(), {x}, Tensor()); });
  });
}

// Operators with little arithmetic for each element, on 16 MiB of float32.
void add_memory_cases() {
  const std::vector<int64_t> matrix{2048, 2048};
  const std::vector<int64_t> row{2048};
  add_operation("memory/add", [](const Tensor& a, const Tensor& b) { return a + b; }, matrix, matrix);
  add_operation("memory/add_row", [](const Tensor& a, const Tensor& b) { return a + b; }, matrix, row);
  add_operation("memory/add_transposed", [](const Tensor& a, const Tensor& b) { return a + b.t(); }, matrix, matrix);
  add_operation("memory/copy_transposed", [](const Tensor& a) { return a.t().contiguous(); }, matrix);
  add_operation("memory/to_bfloat16", [](const Tensor& a) { return a.to(torch::kBFloat16); }, matrix);
  add_operation("memory/cat", [](const Tensor& a, const Tensor& b) { return torch::cat({a, b}, 1); }, matrix, matrix);
  add_operation("memory/relu", [](const Tensor& a) { return a.relu(); }, matrix);
  add_operation("memory/exp", [](const Tensor& a) { return a.exp(); }, matrix);
  add_operation("memory/tanh", [](const Tensor& a) { return a.tanh(); }, matrix);
  add_operation("memory/randn", [](const Tensor& a) { return torch::randn_like(a); }, matrix);
  add_operation("memory/dropout", [](const Tensor& a) { return torch::dropout(a, 0.5, true); }, matrix);
  add_operation("memory/sum", [](const Tensor& a) { return a.sum(); }, matrix);
  add_operation("memory/sum_dim0", [](const Tensor& a) { return a.sum(0); }, matrix);
  add_operation("memory/sum_dim1", [](const Tensor& a) { return a.sum(1); }, matrix);
  add_operation("memory/argmax", [](const Tensor& a) { return a.argmax(1); }, matrix);
  add_operation("memory/softmax", [](const Tensor& a) { return torch::softmax(a, 1); }, matrix);
}

// Times `layer` in training mode, forward and backward, on the activations of ResNet-18's first stage.
template <class Layer>
void time_layer(State& state, Layer layer, MemoryFormat format) {
  const Tensor input = torch::randn({kResNetBatch, 64, 56, 56}).contiguous(format).set_requires_grad(true);
  const Tensor grad = torch::randn_like(layer(input));
  std::vector<Tensor> inputs = layer->parameters();
  inputs.push_back(input);
  measure(state, [&] { return gradients(layer(input), inputs, grad); });
}

void add_layer_cases(const std::string& suffix, MemoryFormat format) {
  using namespace torch::nn;
  add_case("layer/batch_norm" + suffix, [=](State& state) { time_layer(state, BatchNorm2d(64), format); });
  add_case("layer/max_pool_2x2" + suffix, [=](State& state) { time_layer(state, MaxPool2d(2), format); });
  add_case("layer/max_pool_3x3" + suffix,
           [=](State& state) { time_layer(state, MaxPool2d(MaxPool2dOptions(3).stride(2).padding(1)), format); });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  torch::manual_seed(0);
  add_matmul_cases();
  add_convolution_cases();
  add_training_cases();
  add_overhead_cases();
  add_memory_cases();
  add_layer_cases("", MemoryFormat::Contiguous);
  add_layer_cases("_nhwc", MemoryFormat::ChannelsLast);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
