// Whole models, written as their users would.

#include <sys/resource.h>

#include "bench/cases/cases.h"
#include "bench/cases/networks.h"
#include "examples/fashion_mnist/model.h"
#include "examples/resnet18/model.h"

namespace bench {
namespace {

namespace optim = torch::optim;

using Loss = Tensor (*)(const Tensor& output, const Tensor& target);

Tensor cross_entropy(const Tensor& output, const Tensor& target) { return torch::cross_entropy_loss(output, target); }
Tensor squared_error(const Tensor& output, const Tensor& target) { return torch::mse_loss(output, target); }

/// Steps go round the batches along the first dimension, which are noise, so that the model is slow to learn them by
/// heart. Once it has, its gradients are zeros and denormals, which cost a different time than those of real training.
template <class Model>
void time_steps(State& state, Model model, optim::Optimizer&& optimizer, Loss loss_of, const Tensor& inputs,
                const Tensor& targets) {
  int64_t step = 0;
  measure(state, [&] {
    const int64_t batch = step++ % inputs.size(0);
    optimizer.zero_grad();
    const Tensor loss = loss_of(model->forward(inputs[batch]), targets[batch]);
    loss.backward();
    optimizer.step();
    return loss.item<float>();
  });
}

template <class Model>
void time_inference(State& state, Model model, const Tensor& input) {
  model->eval();
  const torch::NoGradGuard no_grad;
  measure(state, [&] { return model->forward(input); });
}

}  // namespace

void report_peak_memory(State& state) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_memory"] = 1024 * static_cast<double>(usage.ru_maxrss);
}

nn::TransformerEncoder make_encoder(int64_t width) {
  const nn::TransformerEncoderLayer layer(
      nn::TransformerEncoderLayerOptions(width, width / 64).dim_feedforward(4 * width).activation(torch::kGELU));
  return nn::TransformerEncoder(nn::TransformerEncoderOptions(layer, 4));
}

void add_model_cases() {
  add_case("model/resnet18_step", [](State& state) {
    // One batch is enough for so few steps, and more would add to the peak memory.
    const nn::Sequential model = resnet18::make_model(1000);
    time_steps(state, model, optim::SGD(model->parameters(), optim::SGDOptions(0.01).momentum(0.9)), cross_entropy,
               torch::randn({1, 16, 3, 224, 224}), torch::randint(1000, {1, 16}));
    report_peak_memory(state);
  });
  add_case("model/resnet18_inference",
           [](State& state) { time_inference(state, resnet18::make_model(1000), torch::randn({1, 3, 224, 224})); });
  add_case("model/small_cnn_step", [](State& state) {
    const nn::Sequential model = fashion_mnist::make_model();
    time_steps(state, model, optim::Adam(model->parameters()), cross_entropy, torch::randn({64, 64, 1, 28, 28}),
               torch::randint(10, {64, 64}));
  });
  add_case("model/mobilenet_v2_step", [](State& state) {
    const nn::Sequential model = make_mobilenet_v2();
    time_steps(state, model, optim::SGD(model->parameters(), optim::SGDOptions(0.01).momentum(0.9)), cross_entropy,
               torch::randn({2, 8, 3, 224, 224}), torch::randint(1000, {2, 8}));
  });
  add_case("model/unet_step", [](State& state) {
    const nn::Sequential model(UNet(3, 32, 4), nn::Conv2d(32, 8, 1));
    time_steps(state, model, optim::Adam(model->parameters()), cross_entropy, torch::randn({4, 4, 3, 128, 128}),
               torch::randint(8, {4, 4, 128, 128}));
  });
  const auto add_lstm = [](const std::string& name, int64_t steps, int64_t batch, int64_t width, int64_t layers) {
    add_case("model/lstm_" + name + "_step", [=](State& state) {
      const Forecaster model(width / 2, width, layers);
      time_steps(state, model, optim::Adam(model->parameters()), squared_error,
                 torch::randn({16, steps, batch, width / 2}), torch::randn({16, steps, batch, 1}));
    });
  };
  add_lstm("narrow", 500, 4, 32, 1);
  add_lstm("wide", 50, 32, 512, 2);
  for (const int64_t width : {256, 384, 768}) {
    add_case(torch::str("model/transformer_", width, "_step"), [width](State& state) {
      const nn::TransformerEncoder model = make_encoder(width);
      time_steps(state, model, optim::Adam(model->parameters()), squared_error, torch::randn({4, 128, 8, width}),
                 torch::randn({4, 128, 8, width}));
    });
  }
  add_case("model/transformer_inference",
           [](State& state) { time_inference(state, make_encoder(), torch::randn({128, 1, 384})); });
  add_case("model/mlp_step", [](State& state) {
    const nn::Sequential model(nn::Linear(784, 256), nn::ReLU(), nn::Linear(256, 10));
    time_steps(state, model, optim::Adam(model->parameters()), cross_entropy, torch::randn({256, 64, 784}),
               torch::randint(10, {256, 64}));
  });
  add_case("model/linear_regression_step", [](State& state) {
    const nn::Linear model(3, 1);
    time_steps(state, model, optim::SGD(model->parameters(), optim::SGDOptions(0.01).momentum(0.9)), squared_error,
               torch::randn({256, 1, 3}), torch::randn({256, 1, 1}));
  });
}

}  // namespace bench
