#include "tests/support/assertions.h"

#include <wick/autograd.h>
#include <wick/cpu.h>
#include <wick/ops.h>

#include <pthread.h>

#include <thread>

namespace wick::test {
namespace {

Tensor leaf(const Reals& values) { return make(values).requires_grad_(); }

TEST(Graph, RecordsOnlyWhatDependsOnALeaf) {
  const Tensor x = leaf({1, 2});
  const Tensor y = x * 2;
  EXPECT_TRUE(x.is_leaf() && x.grad_fn() == nullptr);
  EXPECT_TRUE(y.requires_grad() && !y.is_leaf());
  EXPECT_EQ(y.grad_fn()->name(), "MulBackward0");
  for (const Tensor& cut : {y.detach(), y.data(), y > 0, y.to(kInt), make({1}) * 2}) {
    EXPECT_TRUE(cut.is_leaf() && !cut.requires_grad());
  }
  y.detach_();
  EXPECT_TRUE(y.is_leaf() && !y.requires_grad());
}

TEST(Graph, RefusesWhatCannotHaveAGradient) {
  const Tensor x = leaf({1, 2});
  Tensor out = empty({2});
  EXPECT_TRUE(throws([] { make({1}, kInt).requires_grad_(); }, {"int32"}));
  EXPECT_TRUE(throws([&] { (x * 2).requires_grad_(false); }, {"detach"}));
  EXPECT_TRUE(throws([] { make({1}).backward(); }, {"backward", "grad"}));
  EXPECT_TRUE(throws([&] { (x * 2).backward(); }, {"backward", "[2]"}));
  EXPECT_TRUE(throws([&] { (x * 2).backward(ones({3})); }, {"[2]", "[3]"}));
  EXPECT_TRUE(throws([&] { exp_out(out, x); }, {"exp_out"}));
}

TEST(Backward, AddsUpOverPathsAndOverCalls) {
  const Tensor x = leaf({2, 3});
  const Tensor shared = x * x;
  (shared * x + shared).sum().backward();
  EXPECT_TRUE(holds(x.grad(), {16, 33}));
  x.backward(make({100, 200}));
  EXPECT_TRUE(holds(x.grad(), {116, 233}));
  EXPECT_FALSE(x.grad().requires_grad());
}

TEST(Backward, VisitsEachNodeOnce) {
  const Tensor x = leaf({1});
  Tensor y = x;
  for (int i = 0; i < 100; ++i) y = y + y;
  y.backward();
  EXPECT_TRUE(holds(x.grad(), {0x1p100}));
}

TEST(Backward, UndoesBroadcastingAndPromotion) {
  const Tensor column = make({1, 2}, {2, 1}, kHalf).requires_grad_();
  const Tensor row = make({1, 10, 100}, kDouble).requires_grad_();
  (column * row).sum().backward();
  EXPECT_TRUE(matches(column.grad(), make({111, 111}, {2, 1}, kHalf)));
  EXPECT_TRUE(matches(row.grad(), make({3, 3, 3}, kDouble)));
}

TEST(Backward, GivesEachLeafAGradientOfItsOwnInItsOwnLayout) {
  const Tensor a = zeros({2, 2}).requires_grad_();
  const Tensor b = zeros({2, 2}).t().detach().requires_grad_();
  const Tensor seed = make({1, 2, 3, 4}, {2, 2});
  (a + b).backward(seed);
  (a * 10).backward(seed);
  EXPECT_TRUE(holds(a.grad(), {11, 22, 33, 44}));
  EXPECT_TRUE(holds(b.grad(), {1, 2, 3, 4}));
  EXPECT_TRUE(holds(seed, {1, 2, 3, 4}));
  EXPECT_EQ(b.grad().strides(), b.strides());

  const Tensor c = leaf({0, 0});
  c.sum().backward();
  EXPECT_TRUE(holds(c.grad().mul_(make({2, 3})), {2, 3}));
}

TEST(Backward, TakesSeveralRootsAndChosenInputs) {
  const Tensor a = leaf({2});
  const Tensor b = leaf({5});
  const Tensor product = a * b;
  autograd::backward({product, product * 3}, {make({10}), Tensor()}, nullopt, false, {a});
  EXPECT_TRUE(holds(a.grad(), {65}));
  EXPECT_FALSE(b.grad().defined());
}

TEST(Backward, FreesWhatWasSavedUnlessTheGraphIsRetained) {
  const Tensor x = zeros({100'000}).requires_grad_();
  const size_t before = cpu::memory_allocated();
  const Tensor loss = x.exp().sum();
  loss.backward({}, /*retain_graph=*/true);
  loss.backward();
  EXPECT_TRUE(holds(x.grad()[0], {2}));
  x.mutable_grad().reset();
  EXPECT_EQ(cpu::memory_allocated(), before);
  EXPECT_TRUE(throws([&] { loss.backward(); }, {"retain_graph"}));
}

TEST(Backward, SavesOnlyWhatANeededFormulaUsesAndLeavesNoCycle) {
  const Tensor x = zeros({100'000}).requires_grad_();
  const size_t before = cpu::memory_allocated();
  const Tensor loss = ((x + 1) * 2).view({-1, 10}).sum();
  x.exp().mul_(x).sigmoid_();
  (x * 2)[0].exp_();
  EXPECT_EQ(cpu::memory_allocated(), before);
}

TEST(Grad, ReturnsGradientsAndLeavesTheLeavesAlone) {
  const Tensor x = leaf({3});
  const Tensor unused = leaf({1});
  const Tensor middle = x * x;
  const Tensor y = middle * 5;
  EXPECT_TRUE(throws([&] { autograd::grad({y}, {unused}, {}, true); }, {"allow_unused"}));
  const auto found = autograd::grad({y}, {middle, x, unused, x}, {}, nullopt, false, /*allow_unused=*/true);
  EXPECT_TRUE(holds(found.at(0), {5}));
  EXPECT_TRUE(holds(found.at(1), {30}));
  EXPECT_FALSE(found.at(2).defined());
  EXPECT_TRUE(holds(found.at(3), {30}));
  EXPECT_FALSE(x.grad().defined());
}

TEST(CreateGraph, DifferentiatesAnyNumberOfTimes) {
  const Tensor x = leaf({2});
  Tensor y = x * x * x * x;
  for (const double derivative : {32, 48, 48, 24}) {
    y = autograd::grad({y}, {x}, {}, nullopt, /*create_graph=*/true)[0];
    EXPECT_TRUE(holds(y, {derivative}));
  }
}

TEST(CreateGraph, MakesALeafsGradientDifferentiable) {
  const Tensor x = leaf({0});
  (x * 3).exp().backward({}, nullopt, /*create_graph=*/true);
  (x * x).backward({}, nullopt, /*create_graph=*/true);
  EXPECT_TRUE(holds(autograd::grad({x.grad()}, {x})[0], {11}));
  // The gradient's graph holds the leaf, which holds the gradient.
  x.mutable_grad().reset();
}

TEST(GradMode, GuardsNestAndAllowALeafToBeUpdated) {
  const Tensor x = leaf({1});
  {
    const NoGradGuard off;
    EXPECT_FALSE((x * 2).requires_grad());
    x.add_(4);
    const AutoGradMode on(true);
    EXPECT_TRUE((x * 2).requires_grad());
  }
  EXPECT_TRUE(GradMode::is_enabled());
  EXPECT_TRUE(x.is_leaf() && x.requires_grad());
  EXPECT_TRUE(holds(x, {5}));
}

TEST(Hooks, RunInOrderOnTheSummedGradientUntilRemoved) {
  const Tensor x = leaf({1});
  const Tensor y = x * 2;
  Reals seen;
  const unsigned first = y.register_hook([](const Tensor& grad) { return grad * 10; });
  y.register_hook([&seen](const Tensor& grad) { seen.push_back(grad.item<double>()); });
  x.register_hook([](const Tensor& grad) { return grad + 1; });
  (y * 3 + y * 4).backward({}, /*retain_graph=*/true);
  EXPECT_TRUE(holds(x.grad(), {141}));
  y.remove_hook(first);
  y.backward();
  EXPECT_EQ(seen, (Reals{70, 1}));
}

TEST(Hooks, StayWithTheOldValueWhileRetainGradFollowsAWrite) {
  const Tensor x = leaf({1});
  const Tensor y = x + 1;
  y.register_hook([](const Tensor& grad) { return grad / 2; });
  y.retain_grad();
  y.mul_(5);
  (y * 7).backward();
  EXPECT_TRUE(holds(y.grad(), {7}));
  EXPECT_TRUE(holds(x.grad(), {17.5}));
}

TEST(Hooks, MayThrowOrRunAnotherBackward) {
  const Tensor x = leaf({1});
  const Tensor inner = leaf({3});
  const Tensor y = x * 2;
  y.register_hook([&inner](const Tensor& /*grad*/) {
    const AutoGradMode on(true);
    (inner * inner).backward();
    throw Error("from the hook");
  });
  EXPECT_TRUE(throws([&] { y.backward(); }, {"from the hook"}));
  EXPECT_TRUE(GradMode::is_enabled());
  EXPECT_TRUE(holds(inner.grad(), {6}));
  EXPECT_FALSE(x.grad().defined());
}

TEST(Hooks, MustKeepTheGradientsSizes) {
  const Tensor x = leaf({1, 2});
  x.register_hook([](const Tensor& /*grad*/) { return ones({3}); });
  EXPECT_TRUE(throws([&] { x.sum().backward(); }, {"hook", "[3]"}));
  EXPECT_TRUE(throws([] { make({1}).register_hook([](const Tensor& /*grad*/) {}); }, {"register_hook"}));
}

TEST(Gradcheck, CatchesAWrongDerivativeAndLeavesItsInputsAlone) {
  const Tensor x = noise({2, 3}, 0, kDouble).t().detach().requires_grad_();
  const Tensor original = x.detach().clone();
  const auto right = [](const std::vector<Tensor>& in) { return in[0] * in[0]; };
  const auto wrong = [](const std::vector<Tensor>& in) { return in[0] * in[0].detach(); };
  EXPECT_TRUE(gradcheck(right, {x}));
  EXPECT_FALSE(gradcheck(wrong, {x}, {.raise_exception = false}));
  EXPECT_TRUE(throws([&] { gradcheck(wrong, {x}); }, {"gradcheck", "input 0"}));
  EXPECT_TRUE(matches(x, original));
  EXPECT_FALSE(x.grad().defined());
}

TEST(Gradcheck, CatchesALostGraphANanAndAWrongSecondDerivative) {
  const Tensor x = noise({3}, 0, kDouble).requires_grad_();
  const GradcheckOptions quiet{.raise_exception = false};
  EXPECT_FALSE(gradcheck([](const auto& in) { return in[0].detach(); }, {x}, quiet));
  EXPECT_FALSE(gradcheck([](const auto& in) { return (in[0] * 0).sqrt(); }, {x}, quiet));
  // The tangent of x * x: the right value and slope, but no curvature.
  const auto tangent = [](const std::vector<Tensor>& in) { return in[0].detach() * (2 * in[0] - in[0].detach()); };
  EXPECT_TRUE(gradcheck(tangent, {x}));
  EXPECT_FALSE(gradgradcheck(tangent, {x}, quiet));
  EXPECT_TRUE(throws([] { gradcheck([](const auto& in) { return in[0]; }, {noise({3}, 0, kDouble)}); }, {"gradcheck"}));
}

/// Runs `body` on a stack of 1 MiB, which some tens of thousands of nested calls overflow.
void on_small_stack(FunctionRef<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 20);
  pthread_t thread{};
  const auto start = [](void* erased) -> void* { return (*static_cast<FunctionRef<void()>*>(erased))(), nullptr; };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Backward, AccumulatesInPlaceAndFreesWhatItSavedAsItGoes) {
  const Tensor x = ones({1 << 18}).requires_grad_();
  x.sum().backward();
  const void* const place = x.grad().data_ptr();
  const size_t before = cpu::memory_allocated();
  size_t at_the_end = 0;
  x.register_hook([&](const Tensor& /*grad*/) { at_the_end = cpu::memory_allocated(); });
  const Tensor loss = x.sin().sin().sin().sin().sin().sum();
  EXPECT_EQ(cpu::memory_allocated(), before + (4 * x.nbytes()));
  loss.backward();
  EXPECT_EQ(at_the_end, before + x.nbytes());
  EXPECT_EQ(x.grad().data_ptr(), place);
}

TEST(Backward, FreesALongGraphWhoseHooksHoldItsTensors) {
  const auto token = std::make_shared<int>();
  on_small_stack([&token] {
    Tensor y = leaf({1});
    for (int i = 0; i < 100'000; ++i) {
      const Tensor next = y * 1;
      next.register_hook([y, token](const Tensor& /*grad*/) {});
      y = next;
    }
  });
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Backward, RunsAndFreesALongGraphOnASmallStack) {
  constexpr int kLength = 500'000;
  on_small_stack([] {
    const Tensor x = leaf({2});
    const Tensor one = leaf({1});
    Tensor y = x;
    // Each product saves the one before it, so the chain also runs through saved tensors and the bases of views.
    for (int i = 0; i < kLength; ++i) y = (y * one).view({1});
    y.backward({}, /*retain_graph=*/true);
    EXPECT_TRUE(holds(x.grad(), {1}));
    EXPECT_TRUE(holds(one.grad(), {2 * kLength}));
  });
}

TEST(AutogradThreads, HaveTheirOwnGradModeAndMayShareALeaf) {
  constexpr int kRounds = 500;
  const Tensor x = leaf({1, 2});
  const auto train = [&x] {
    for (int round = 0; round < kRounds; ++round) (x * x).sum().backward();
  };
  const NoGradGuard off;
  std::thread first(train);
  std::thread second(train);
  first.join();
  second.join();
  EXPECT_TRUE(holds(x.grad(), {4 * kRounds, 8 * kRounds}));
}

}  // namespace
}  // namespace wick::test
