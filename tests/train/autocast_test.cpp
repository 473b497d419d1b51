// The operator table checks each operator's policy. These tests are of the mode around them.

#include "tests/train/problem.h"

#include <thread>

namespace wick::test {
namespace {

Tensor sample(IntArrayRef sizes, uint64_t seed = 0) { return noise(sizes, seed).to(test_device()); }
ScalarType product_dtype() { return matmul(sample({2, 2}), sample({2, 2})).scalar_type(); }

TEST(Autocast, ScopesNestAndRestore) {
  const DeviceType type = test_device().type();
  {
    const autocast::Scope outer(type);
    EXPECT_EQ(product_dtype(), type == kCPU ? kBFloat16 : kHalf);
    {
      const autocast::Scope off(type, nullopt, /*enabled=*/false);
      EXPECT_EQ(product_dtype(), kFloat);
      const autocast::Scope other(type, type == kCPU ? kHalf : kBFloat16);
      EXPECT_EQ(product_dtype(), type == kCPU ? kHalf : kBFloat16);
    }
    EXPECT_EQ(product_dtype(), autocast::get_autocast_dtype(type));
    EXPECT_TRUE(throws([] { matmul(sample({2, 3}), sample({2, 3})); }, {"matmul"}));
    EXPECT_TRUE(autocast::is_autocast_enabled(type));
  }
  EXPECT_EQ(product_dtype(), kFloat);
  const autocast::Scope elsewhere(type == kCPU ? kCUDA : kCPU);
  EXPECT_EQ(product_dtype(), kFloat);
}

TEST(Autocast, RefusesOtherDtypesAndDevices) {
  EXPECT_TRUE(throws([] { autocast::Scope(kCPU, kFloat); }, {"autocast", "float32", "kBFloat16"}));
  EXPECT_TRUE(throws([] { autocast::Scope(kPrivateUse1, kHalf); }, {"autocast", "kCPU or kCUDA"}));
  EXPECT_FALSE(autocast::is_autocast_enabled(kCPU));
}

TEST(Autocast, LeavesFloat64IntegersAndWritesAlone) {
  const autocast::Scope scope(test_device(), kBFloat16);
  const Tensor x = sample({3, 3});
  EXPECT_EQ(matmul(x.to(kDouble), x.to(kDouble)).scalar_type(), kDouble);
  EXPECT_EQ(matmul(x.to(kLong), x.to(kLong)).scalar_type(), kLong);
  Tensor out = empty_like(x);
  EXPECT_TRUE(matches(mm_out(out, x, x), matmul(x.to(kDouble), x.to(kDouble)).to(kFloat), 1e-6));
}

TEST(Autocast, FollowsPyTorchWhereTheDevicesDiffer) {
  const autocast::Scope scope(test_device(), kBFloat16);
  const Tensor x = sample({3, 3}).sigmoid();
  EXPECT_EQ(einsum("ij,jk->ik", {x, x}).scalar_type(), kBFloat16);
  EXPECT_EQ(einsum("ij,ij->ij", {x, x}).scalar_type(), is_testing_cuda() ? kBFloat16 : kFloat);
  EXPECT_EQ(static_cast<bool>(throws([&] { binary_cross_entropy(x, x); }, {"with_logits"})), is_testing_cuda());
}

TEST(Autocast, GradientsAreThoseOfExplicitConversions) {
  nn::Sequential model = make_plain_model();
  const std::vector<Tensor> weights = model->parameters();
  const Tensor x = sample({5, 6});
  const Tensor target = sample({5, 3}, 1);
  const auto layer = [&](const Tensor& input, size_t first) {
    return linear(input.to(kBFloat16), weights[first].to(kBFloat16), weights[first + 1].to(kBFloat16));
  };
  const auto expected = autograd::grad({mse_loss(layer(layer(x, 0).tanh(), 2).to(kFloat), target)}, weights);
  const autocast::Scope scope(test_device(), kBFloat16);
  mse_loss(model->forward(x), target).backward();
  for (size_t i = 0; i < weights.size(); ++i) EXPECT_TRUE(matches(weights[i].grad(), expected[i]));
}

TEST(Autocast, ConvertsAWeightOnceUntilItChanges) {
  const Tensor weight = sample({4, 4}).requires_grad_();
  const Tensor x = sample({4, 4}, 1).to(kBFloat16);
  const autocast::Scope scope(test_device(), kBFloat16);
  const auto converts = [&] {
    return trace_of([&] { mm(x, weight).sum().backward(); }).find("copy(source: float32[4, 4]") != std::string::npos;
  };
  EXPECT_TRUE(converts());
  const Tensor gradient = weight.grad().clone();
  EXPECT_FALSE(converts());
  EXPECT_TRUE(matches(weight.grad(), gradient * 2));
  weight.data().mul_(2);
  EXPECT_TRUE(matches(mm(x, weight), mm(x, weight.detach())));
  autocast::clear_cache();
  EXPECT_TRUE(converts());
  weight.data().mul_(2);
  {
    const NoGradGuard no_grad;
    mm(x, weight);
  }
  EXPECT_TRUE(mm(x, weight).requires_grad());
}

TEST(Autocast, FollowsAWeightThatIsRepointedOrWrittenThroughAnEarlierPointer) {
  const Tensor x = ones({1, 2});
  const Tensor rows = make({1, 2, 3, 4}, {2, 2});
  const Tensor weight = rows.slice(0, 0, 1).requires_grad_();
  const autocast::Scope scope(kCPU);
  EXPECT_TRUE(holds(linear(x, weight), {3}));
  weight.set_data(rows.slice(0, 1, 2));
  EXPECT_TRUE(holds(linear(x, weight), {7}));
  auto* const elements = weight.data_ptr<float>();
  EXPECT_TRUE(holds(linear(x, weight), {7}));
  elements[0] = 10;
  EXPECT_TRUE(holds(linear(x, weight), {14}));
}

TEST(Autocast, AddsUpTheGradientsOfAWeightInFloat32) {
  for (const ScalarType dtype : {kBFloat16, kHalf}) {
    const Tensor weight = ones({1, 1}, test_device()).requires_grad_();
    const Tensor bias = zeros({1}, test_device()).requires_grad_();
    const autocast::Scope scope(test_device(), dtype);
    // In bfloat16 a sum of ones stops at 256, and in float16 this one overflows.
    const Tensor x = full({1, 1}, 256.0, test_device());
    std::vector<Tensor> uses;
    while (uses.size() < 300) uses.push_back(linear(x, weight, bias));
    cat(uses).to(kFloat).sum().backward();
    EXPECT_TRUE(holds(weight.grad(), {300 * 256}));
    EXPECT_TRUE(holds(bias.grad(), {300}));
  }
}

TEST(Autocast, FreesTheCopiesOfWeightsThatAreGone) {
  const autocast::Scope scope(kCPU);
  const Tensor x = ones({1, 256});
  const size_t before = cpu::memory_allocated();
  for (int i = 0; i < 20; ++i) linear(x, ones({256, 256}).requires_grad_());
  EXPECT_LT(cpu::memory_allocated() - before, size_t{1} << 20);
}

TEST(Autocast, EveryKindOfLayerTrains) {
  using namespace nn;
  const auto check = [](auto layer, const auto& run) {
    layer->to(test_device());
    layer->eval();
    const Tensor exact = run(layer);
    for (const ScalarType dtype : {kBFloat16, kHalf}) {
      const autocast::Scope scope(test_device(), dtype);
      layer->eval();
      EXPECT_TRUE(matches(run(layer).to(kFloat), exact, 0.05)) << layer->name();
      layer->train();
      layer->zero_grad();
      const StateDict before = layer->clone()->state_dict();
      run(layer).to(kFloat).square().mean().backward();
      for (const Tensor& weight : layer->parameters()) EXPECT_EQ(weight.grad().scalar_type(), kFloat) << layer->name();
      layer->load_state_dict(before);
    }
  };
  const Tensor sequence = sample({4, 2, 8});
  check(Sequential(Conv2d(2, 4, 3), BatchNorm2d(4), GELU(), ConvTranspose2d(4, 4, 2), GroupNorm(2, 4), MaxPool2d(2),
                   Upsample(UpsampleOptions().scale_factor(std::vector{2.0, 2.0}).mode(kBilinear)), Flatten(),
                   Linear(4 * 6 * 6, 5), LayerNorm(LayerNormOptions({5})), Linear(5, 5), RMSNorm(RMSNormOptions({5})),
                   LogSoftmax(1)),
        [](Sequential& model) { return model->forward(sample({3, 2, 7, 7})); });
  check(LSTM(LSTMOptions(8, 5).num_layers(2)), [&](LSTM& model) { return std::get<0>(model(sequence)); });
  check(GRU(8, 5), [&](GRU& model) { return std::get<0>(model(sequence)); });
  check(LSTMCell(8, 5), [&](LSTMCell& cell) { return std::get<0>(cell(sequence[1], cell(sequence[0]))); });
  check(TransformerEncoderLayer(TransformerEncoderLayerOptions(8, 2).dim_feedforward(8)),
        [&](TransformerEncoderLayer& layer) { return layer(sequence, sample({4, 4}, 2)); });
  check(MultiheadAttention(8, 2), [&](MultiheadAttention& layer) {
    return std::get<0>(layer(sequence, sequence, sequence, Tensor(), true, sample({4, 4}, 2)));
  });
}

TEST(Autocast, GetsAGraphOfItsOwnInACompiledModel) {
  nn::Sequential model = make_plain_model();
  const auto fast = compile(model, CompileOptions().check(true).fullgraph(true));
  const Tensor x = sample({5, 6});
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(fast(x).scalar_type(), kFloat);
    const autocast::Scope scope(test_device(), kBFloat16);
    EXPECT_TRUE(matches(fast(x), model->forward(x), 0.01));
    model->parameters()[0].data().mul_(-1);
  }
  EXPECT_EQ(fast.stats().compilations, 2);
  EXPECT_EQ(fast.stats().replays, 2);
}

TEST(AutocastThreads, HaveModesOfTheirOwn) {
  const autocast::Scope scope(test_device());
  std::thread([] { EXPECT_EQ(product_dtype(), kFloat); }).join();
}

}  // namespace
}  // namespace wick::test
