// Tests that a compiled function can be used wherever the original can.

#include "tests/compile/models.h"

namespace wick::test {
namespace {

class EveryMode : public testing::TestWithParam<const char*> {
 protected:
  static CompileOptions options() {
    const std::string name = GetParam();
    return (name == "eager" ? CompileOptions().backend(name) : CompileOptions().mode(name)).fullgraph(true);
  }
};
INSTANTIATE_TEST_SUITE_P(, EveryMode, testing::Values("default", "reduce-overhead", "max-autotune", "eager"));

template <class Model>
void train(Model& model, int steps) {
  optim::SGD optimizer(model->parameters(), optim::SGDOptions(0.05).momentum(0.9));
  manual_seed(7);
  for (int step = 0; step < steps; ++step) {
    optimizer.zero_grad();
    mse_loss(model->forward(noise({4, 3, 12, 12}, step)), noise({4, 5}, step)).backward();
    optimizer.step();
  }
}

TEST_P(EveryMode, TrainsAsEagerModeDoes) {
  nn::Sequential eager = make_cnn();
  auto fast = compile(make_cnn(), options());
  train(eager, 4);
  train(fast, 4);
  EXPECT_EQ(fast.stats().compilations, 1);
  EXPECT_EQ(fast.stats().replays, 3);
  ASSERT_EQ(fast.state_dict().keys(), eager->state_dict().keys());
  for (const auto& weight : eager->state_dict()) {
    EXPECT_TRUE(matches(fast.state_dict()[weight.key()], *weight, 1e-4)) << weight.key();
  }
}

TEST_P(EveryMode, NeverOverwritesAResult) {
  nn::Sequential model = make_mlp();
  const auto fast = compile(model, options());
  const NoGradGuard no_grad;
  Tensors results;
  for (int i = 0; i < 4; ++i) results.push_back(fast(noise({2, 6}, i)));
  results[2].zero_();
  for (const int i : {0, 1, 3}) EXPECT_TRUE(matches(results[i], model->forward(noise({2, 6}, i)), 1e-6));
}

TEST_P(EveryMode, IsCalledSeveralTimesWithinEagerCodeBeforeOneBackward) {
  nn::Sequential model = make_mlp();
  const auto fast = compile(model, options());
  const auto gradients = [&](const std::function<Tensor(const Tensor&)>& forward) {
    Tensors leaves = model->parameters();
    leaves.push_back(noise({2, 6}).requires_grad_());
    Tensor x = leaves.back() * 2;
    for (int i = 0; i < 4; ++i) x = forward(x).repeat({1, 2}).sin();
    const Tensor loss = x.square().sum();
    const Tensors first = autograd::grad({loss}, leaves, {}, /*retain_graph=*/true);
    Tensors second = autograd::grad({loss}, leaves);
    for (size_t i = 0; i < first.size(); ++i) EXPECT_TRUE(matches(first[i], second[i]));
    EXPECT_TRUE(throws([&] { loss.backward(); }, {"retain_graph"}));
    return second;
  };
  const Tensors expected = gradients([&](const Tensor& x) { return model->forward(x); });
  const Tensors actual = gradients(fast);
  EXPECT_EQ(fast.stats().replays, 3);
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(matches(actual[i], expected[i], 1e-6));
}

TEST_P(EveryMode, DrawsFreshRandomNumbersInEagerOrder) {
  const auto function = [](const Tensor& x) {
    randn({5});
    return dropout(x, 0.5, true) + rand_like(x) - rand_like(x);
  };
  const auto fast = compile(function, options());
  const Tensor x = noise({40});
  manual_seed(3);
  const Tensors expected{function(x), function(x), function(x)};
  manual_seed(3);
  for (const Tensor& each : expected) EXPECT_TRUE(matches(fast(x), each));
}

TEST(Compiled, TakesAndReturnsStructures) {
  const auto fast =
      compile([](const Tensors& list, const optional<Tensor>& bias, double scale, const std::string& how) {
        const Tensor total = (how == "sum" ? list[0] + list[1] : list[0] - list[1]) * scale;
        return std::tuple(bias ? total + *bias : total, Tensors{list[1], Tensor()}, list.size());
      });
  const Tensors list{make({1, 2}), make({3, 5})};
  const auto [sum, rest, count] = replayed(fast, list, optional<Tensor>(), 2.0, std::string("sum"));
  EXPECT_TRUE(holds(sum, {8, 14}));
  EXPECT_TRUE(rest[0].is_same(list[1]) && !rest[1].defined() && count == 2);
  EXPECT_TRUE(holds(std::get<0>(replayed(fast, list, optional<Tensor>(), 3.0, std::string("sum"))), {12, 21}));
  EXPECT_TRUE(holds(std::get<0>(replayed(fast, list, optional(list[0]), 2.0, std::string("less"))), {-3, -4}));
}

TEST(Compiled, TakesEachKindOfModuleAndSharesIt) {
  nn::LinearImpl plain(2, 2);
  const auto pointer = std::make_shared<nn::LinearImpl>(2, 2);
  const Tensor x = noise({1, 2});
  EXPECT_TRUE(matches(replayed(compile(plain), x), plain.forward(x)));
  const auto fast = compile(pointer);
  EXPECT_TRUE(fast->parameters()[0].is_same(pointer->weight));
  std::stringstream file;
  save(plain, file);
  load(fast, file);
  EXPECT_TRUE(matches(replayed(fast, x), plain.forward(x)));
  EXPECT_TRUE(throws([] { compile(std::shared_ptr<nn::LinearImpl>()); }, {"compile", "null"}));
}

TEST(Compiled, ReturnsViewsAndRepeatsAsTheyWere) {
  const Tensor kept = make({1, 2, 3});
  const auto fast = compile([&](const Tensor& x) {
    const Tensor y = x * 2;
    return Tensors{x[1], kept, kept.slice(0, 1), y, y, y[0]};
  });
  fast(noise({3, 2}).slice(0, 0, 2));
  const Tensor x = make({0, 0, 1, 2, 3, 4}, {3, 2}).slice(0, 1);
  const Tensors results = fast(x);
  EXPECT_EQ(fast.stats().replays, 1);
  EXPECT_TRUE(holds(results[0], {3, 4}) && results[0].is_alias_of(x));
  EXPECT_TRUE(results[1].is_same(kept) && results[2].is_alias_of(kept) && holds(results[2], {2, 3}));
  EXPECT_TRUE(results[3].is_same(results[4]) && results[5].is_alias_of(results[3]) && holds(results[5], {2, 4}));
}

TEST(Compiled, ReplaysWritesToArgumentsAndCapturedTensors) {
  const Tensor total = zeros({2});
  const auto fast = compile([&](const Tensor& x) { total.add_(x.mul_(2)); }, CompileOptions().fullgraph(true));
  const Tensor x = make({1, 2});
  for (int i = 0; i < 3; ++i) fast(x);
  EXPECT_TRUE(holds(x, {8, 16}) && holds(total, {14, 28}));
  EXPECT_EQ(x._version(), 3);
}

TEST(Compiled, StartsFromAFreshLiteralEachTime) {
  const auto fast = compile([](const Tensor& x) { return tensor({1.0, 2.0}).add_(x); });
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(holds(fast(make({1, 1})), {2, 3}));
  EXPECT_EQ(fast.stats().replays, 2);
}

TEST(Compiled, LeavesOutTheGradientOfAResultThatIsNotUsed) {
  const Tensor weight = ones({2}).requires_grad_();
  const auto fast = compile([&](const Tensor& x) { return std::pair(x * 3, x.log() * weight); });
  const Tensor x = make({0, 1}).requires_grad_();
  replayed(fast, x).first.sum().backward();
  EXPECT_TRUE(holds(x.grad(), {3, 3}));
  EXPECT_FALSE(weight.grad().defined());
}

TEST(Compiled, RunsHooksOnParametersOnceAndNoticesAWriteToWhatItSaved) {
  const Tensor weight = make({2}).requires_grad_();
  int calls = 0;
  weight.register_hook([&calls](const Tensor& /*grad*/) { ++calls; });
  const auto fast = compile([&](const Tensor& x) { return (x * weight).exp(); });
  for (int i = 0; i < 2; ++i) fast(make({0.5})).backward();
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(throws([&] { fast(make({1})).add_(1).backward(); }, {"changed in place"}));
  const Tensor x = make({1});
  const Tensor y = fast(x);
  x.add_(1);
  EXPECT_TRUE(throws([&] { y.backward(); }, {"changed in place"}));
}

TEST(Compiled, HasSecondDerivatives) {
  const Tensor weight = noise({3}, 1, kDouble).requires_grad_();
  const auto fast = compile([&](const Tensor& x) { return (x * weight).sin() * x; });
  const Tensor x = noise({3}, 2, kDouble).requires_grad_();
  const auto penalty_gradient = [&](const Tensor& y) {
    return autograd::grad({autograd::grad({y.sum()}, {x}, {}, true, true)[0].square().sum()}, {weight}, {}, true)[0];
  };
  const Tensor inner = x * weight;
  EXPECT_TRUE(
      matches(penalty_gradient(replayed(fast, inner)), penalty_gradient((inner * weight).sin() * inner), 1e-12));

  const auto random = [&](const Tensor& input) { return (input * weight * rand_like(input)).sin(); };
  const auto fast_random = compile(random);
  for (int call = 0; call < 3; ++call) {
    manual_seed(call);
    const Tensor expected = penalty_gradient(random(x));
    manual_seed(call);
    EXPECT_TRUE(matches(penalty_gradient(fast_random(x)), expected, 1e-12));
  }
}

struct Cube : autograd::Function<Cube> {
  static Tensor forward(autograd::AutogradContext* context, const Tensor& x) {
    context->save_for_backward({x});
    return x * x * x;
  }
  static Tensors backward(autograd::AutogradContext* context, const Tensors& grads) {
    return {grads[0] * 3 * context->get_saved_variables()[0].square()};
  }
};

TEST(Compiled, CapturesCustomFunctionsAndOtherCompiledOnes) {
  const auto inner = compile([](const Tensor& x) { return Cube::apply(x); });
  const auto outer = compile([&](const Tensor& x) { return inner(x) + x; }, CompileOptions().fullgraph(true));
  const Tensor x = make({2}).requires_grad_();
  replayed(outer, x).backward();
  EXPECT_TRUE(holds(x.grad(), {13}));
  EXPECT_EQ(inner.stats().compilations, 0);
}

}  // namespace
}  // namespace wick::test
