// Trains a small Transformer encoder, built from its parts, to reverse sequences of tokens.

#include <wick/wick.h>

#include <cstdio>

namespace {

namespace nn = wick::nn;
using wick::Tensor;

constexpr int64_t kVocabulary = 16;
constexpr int64_t kLength = 10;
constexpr int64_t kWidth = 48;
constexpr int64_t kHeads = 4;
constexpr double kDropout = 0.1;

struct HeadImpl : nn::Module {
  Tensor forward(const Tensor& x) {
    return wick::scaled_dot_product_attention(query(x), key(x), value(x), {}, is_training() ? kDropout : 0);
  }

  nn::Linear query = register_module("query", nn::Linear(kWidth, kWidth / kHeads));
  nn::Linear key = register_module("key", nn::Linear(kWidth, kWidth / kHeads));
  nn::Linear value = register_module("value", nn::Linear(kWidth, kWidth / kHeads));
};
WICK_MODULE(Head);

struct AttentionImpl : nn::Module {
  AttentionImpl() {
    for (int64_t i = 0; i < kHeads; ++i) heads->push_back(Head());
  }

  Tensor forward(const Tensor& x) {
    std::vector<Tensor> results;
    for (const auto& head : *heads) results.push_back(head->as<Head>()->forward(x));
    return merge(wick::cat(results, -1));
  }

  nn::ModuleList heads = register_module("heads", nn::ModuleList());
  nn::Linear merge = register_module("merge", nn::Linear(kWidth, kWidth));
};
WICK_MODULE(Attention);

/// Adds to its input what some modules make of it, with a norm before them and dropout after.
struct ResidualImpl : nn::Module {
  template <class... Modules>
  explicit ResidualImpl(Modules... modules)
      : body(nn::LayerNorm(nn::LayerNormOptions({kWidth})), modules..., nn::Dropout(kDropout)) {
    register_module("body", body);
  }

  Tensor forward(const Tensor& x) { return x + body(x); }

  nn::Sequential body;
};
WICK_MODULE(Residual);

struct EncoderImpl : nn::Module {
  explicit EncoderImpl(int layers) {
    for (int i = 0; i < layers; ++i) {
      body->push_back(Residual(Attention()));
      body->push_back(Residual(nn::Linear(kWidth, 4 * kWidth), nn::GELU(), nn::Linear(4 * kWidth, kWidth)));
    }
    body->push_back(nn::LayerNorm(nn::LayerNormOptions({kWidth})));
    body->push_back(nn::Linear(kWidth, kVocabulary));
  }

  /// From tokens [N, L] to scores [N, L, kVocabulary].
  Tensor forward(const Tensor& input) {
    return body(tokens(input) + positions(wick::arange(input.size(1), input.options())));
  }

  nn::Embedding tokens = register_module("tokens", nn::Embedding(kVocabulary, kWidth));
  nn::Embedding positions = register_module("positions", nn::Embedding(kLength, kWidth));
  nn::Sequential body = register_module("body", nn::Sequential());
};
WICK_MODULE(Encoder);

}  // namespace

int main() {
  constexpr int kSteps = 300;
  wick::manual_seed(0);
  const wick::Device device = wick::cuda::is_available() ? wick::kCUDA : wick::kCPU;
  const auto sequences = [device](int64_t count) { return wick::randint(kVocabulary, {count, kLength}, device); };

  Encoder model(2);
  model->to(device);
  wick::optim::AdamW optimizer(model->parameters());
  wick::optim::OneCycleLR schedule(optimizer, 1e-2, kSteps);
  for (int step = 1; step <= kSteps; ++step) {
    const Tensor input = sequences(32);
    const Tensor loss = nn::functional::cross_entropy(model(input).flatten(0, 1), input.flip(1).flatten());
    optimizer.zero_grad();
    loss.backward();
    nn::utils::clip_grad_norm_(model->parameters(), 1);
    optimizer.step();
    schedule.step();
    if (step % 50 == 0) std::printf("step %d: loss %.3f\n", step, loss.item<double>());
  }

  model->eval();
  const wick::NoGradGuard no_grad;
  const Tensor unseen = sequences(1000);
  const Tensor is_right = (model(unseen).argmax(-1) == unseen.flip(1)).all(1);
  std::printf("%d of 1000 new sequences are reversed exactly.\n", is_right.sum().item<int>());
}
