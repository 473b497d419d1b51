// Operators with little arithmetic for each element, on 13 to 17 MB of float32.

#include "bench/cases/cases.h"

namespace bench {
namespace {

/// Applies `operation` to normally distributed tensors, one for each of `sizes`. Each byte of those and of the result
/// counts once.
template <class Operation, class... Each>
void add_operation(const std::string& name, Operation operation, const Each&... sizes) {
  add_case("memory/" + name, [=](State& state) {
    const auto time = [&](const auto&... inputs) {
      measure(state, [&] { return operation(inputs...); });
      count(state, "bytes", static_cast<int64_t>((operation(inputs...).nbytes() + ... + inputs.nbytes())));
    };
    time(torch::randn(sizes)...);
  });
}

/// Times `layer` in training mode, forward and backward, on the activations of ResNet-18's first stage.
template <class Layer>
void time_layer(State& state, Layer layer, MemoryFormat format) {
  const Tensor input = torch::randn({16, 64, 56, 56}).contiguous(format).set_requires_grad(true);
  const Tensor grad = torch::randn_like(layer(input));
  std::vector<Tensor> inputs = layer->parameters();
  inputs.push_back(input);
  measure(state, [&] { return gradients(layer(input), inputs, grad); });
  count(state, "bytes", static_cast<int64_t>(2 * (input.nbytes() + grad.nbytes())));
}

void add_layer_cases(const std::string& family, MemoryFormat format) {
  using namespace torch::nn;
  add_case(family + "/batch_norm_grad", [=](State& state) { time_layer(state, BatchNorm2d(64), format); });
  add_case(family + "/layer_norm_grad",
           [=](State& state) { time_layer(state, LayerNorm(LayerNormOptions({56, 56})), format); });
  add_case(family + "/max_pool_2x2_grad", [=](State& state) { time_layer(state, MaxPool2d(2), format); });
  add_case(family + "/max_pool_3x3_grad",
           [=](State& state) { time_layer(state, MaxPool2d(MaxPool2dOptions(3).stride(2).padding(1)), format); });
}

}  // namespace

void add_memory_cases() {
  const Sizes matrix{2048, 2048};
  const Sizes row{2048};
  const Sizes images{16, 64, 56, 56};
  const Sizes channels{64};
  add_operation("add", [](const Tensor& a, const Tensor& b) { return a + b; }, matrix, matrix);
  add_operation("add_row", [](const Tensor& a, const Tensor& b) { return a + b; }, matrix, row);
  add_operation("add_transposed", [](const Tensor& a, const Tensor& b) { return a + b.t(); }, matrix, matrix);
  add_operation("copy_transposed", [](const Tensor& a) { return a.t().contiguous(); }, matrix);
  add_operation("relu", [](const Tensor& a) { return a.relu(); }, matrix);
  add_operation("exp", [](const Tensor& a) { return a.exp(); }, matrix);
  add_operation("tanh", [](const Tensor& a) { return a.tanh(); }, matrix);
  add_operation("gelu", [](const Tensor& a) { return torch::gelu(a); }, matrix);
  add_case("memory/randn", [=](State& state) {
    measure(state, [&] { return torch::randn(matrix); });
    count(state, "bytes", static_cast<int64_t>(torch::empty(matrix).nbytes()));
  });
  add_operation("dropout", [](const Tensor& a) { return torch::dropout(a, 0.5, true); }, matrix);
  add_operation("sum", [](const Tensor& a) { return a.sum(); }, matrix);
  add_operation("sum_dim0", [](const Tensor& a) { return a.sum(0); }, matrix);
  add_operation("sum_dim1", [](const Tensor& a) { return a.sum(1); }, matrix);
  add_operation("mean_channels", [](const Tensor& a) { return a.mean({0, 2, 3}); }, images);
  add_operation("var", [](const Tensor& a) { return a.var(1); }, matrix);
  add_operation("norm", [](const Tensor& a) { return a.norm(); }, matrix);
  add_operation("argmax", [](const Tensor& a) { return a.argmax(1); }, matrix);
  add_operation("softmax", [](const Tensor& a) { return torch::softmax(a, 1); }, matrix);
  add_operation(
      "layer_norm", [=](const Tensor& a, const Tensor& w) { return torch::layer_norm(a, row, w, w); }, matrix, row);
  add_operation(
      "batch_norm",
      [](const Tensor& a, const Tensor& w) { return torch::batch_norm(a, w, w, {}, {}, true, 0.1, 1e-5, false); },
      images, channels);
  add_operation(
      "group_norm", [](const Tensor& a, const Tensor& w) { return torch::group_norm(a, 8, w, w); }, images, channels);
  add_operation("max_pool_3x3", [](const Tensor& a) { return torch::max_pool2d(a, 3, 2, 1); }, images);
  add_operation("avg_pool_2x2", [](const Tensor& a) { return torch::avg_pool2d(a, 2); }, images);
  add_layer_cases("memory", MemoryFormat::Contiguous);
  add_layer_cases("memory_nhwc", MemoryFormat::ChannelsLast);
}

}  // namespace bench
