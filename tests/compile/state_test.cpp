// A compiled call does what the eager one does, whatever C++ state it reads or changes.

#include "tests/compile/models.h"

#include <wick/compile/backend.h>
#include <wick/extension.h>

namespace wick::test {
namespace {

using Function = std::function<Tensor(const Tensor&)>;

/// Makes two copies of a function that has state, and calls one eagerly and the other compiled, in every mode.
void expect_as_eager(const std::function<Function()>& make_function, int calls = 6) {
  for (const CompileOptions& options :
       {CompileOptions(), CompileOptions().mode("reduce-overhead").dynamic(true), CompileOptions().backend("eager")}) {
    manual_seed(1);
    const Function eager = make_function();
    manual_seed(1);
    const auto fast = compile(make_function(), options);
    for (int call = 0; call < calls; ++call) {
      manual_seed(call);
      const Tensor expected = eager(noise({4, 3}, call));
      manual_seed(call);
      ASSERT_TRUE(matches(fast(noise({4, 3}, call)), expected, 1e-5)) << "call " << call << '\n' << fast.explain();
    }
  }
}

TEST(State, AKeyValueCacheMayBeFilledAtAPositionOrGrowInAMember) {
  expect_as_eager(
      []() -> Function {
        return [keys = zeros({30, 3}), position = 0](const Tensor& x) mutable {
          keys[position++].copy_(x.mean(0));
          return x.matmul(keys.slice(0, 0, position).t()).softmax(1).amax(1);
        };
      },
      30);
  expect_as_eager([]() -> Function {
    return [keys = Tensor()](const Tensor& x) mutable {
      keys = keys.defined() ? cat({keys, x.tanh()}) : x.tanh();
      return keys.sum(0);
    };
  });
}

TEST(State, ARecurrentMemberIsAnInputAndAnOutputOfOneGraph) {
  Tensor state = zeros({2});
  int calls = 0;
  const auto fast = compile([&](const Tensor& x) { return ++calls, state = (state * 2) + x; });
  for (const double expected : {1, 3, 7, 15}) {
    const Tensor result = fast(ones({2}));
    EXPECT_TRUE(result.is_same(state) && holds(result, {expected, expected}));
  }
  EXPECT_EQ(calls, 4);
  EXPECT_EQ(fast.stats().compilations, 1);
}

TEST(State, OptionsLayersAndCapturedTensorsMayChange) {
  expect_as_eager(
      []() -> Function {
        return [dropout = nn::Dropout(0.5), norm = nn::BatchNorm1d(3), head = nn::Linear(3, 3), a = noise({3}, 1),
                b = noise({3}, 2), scale = 1.0, call = 0](const Tensor& x) mutable {
          if (++call % 3 == 0) dropout->options.p(0.25 * (call % 2));
          if (call == 4) norm->options.momentum(0.9);
          if (call % 4 == 1) head = nn::Linear(3, 3);
          if (call % 2 == 0) std::swap(a, b);
          scale /= 2;
          const NoGradGuard no_grad;
          return head(dropout(norm(x))) * a.exp() * scale + b + norm->running_mean + tensor({scale, 1.0, 2.0});
        };
      },
      12);
}

TEST(State, PointersMayBeUsedBetweenCallsAndWithinThem) {
  const NoGradGuard no_grad;
  nn::Linear layer(8, 800);
  const auto fast = compile(layer, CompileOptions().fullgraph(true));
  replayed(fast, ones({4, 8}));
  auto* const weights = layer->weight.data_ptr<float>();
  for (const float value : {1.F, 2.F, 3.F}) {
    std::fill_n(weights, 8 * 800, value);
    EXPECT_TRUE(matches(fast(ones({4, 8})), layer(ones({4, 8})), 1e-6));
  }

  const Tensor written = zeros({1});
  const Tensor read = zeros({1});
  auto* const writer = written.data_ptr<float>();
  const auto* const reader = read.const_data_ptr<float>();
  const auto both = compile([&](const Tensor& x) {
    *writer = 2;
    const Tensor product = x * written;
    *writer = 0;
    read.add_(product);
    std::vector<float> gone_at_the_end{*reader};
    return from_blob(gone_at_the_end.data(), {1}) + x;
  });
  for (const double expected : {3, 5, 7}) EXPECT_TRUE(holds(both(make({1})), {expected}));
}

TEST(State, AnArgumentOnTheProgramsMemoryIsFusedAsItWasAtEachUse) {
  std::vector<float> elements(10'000);
  const auto fast = compile([&elements](const Tensor& x) {
    elements[0] = 1;
    const Tensor before = x.square() + x;
    elements[0] = 10;
    return before + x;
  });
  for (const float last : {2.F, 3.F}) {
    elements.back() = last;
    const Tensor result = fast(from_blob(elements.data(), {std::ssize(elements)}));
    EXPECT_TRUE(holds(result[0], {12}) && holds(result[-1], {last * (last + 2)}));
  }
  EXPECT_TRUE(mentions(fast.explain(), {"1 replays", "fused[square, add, add](x0, x1)"}));
}

TEST(State, TheColumnsOfALargeExposedArgumentAreNotCopied) {
  std::vector<float> elements(200'000, 1);
  const size_t before = cpu::memory_allocated();
  const auto fast = compile([before](const Tensor& x) {
    Tensor total = x.select(1, 0) + x.select(1, 1);
    EXPECT_LT(cpu::memory_allocated(), before + (x.nbytes() / 2));
    return total;
  });
  EXPECT_TRUE(holds(fast(from_blob(elements.data(), {2, 100'000})), {2, 2}));
}

TEST(State, AProgramsOwnKernelRunsInEachCall) {
  static float next = 0;
  static constinit Op<Tensor(const Tensor&)> counter{
      "state_test::counter(self)", [](const Tensor& self) { return self.spec(); }, Tags::None, kNotDifferentiable};
  counter.set_kernel(kCPU, [](const Tensor& out, const Tensor& /*self*/) { out.fill_(++next); });
  const Tensor weight = ones({1});
  const auto fast = compile([&] {
    const Tensor sum = counter(weight) + counter(weight);
    return sum + next;
  });
  for (const double expected : {5, 11, 17}) EXPECT_TRUE(holds(fast(), {expected}));
}

TEST(State, AProgramsOwnKernelSeesWhatWasCalledBeforeIt) {
  static Tensor* table = nullptr;
  static constinit Op<Tensor(const Tensor&)> lookup{
      "state_test::lookup(self)", [](const Tensor& self) { return self.spec(); }, Tags::None, kNotDifferentiable};
  lookup.set_kernel(kCPU, [](const Tensor& out, const Tensor& /*self*/) { out.fill_(*table->data_ptr<float>()); });
  Tensor tripled;
  table = &tripled;
  const auto fast = compile([&](const Tensor& x) { return tripled = x * 3, lookup(x); });
  for (const double x : {1, 2, 3}) EXPECT_TRUE(holds(fast(make({x})), {3 * x}));
}

TEST(State, ArgumentsAreTheCallersOwn) {
  struct Tally {
    Tensors seen;
  } tally;
  const auto fast = compile([](Tally& into, Tensor& x) { into.seen.push_back(x = x.unsqueeze_(0) * 2); });
  Tensor x = make({1});
  for (int call = 0; call < 3; ++call) fast(tally, x);
  EXPECT_TRUE(holds(x, {8}) && x.dim() == 4 && holds(tally.seen.at(1), {4}));
}

TEST(State, ArgumentsAreForwardedAsTheyCame) {
  const std::vector<int> list{1, 2};
  const auto fast = compile(
      [](const std::vector<int>& given, std::unique_ptr<Tensor> owned) { return std::pair(given.data(), *owned * 2); });
  const auto [address, doubled] = fast(list, std::make_unique<Tensor>(make({3})));
  EXPECT_TRUE(address == list.data() && holds(doubled, {6}));
  EXPECT_TRUE(holds(compile([](Tensor& x) { return x = x + 1; })(make({1})), {2}));
}

TEST(State, AutogradMayBeUsedWithinACall) {
  const auto slope = compile([](const Tensor& input) {
    input.requires_grad_().square().sum().backward();
    return input.grad();
  });
  const auto doubled = compile([](const Tensor& input) { input.mul_(2); });
  for (const double first : {1, 2, 3}) {
    const Tensor x = make({first, 2});
    EXPECT_TRUE(holds(slope(x), {2 * first, 4}) && holds(x.grad(), {2 * first, 4}));
    const Tensor y = x * 1;
    doubled(y);
    EXPECT_TRUE(holds(autograd::grad({y.sum()}, {x})[0], {2, 2}));
  }
  EXPECT_EQ(slope.stats().replays, 2);

  expect_as_eager([]() -> Function {
    const nn::Linear model(3, 1);
    const auto optimizer = std::make_shared<optim::Adam>(model->parameters(), 0.1);
    return [model = model.ptr(), optimizer](const Tensor& x) {
      optimizer->zero_grad();
      model->forward(x).square().sum().backward();
      optimizer->step();
      return model->weight.detach().clone();
    };
  });
}

double reversal = 1;

struct Reverse : autograd::Function<Reverse> {
  static Tensor forward(autograd::AutogradContext* /*context*/, const Tensor& x) { return x.clone(); }
  static Tensors backward(autograd::AutogradContext* /*context*/, const Tensors& grads) {
    return {grads[0] * -reversal};
  }
};

TEST(State, CustomGradientsAndHooksRunInEachBackwardPass) {
  Reals seen;
  const auto fast = compile([&](const Tensor& x) {
    const Tensor inner = x * 3;
    inner.register_hook([&](const Tensor& grad) { seen.push_back(grad.item<double>()); });
    return Reverse::apply(inner);
  });
  const Tensor x = make({1}).requires_grad_();
  for (const double value : {1, 2, 2, 5}) {
    const Tensor y = fast(x);
    reversal = value;
    EXPECT_TRUE(holds(autograd::grad({y}, {x})[0], {-3 * value}));
  }
  EXPECT_EQ(seen, (Reals{-1, -2, -2, -5}));
}

TEST(Breaks, FollowEachReadOfElementsAndNameIt) {
  const std::vector<std::pair<const char*, Function>> cases{
      {"item", [](const Tensor& x) { return x * x.sum().item(); }},
      {"data_ptr", [](const Tensor& x) { return x * *x.neg().data_ptr<float>(); }},
      {"accessor",
       [](const Tensor& x) {
         const Tensor next = x + 1;
         return x * next.accessor<float, 1>()[1];
       }},
      {"printing", [](const Tensor& x) { return x * static_cast<int>(str(x * 2).size()); }},
      {"nonzero", [](const Tensor& x) { return x.index({x > 0}).sum(); }}};
  for (const auto& [call, function] : cases) {
    const auto fast = compile(function);
    for (const Tensor& x : {make({1, -2}), make({30, 4}), make({-5, 6}), make({7, 8})})
      EXPECT_TRUE(matches(fast(x), function(x))) << call;
    EXPECT_EQ(fast.stats().fallbacks, 0) << call;
    EXPECT_GT(fast.stats().replays, 0) << call;
    EXPECT_GE(fast.stats().breaks, 4) << call;
    EXPECT_TRUE(mentions(fast.explain(), {"break: ", call}));
    const auto strict = compile(function, CompileOptions().fullgraph(true));
    EXPECT_TRUE(throws([&] { strict(make({1, 2})); }, {"compile", call, "fullgraph"}));
  }
}

TEST(Breaks, KeepRandomNumbersAndSettingsInTheirOrder) {
  expect_as_eager([]() -> Function {
    return [](const Tensor& x) {
      const Tensor first = x + rand_like(x);
      manual_seed(9);
      return first * bernoulli(x.sigmoid()) + randn_like(x) + default_generator().get_state().sum();
    };
  });
  const Tensor images = noise({2, 32, 16, 16});
  const Tensor filters = noise({32, 32, 3, 3});
  const auto direct = [&] {
    cpu::set_allow_winograd(false);
    Tensor result = conv2d(images, filters, {}, 1, 1);
    cpu::set_allow_winograd(true);
    return result;
  };
  EXPECT_TRUE(matches(replayed(compile(direct, CompileOptions().backend("eager"))), direct()));
}

TEST(Breaks, BoundALongTraceAndTheNoiseThatItHolds) {
  const auto counts = compile([](Tensor x) {
    for (int i = 0; i < 5000; ++i) x = x + 1;
    return x;
  });
  EXPECT_TRUE(holds(replayed(counts, zeros({1})), {5000}));
  EXPECT_LE(counts.stats().compilations, 3);

  size_t most = 0;
  const size_t before = cpu::memory_allocated();
  compile([&most](const Tensor& x) {
    for (int i = 0; i < 12; ++i) {
      x.add_(rand({1 << 22})[0]);
      most = std::max(most, cpu::memory_allocated());
    }
  })(zeros({}));
  EXPECT_LT(most - before, size_t{128} << 20);
}

TEST(Errors, StopTheFunctionWhereEagerModeDoes) {
  const Tensor table = make({1, 2, 3});
  const Tensor started = zeros({});
  int finished = 0;
  const auto fast = compile([&](const Tensor& at, const Tensor& divisor) {
    started.add_(1);
    Tensor result = table.index_select(0, (at + 0).floor_divide(divisor)) * 2;
    ++finished;
    return result;
  });
  const Tensor one = make({1}, kLong);
  EXPECT_TRUE(holds(replayed(fast, one, one), {4}));
  EXPECT_TRUE(throws([&] { fast(one * 9, one); }, {"index_select", "9"}));
  EXPECT_TRUE(throws([&] { fast(one, one * 0); }, {"division by zero"}));
  EXPECT_TRUE(holds(fast(one * 2, one), {6}));
  EXPECT_TRUE(holds(started, {5}));
  EXPECT_EQ(finished, 3);
}

TEST(Errors, OfMemoryKeepWhatWasComputedAndLeaveNoTensorWithoutValuesInUse) {
  Tensor count = zeros({1});
  Tensor kept;
  const auto fast = compile([&](const Tensor& x) {
    count = count + 1;
    kept = (x.expand({int64_t{1} << 50}) + 1).sum() + count;
  });
  EXPECT_TRUE(throws([&] { fast(ones({1})); }, {"bytes"}));
  EXPECT_TRUE(holds(count, {1}));
  EXPECT_TRUE(throws([&] { kept.item(); }, {"item", "compiled call that failed"}));
  EXPECT_TRUE(throws([&] { kept + 1; }, {"add", "compiled call that failed"}));
}

TEST(Errors, InAReplayKeepWhatWasComputedToo) {
  register_compile_backend("failing", [](CapturedGraph& graph) {
    graph.nodes.back().kernel = [](TensorList /*outputs*/, TensorList /*inputs*/) { throw Error("it broke"); };
  });
  Tensor count = zeros({1});
  const auto fast = compile([&] { return (count = count + 1).exp(); }, CompileOptions().backend("failing"));
  fast();
  EXPECT_TRUE(throws([&] { fast(); }, {"exp", "it broke"}));
  EXPECT_TRUE(holds(count, {2}));
}

}  // namespace
}  // namespace wick::test
