// What autograd can do with the results of a replay.

#include "tests/compile/models.h"

namespace wick::test {
namespace {

Tensor leaf(const Reals& values) { return make(values).requires_grad_(); }

TEST(Results, ShowTheirWholeGradientAlsoIfAnotherIsComputedFromThem) {
  const auto fast = compile([](const Tensor& x) {
    const Tensor features = x * 2;
    return Tensors{features, features.square().sum()};
  });
  const Tensor x = leaf({1, 2});
  const Tensors y = replayed(fast, x);
  EXPECT_TRUE(holds(autograd::grad({y[0].sum()}, {y[0]}, {}, true)[0], {1, 1}));
  EXPECT_TRUE(holds(autograd::grad({y[0].sum() + y[1]}, {y[0]}, {}, true)[0], {5, 9}));
  y[0].retain_grad();
  y[1].backward();
  EXPECT_TRUE(holds(y[0].grad(), {4, 8}));
}

TEST(Results, ThatViewAnArgumentFollowWritesToIt) {
  const auto fast = compile([](const Tensor& x) { return x.narrow(0, 1, 1); });
  const Tensor a = leaf({1, 2});
  const Tensor b = a * 2;
  const Tensor part = replayed(fast, b);
  b.mul_(3);
  part.mul_(5);
  EXPECT_TRUE(holds(autograd::grad({part.sum()}, {a})[0], {0, 30}));

  const Tensor plain = zeros({2});
  const Tensor other = replayed(fast, plain);
  plain.add_(a);
  EXPECT_TRUE(holds(autograd::grad({other.sum()}, {a})[0], {0, 1}));
}

TEST(Results, WithNoStepInCommonGoBackwardOneAfterTheOther) {
  const Tensor first = leaf({3});
  const Tensor second = leaf({5});
  const auto fast =
      compile([&](const Tensor& x) { return Tensors{(x * first).exp().log() * first, x * second * second}; });
  const Tensors y = replayed(fast, make({2}));
  y[0].backward();
  optim::SGD({first}, 1).step();
  EXPECT_TRUE(throws([&] { y[0].backward(); }, {"freed by an earlier backward"}));
  y[1].backward();
  EXPECT_TRUE(holds(first.grad(), {12}, 1e-6));
  EXPECT_TRUE(holds(second.grad(), {20}));
}

struct AddsOneToTheGradient : autograd::Function<AddsOneToTheGradient> {
  static Tensor forward(autograd::AutogradContext* /*context*/, const Tensor& x) { return x.clone(); }
  static Tensors backward(autograd::AutogradContext* /*context*/, const Tensors& gradients) {
    return {gradients[0] + 1};
  }
};

TEST(Results, ThatAreUnusedGetNothingFromACustomFunction) {
  const auto fast = compile([](const Tensor& x) { return Tensors{x * 2, AddsOneToTheGradient::apply(x)}; });
  const Tensor x = leaf({1});
  for (int call = 0; call < 3; ++call) {
    EXPECT_TRUE(holds(autograd::grad({fast(x)[0]}, {x})[0], {2}));
    EXPECT_TRUE(holds(autograd::grad({fast(x)[1]}, {x})[0], {2}));
  }
}

TEST(Results, StayApartHoweverManyThereAre) {
  for (const size_t count : {64, 70}) {
    Tensors weights;
    while (weights.size() < count) weights.push_back(leaf({1}));
    const auto fast = compile([&weights](const Tensor& x) {
      Tensors results;
      for (const Tensor& weight : weights) results.push_back(weight * x);
      return results;
    });
    fast(ones({1}));
    fast(ones({1}))[0].backward();
    for (size_t i = 0; i < count; ++i) EXPECT_EQ(weights[i].grad().defined(), i == 0);
    EXPECT_EQ(fast.stats().replays, 1);
  }
}

TEST(Results, HaveEagerModesGradientsForAWeightThatAutocastConvertsOnce) {
  const Tensor weight = noise({8, 8}).requires_grad_();
  const auto function = [&weight](const Tensor& x) { return x.mm(weight).mm(weight).mm(weight); };
  const Tensor x = noise({8, 8}, 1);
  const autocast::Scope scope(kCPU);
  const Tensor expected = autograd::grad({function(x).sum()}, {weight})[0];
  EXPECT_TRUE(matches(autograd::grad({replayed(compile(function), x).sum()}, {weight})[0], expected));
}

TEST(Results, PassTheCheckWithAGradientThatIsOnlyRounding) {
  const nn::Sequential model(nn::Conv2d(16, 16, 3), nn::BatchNorm2d(16), nn::ReLU());
  const auto fast = compile(model, CompileOptions().check(true).mode("max-autotune"));
  EXPECT_TRUE(replayed(fast, noise({2, 16, 10, 10})).requires_grad());
}

TEST(Results, IncludeAParameterThatIsRegisteredLater) {
  nn::Linear model(nn::LinearOptions(1, 1).bias(false));
  const auto fast = compile(model);
  EXPECT_TRUE(holds(replayed(fast, zeros({1})), {0}));
  model->bias = model->register_parameter("late", ones({1}));
  EXPECT_TRUE(holds(fast(zeros({1})), {1}));
}

}  // namespace
}  // namespace wick::test
