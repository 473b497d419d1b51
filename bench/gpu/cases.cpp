// peer.py has the same cases, with the same sizes.

#include "bench/gpu/cases.h"

#include <wick/wick.h>

#include "bench/cases/networks.h"
#include "bench/gpu/models.h"
#include "examples/fashion_mnist/model.h"

namespace bench::gpu {
namespace {

namespace optim = torch::optim;

struct Precision {
  const char* name;
  /// That of an operator's tensors. A model's stay float32, and it runs under autocast in this.
  torch::ScalarType dtype;
  bool allows_tf32;
};

constexpr Precision kFloat32{"float32", torch::kFloat, false};
constexpr Precision kTf32{"tf32", torch::kFloat, true};
constexpr Precision kBrainFloat16{"bfloat16", torch::kBFloat16, false};
constexpr Precision kFloat16{"float16", torch::kHalf, false};

struct Mode {
  const char* suffix;
  /// `CompileOptions::mode`, or null for eager mode.
  const char* compile_mode;
};

constexpr Mode kEager{"", nullptr};
constexpr Mode kCompiled{"/compiled", "default"};
constexpr Mode kGraphs{"/graphs", "reduce-overhead"};

struct Setting {
  int64_t size(int64_t full, int64_t small) const { return is_small ? small : full; }
  bool has_16_bits() const { return precision.dtype != torch::kFloat; }
  Tensor randn(torch::IntArrayRef sizes) const {
    return torch::randn(sizes, torch::dtype(precision.dtype).device(torch::kCUDA));
  }
  /// 16-bit images are channels-last, as those who use tensor cores keep them.
  torch::MemoryFormat format() const {
    return has_16_bits() ? torch::MemoryFormat::ChannelsLast : torch::MemoryFormat::Contiguous;
  }

  Precision precision;
  Mode mode;
  bool is_small;
};

using Subject = std::function<Work(const Setting&)>;
using Loss = Tensor (*)(const Tensor& output, const Tensor& target);

Tensor cross_entropy(const Tensor& output, const Tensor& target) { return torch::cross_entropy_loss(output, target); }
Tensor squared_error(const Tensor& output, const Tensor& target) { return torch::mse_loss(output, target); }

template <class Optimizer, class Model, class Options>
Work training_step(const Setting& setting, Model model, const Options& options, Loss loss_of, const Tensor& input,
                   const Tensor& target) {
  model->cuda();
  const auto optimizer = std::make_shared<Optimizer>(model->parameters(), options);
  std::function<Tensor(const Tensor&)> forward = [model](const Tensor& x) mutable { return model->forward(x); };
  if (const char* mode = setting.mode.compile_mode) forward = wick::compile(model, wick::CompileOptions().mode(mode));
  return {[=] {
    std::optional<wick::autocast::Scope> scope;
    if (setting.has_16_bits()) scope.emplace(torch::kCUDA, setting.precision.dtype);
    optimizer->zero_grad();
    Tensor loss = loss_of(forward(input), target);
    loss.backward();
    optimizer->step();
    return loss;
  }};
}

Work gpt2_step(const Setting& s) {
  const Gpt2Config config =
      s.is_small ? Gpt2Config{.vocabulary = 32, .max_length = 8, .layers = 1, .heads = 2, .width = 16} : Gpt2Config{};
  const auto tokens = [&] {
    return torch::randint(config.vocabulary, {s.size(8, 2), config.max_length}, torch::kCUDA);
  };
  return training_step<optim::AdamW>(s, Gpt2(config), optim::AdamWOptions(1e-4), next_token_loss, tokens(), tokens());
}

Work resnet50_step(const Setting& s) {
  const ResNetConfig config = s.is_small ? ResNetConfig{.width = 2, .blocks{1, 1, 0, 0}, .classes = 8} : ResNetConfig{};
  const nn::Sequential model = make_resnet50(config);
  for (const Tensor& parameter : model->parameters()) {
    if (parameter.dim() == 4) parameter.set_data(parameter.detach().contiguous(s.format()));
  }
  const int64_t side = s.size(224, 16);
  const Tensor images = torch::randn({s.size(64, 2), 3, side, side}, torch::kCUDA).contiguous(s.format());
  return training_step<optim::SGD>(s, model, optim::SGDOptions(0.01).momentum(0.9), cross_entropy, images,
                                   torch::randint(config.classes, {images.size(0)}, torch::kCUDA));
}

Work lstm_step(const Setting& s) {
  const int64_t width = s.size(512, 8);
  const Tensor input = torch::randn({s.size(100, 3), s.size(64, 2), width}, torch::kCUDA);
  return training_step<optim::Adam>(s, Forecaster(width, width, 2), optim::AdamOptions(), squared_error, input,
                                    torch::randn({input.size(0), input.size(1), 1}, torch::kCUDA));
}

Work fashion_mnist_step(const Setting& s) {
  using namespace fashion_mnist;
  const Tensor images = torch::randn({s.size(64, 1), 1, kImageSide, kImageSide}, torch::kCUDA);
  return training_step<optim::Adam>(s, make_model(), optim::AdamOptions(), cross_entropy, images,
                                    torch::randint(kClasses, {images.size(0)}, torch::kCUDA));
}

Work mlp_step(const Setting& s) {
  const int64_t width = s.size(256, 4);
  const Tensor input = torch::randn({s.size(64, 2), 784}, torch::kCUDA);
  return training_step<optim::Adam>(s, nn::Sequential(nn::Linear(784, width), nn::ReLU(), nn::Linear(width, 10)),
                                    optim::AdamOptions(), cross_entropy, input,
                                    torch::randint(10, {input.size(0)}, torch::kCUDA));
}

Work add_2x2(const Setting& s) {
  return {[tiny = s.randn({2, 2})] { return tiny + tiny; }};
}

/// An operator, and the tensors that it can be differentiated by.
struct Layer {
  std::vector<Tensor> leaves;
  std::function<Tensor(torch::TensorList)> apply;
};

Subject forward_of(Layer (*make)(const Setting&)) {
  return [make](const Setting& s) { return Work{[layer = make(s)] { return layer.apply(layer.leaves); }}; };
}

/// The forward pass, and the gradients of all the leaves.
Subject gradients_of(Layer (*make)(const Setting&)) {
  return [make](const Setting& s) {
    const Layer layer = make(s);
    for (const Tensor& leaf : layer.leaves) leaf.requires_grad_();
    const Tensor grad = torch::randn_like(layer.apply(layer.leaves));
    return Work{[=] { return torch::autograd::grad({layer.apply(layer.leaves)}, layer.leaves, {grad})[0]; }};
  };
}

/// GPT-2's.
Layer attention(const Setting& s) {
  const auto heads = [&] {
    return s.randn({s.size(8, 2), s.size(1024, 8), s.size(12, 2), s.size(64, 8)}).transpose(1, 2);
  };
  return {{heads(), heads(), heads()}, [](torch::TensorList x) {
            return torch::scaled_dot_product_attention(x[0], x[1], x[2], {}, 0, /*is_causal=*/true);
          }};
}

Layer layer_norm(const Setting& s) {
  const int64_t width = s.size(768, 16);
  return {{s.randn({s.size(65536, 4), width}), s.randn({width}), s.randn({width})},
          [width](torch::TensorList x) { return torch::layer_norm(x[0], {width}, x[1], x[2]); }};
}

/// In training, with float32 parameters, as under autocast.
Layer batch_norm(const Setting& s) {
  const int64_t channels = s.size(256, 8);
  const int64_t side = s.size(56, 3);
  const auto ones = [channels] { return torch::ones({channels}, torch::kCUDA); };
  return {{s.randn({s.size(64, 2), channels, side, side}).contiguous(s.format()), ones(), ones()},
          [mean = ones(), variance = ones()](torch::TensorList x) {
            return torch::batch_norm(x[0], x[1], x[2], mean, variance, true, 0.1, 1e-5, true);
          }};
}

Layer matmul(const Setting& s) {
  const int64_t side = s.size(4096, 16);
  return {{s.randn({side, side}), s.randn({side, side})}, [](torch::TensorList x) { return x[0].mm(x[1]); }};
}

/// The first layer of GPT-2's MLP.
Layer linear(const Setting& s) {
  const int64_t width = s.size(768, 8);
  return {{s.randn({s.size(8192, 4), width}), s.randn({4 * width, width}), s.randn({4 * width})},
          [](torch::TensorList x) { return torch::linear(x[0], x[1], x[2]); }};
}

Layer conv2d(const Setting& s) {
  const int64_t channels = s.size(128, 8);
  const int64_t side = s.size(28, 3);
  return {{s.randn({s.size(64, 1), channels, side, side}).contiguous(s.format()),
           s.randn({channels, channels, 3, 3}).contiguous(s.format()), s.randn({channels})},
          [](torch::TensorList x) { return torch::conv2d(x[0], x[1], x[2], 1, 1); }};
}

/// `apply` reads or writes a matrix's worth of memory that many times.
Subject memory_bound(size_t passes, Tensor (*apply)(const Tensor& a, const Tensor& b)) {
  return [=](const Setting& s) {
    // 256 MiB in float32, which is several times any GPU's cache.
    const Tensor a = s.randn({s.size(16384, 32), s.size(4096, 32)});
    return Work{[=, b = torch::randn_like(a)] { return apply(a, b); }, passes * a.nbytes()};
  };
}

}  // namespace

std::vector<Case> all_cases(bool is_small) {
  std::vector<Case> cases;
  bool is_quick = true;
  const auto add = [&](const char* name, const Subject& subject, Target target,
                       std::initializer_list<Precision> precisions, std::initializer_list<Mode> modes = {kEager}) {
    for (const Precision& precision : precisions) {
      for (const Mode& mode : modes) {
        cases.push_back({wick::str(name, '/', precision.name, mode.suffix), target, is_quick, [=] {
                           wick::cuda::set_allow_tf32(precision.allows_tf32);
                           return subject({precision, mode, is_small});
                         }});
      }
    }
  };
  const auto add_memory_bound = [&](const char* name, size_t passes, Tensor (*apply)(const Tensor&, const Tensor&),
                                    std::initializer_list<Precision> precisions = {kFloat32}) {
    add(name, memory_bound(passes, apply), Target::Bandwidth, precisions);
  };
  using T = const Tensor&;

  // The other cases' bandwidth is given as a share of this one's.
  add("copy", memory_bound(2, [](T a, T b) -> Tensor { return b.copy_(a); }), Target::None, {kFloat32});
  add("gpt2_step", gpt2_step, Target::WholeStep, {kBrainFloat16});
  add("resnet50_step", resnet50_step, Target::WholeStep, {kBrainFloat16});
  add("fashion_mnist_step", fashion_mnist_step, Target::LaunchBound, {kFloat32}, {kEager, kGraphs});
  add("lstm_step", lstm_step, Target::WholeStep, {kBrainFloat16});
  add("attention", forward_of(attention), Target::None, {kBrainFloat16});
  add("attention_grad", gradients_of(attention), Target::None, {kBrainFloat16});
  add("layer_norm_grad", gradients_of(layer_norm), Target::None, {kFloat32});
  add("batch_norm_grad", gradients_of(batch_norm), Target::None, {kBrainFloat16});
  add_memory_bound("add", 3, [](T a, T b) { return a + b; }, {kFloat32, kBrainFloat16});
  add_memory_bound("sum", 1, [](T a, T) { return a.sum(); });
  add("matmul", forward_of(matmul), Target::Product, {kBrainFloat16});

  is_quick = false;
  add("gpt2_step", gpt2_step, Target::WholeStep, {kBrainFloat16}, {kCompiled, kGraphs});
  add("resnet50_step", resnet50_step, Target::WholeStep, {kBrainFloat16}, {kCompiled, kGraphs});
  add("mlp_step", mlp_step, Target::LaunchBound, {kFloat32}, {kEager, kGraphs});
  add("add_2x2", add_2x2, Target::LaunchBound, {kFloat32});
  add("layer_norm", forward_of(layer_norm), Target::None, {kFloat32, kBrainFloat16});
  add("layer_norm_grad", gradients_of(layer_norm), Target::None, {kBrainFloat16});
  add("batch_norm", forward_of(batch_norm), Target::None, {kFloat32, kBrainFloat16});
  add("batch_norm_grad", gradients_of(batch_norm), Target::None, {kFloat32});
  add_memory_bound("add_row", 2, [](T a, T b) { return a + b[0]; });
  add_memory_bound("gelu", 2, [](T a, T) { return torch::gelu(a); }, {kFloat32, kBrainFloat16, kFloat16});
  add_memory_bound("copy_transposed", 2, [](T a, T) { return a.t().contiguous(); });
  add_memory_bound("sum_dim0", 1, [](T a, T) { return a.sum(0); });
  add_memory_bound("sum_dim1", 1, [](T a, T) { return a.sum(1); });
  add_memory_bound("softmax", 2, [](T a, T) { return a.softmax(1); }, {kFloat32, kBrainFloat16});
  add("matmul", forward_of(matmul), Target::Product, {kFloat32, kTf32, kFloat16});
  add("linear", forward_of(linear), Target::Product, {kBrainFloat16});
  add("conv2d", forward_of(conv2d), Target::Product, {kFloat32, kTf32, kBrainFloat16, kFloat16});
  add("conv2d_grad", gradients_of(conv2d), Target::Product, {kFloat32, kTf32, kBrainFloat16, kFloat16});
  add("attention_grad", gradients_of(attention), Target::None, {kFloat32});
  add("lstm_step", lstm_step, Target::WholeStep, {kFloat32, kTf32});
  add("resnet50_step", resnet50_step, Target::WholeStep, {kFloat32, kTf32});
  add("gpt2_step", gpt2_step, Target::WholeStep, {kFloat32, kTf32});
  return cases;
}

}  // namespace bench::gpu
