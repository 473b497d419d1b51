// Tests each pass alone: it must change the plan, and not the results. `check` compares results, writes and gradients
// with eager mode.

#include "tests/compile/models.h"

#include <algorithm>

namespace wick::test {
namespace {

using Names = std::vector<std::string>;

template <class Function, class... Args>
std::string plan_of(const Names& passes, const Function& function, const Args&... arguments) {
  const auto fast = compile(function, CompileOptions().passes(passes).check(true).fullgraph(true));
  for (int call = 0; call < 2; ++call) {
    const Tensor result = fast(arguments...);
    if (result.requires_grad()) result.backward(empty_like(result).copy_(noise(result.sizes())));
    (arguments.mutable_grad().reset(), ...);
    if constexpr (detail::IsModuleHolder<Function>) fast.zero_grad();
  }
  EXPECT_EQ(fast.stats().replays, 1);
  return fast.explain();
}

/// How often the text occurs in the plan without any passes, and with the given ones.
template <class Function, class... Args>
Ints counts(const Names& passes, std::string_view text, const Function& function, const Args&... arguments) {
  return {count_of(plan_of({}, function, arguments...), text), count_of(plan_of(passes, function, arguments...), text)};
}

Residual evaluating(Residual model) {
  model->eval();
  return model;
}

TEST(Passes, RemoveDeadCode) {
  const auto function = [](const Tensor& x) { return x.exp().exp(), x.sin(); };
  EXPECT_EQ(counts({"dead-code"}, "exp(", function, noise({3})), (Ints{2, 0}));
}

TEST(Passes, MergeCommonSubexpressionsUnlessAWriteComesBetween) {
  const auto function = [](const Tensor& x) {
    const Tensor twice = (x * 2) + (x * 2) + (x * 3);
    x.add_(1);
    return twice + (x * 2);
  };
  EXPECT_EQ(counts({"common-subexpressions"}, "mul(", function, noise({3})), (Ints{4, 3}));
}

TEST(Passes, ComputeConstantsOnce) {
  const Tensor weight = noise({3});
  const auto function = [&](const Tensor& x) { return x * (weight.exp() + arange(3)); };
  const std::string plan = plan_of({"constants"}, function, noise({3}));
  EXPECT_TRUE(mentions(plan.substr(0, plan.find("forward:")), {"constants:", "exp(w0)", "arange(", "add("}));
  EXPECT_TRUE(mentions(plan.substr(plan.find("forward:")), {"mul(x0"}));
}

TEST(Passes, UntangleWritesSoThatTheyFuse) {
  const auto function = [](const Tensor& x) -> Tensor { return x.exp().mul_(2).relu_(); };
  EXPECT_EQ(counts({"fuse-pointwise"}, "fused[", function, noise({3})), (Ints{0, 0}));
  EXPECT_EQ(counts({"in-place", "fuse-pointwise"}, "fused[exp, mul, relu]", function, noise({3})), (Ints{0, 1}));
}

TEST(Passes, FusePointwiseChainsInBothDirectionsAndIntoReductions) {
  const auto function = [](const Tensor& x, const Tensor& row) { return ((x * row).tanh() + 1).mean(1); };
  const std::string plan =
      plan_of({"fuse-pointwise"}, function, noise({5, 70}).requires_grad_(), noise({70}).requires_grad_());
  EXPECT_TRUE(mentions(plan, {"mean(_) + fused[mul, tanh, add]", "sum(_) + fused[", "tanh_backward, mul"}));
}

TEST(Passes, FuseToTheSameBitsInEachFloatingDtypeAndLayout) {
  const auto function = [](const Tensor& a, const Tensor& b, const Tensor& count) {
    const Tensor inner = (a * b).sigmoid() + count;
    return std::tuple(where(inner > 1.4, inner / 3, b).exp(), inner, inner < a);
  };
  const ThreadCount threads(3);
  for (const ScalarType dtype : {kHalf, kBFloat16, kFloat, kDouble}) {
    for (const Ints& sizes : {Ints{}, Ints{7}, Ints{40, 3}, Ints{3, 5, 700}, Ints{50, 9, 30}}) {
      const Tensor a = noise(sizes, 1, dtype);
      const Tensor b = sizes.size() < 2 ? a : noise(sizes, 2, dtype).narrow(-2, 0, 1);
      const Tensor count = ones({sizes.empty() ? 1 : sizes.back(), 2}, kInt).select(1, 0);
      const auto fast = compile(function);
      const auto [result, inner, mask] = replayed(fast, a, b, count);
      const auto expected = function(a, b, count);
      EXPECT_TRUE(mentions(fast.explain(), {"fused["}));
      EXPECT_TRUE(matches(result, std::get<0>(expected)) && matches(inner, std::get<1>(expected)) &&
                  matches(mask, std::get<2>(expected)));
    }
  }
}

TEST(Passes, FuseSumsOverAnyDimensionsOnAnyThreads) {
  const Tensor x = noise({37, 50, 41});
  for (const int count : {1, 3}) {
    const ThreadCount threads(count);
    for (const Ints& dims : {Ints{0}, Ints{1}, Ints{2}, Ints{0, 2}, Ints{0, 1, 2}}) {
      const auto function = [&dims](const Tensor& input) { return (input.square() + 1).sum(dims, true); };
      for (const Tensor& input : {x, x.permute({2, 0, 1})})
        EXPECT_TRUE(matches(replayed(compile(function), input), function(input), 1e-6));
    }
  }
}

TEST(Passes, FuseTheActivationAndTheResidualIntoProducts) {
  const Tensor weight = noise({8, 8});
  const Tensor filters = noise({4, 4, 3, 3});
  const auto dense = [&](const Tensor& x) { return (linear(x, weight, weight[0]) + x).relu(); };
  const auto batched = [](const Tensor& x) { return x.matmul(x.transpose(1, 2)).tanh(); };
  const auto images = [&](const Tensor& x) { return (conv2d(x, filters, {}, 1, 1) + x).sigmoid(); };
  const Names passes{"in-place", "fuse-pointwise", "fuse-epilogue"};
  EXPECT_TRUE(mentions(plan_of(passes, dense, noise({3, 5, 8})), {"linear(x0, w0, w0) + fused[add, relu]"}));
  EXPECT_TRUE(mentions(plan_of({"fuse-epilogue"}, batched, noise({3, 5, 8})), {"matmul(x0, x0) + fused[tanh]"}));
  EXPECT_TRUE(mentions(plan_of(passes, images, noise({2, 4, 6, 6}).requires_grad_()),
                       {"conv2d(x0, w0, none) + fused[add, sigmoid]", ") + fused[add]"}));
}

TEST(Passes, EpiloguesInRegistersGiveWhatEagerModeDoes) {
  using Epilogue = Tensor (*)(const Tensor& sums, const Tensor& other);
  const NoGradGuard no_grad;
  const auto image = [](int64_t channels, int64_t side, uint64_t seed) {
    return noise({2, channels, side, side}, seed).contiguous(MemoryFormat::ChannelsLast);
  };
  for (const Epilogue epilogue : std::initializer_list<Epilogue>{
           [](const Tensor& y, const Tensor& other) { return (other + y).relu(); },
           [](const Tensor& y, const Tensor& other) { return y.clamp(-0.5, 0.25) + other; },
           [](const Tensor& y, const Tensor& other) { return (y + other[0]).clamp_min(0.5); },
           [](const Tensor& y, const Tensor& /*other*/) { return (y + y).relu(); },
           [](const Tensor& y, const Tensor& /*other*/) { return y.clamp(0.25, -0.5); },
           [](const Tensor& y, const Tensor& /*other*/) { return relu6(y); }}) {
    const auto expect_same = [epilogue](const Tensor& x, const auto& product) {
      const Tensor other = empty_like(product(x)).copy_(noise(product(x).sizes(), 7));
      const auto function = [&](const Tensor& input, const Tensor& addend) { return epilogue(product(input), addend); };
      const auto fast = compile(function, CompileOptions().fullgraph(true));
      for (int call = 0; call < 3; ++call) {
        if (call == 2) x[1].select(-1, 0)[0].fill_(kNan);
        EXPECT_TRUE(matches(fast(x, other), function(x, other), 1e-5)) << x.sizes();
      }
    };
    for (const Ints& filter : {Ints{37, 21, 1, 1}, Ints{37, 600, 1, 1}, Ints{20, 21, 3, 3}, Ints{37, 1, 3, 3}}) {
      const Tensor weight = noise(filter, 1) / std::sqrt(filter[1]);
      const Tensor bias = noise({filter[0]}, 2);
      const int64_t groups = filter[1] == 1 ? filter[0] : 1;
      for (const int64_t padding : {0, 1})
        expect_same(image(filter[1] * groups, 7, 3),
                    [&](const Tensor& x) { return conv2d(x, weight, bias, 1, padding, 1, groups); });
    }
    const Tensor weight = noise({301, 400}, 1) / 20;
    expect_same(noise({2, 7, 400}, 3), [&](const Tensor& x) { return linear(x, weight); });
  }
}

TEST(Passes, AnEpilogueRunsOnceWhereAnInfiniteWeightMakesTheKernelStartAgain) {
  const NoGradGuard no_grad;
  const ThreadCount one(1);
  const Tensor weight = noise({8, 2000, 2, 2}, 1);
  weight[0][1999][0][0].fill_(kInf);
  const Tensor x = noise({1, 8, 3, 3}, 2).contiguous(MemoryFormat::ChannelsLast);
  const auto function = [&](const Tensor& input) { return (conv_transpose2d(input, weight, {}, 3, 0, 2) * 2) + 1; };
  const auto fast = compile(function);
  for (int call = 0; call < 3; ++call) EXPECT_TRUE(matches(fast(x), function(x), 1e-5));
}

TEST(Passes, FuseBatchNormsWithTheirResidualsAndRelusBothWays) {
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
    for (const Residual& model : {Residual(6, 1), evaluating(Residual(6, 1))}) {
      const std::string plan =
          plan_of({"in-place", "fuse-batch-norm"}, model, noise({3, 6, 7, 5}).contiguous(format).requires_grad_());
      EXPECT_TRUE(mentions(plan, {") + fused[relu]", ") + fused[add, relu]"}));
      // The second one's gradient comes from the caller, laid out as the result is.
      EXPECT_EQ(count_of(plan, ") + fused[relu_backward]"), 2) << plan;
    }
  }
}

TEST(Passes, FoldBatchNormsForInferenceAlone) {
  const Names passes{"in-place", "fold-batch-norm"};
  const Residual model = evaluating(Residual(6, 1));
  EXPECT_EQ(counts(passes, "batch_norm_inference(", model, noise({1, 6, 5, 5})), (Ints{2, 2}));
  const NoGradGuard no_grad;
  EXPECT_EQ(counts(passes, "batch_norm_inference(", model, noise({1, 6, 5, 5})), (Ints{2, 0}));
  nn::Sequential dense(nn::Linear(4, 3), nn::BatchNorm1d(3));
  dense->forward(noise({8, 4}));
  dense->eval();
  EXPECT_EQ(counts(passes, "batch_norm_inference(", dense, noise({2, 4})), (Ints{1, 0}));
}

TEST(Passes, KeepOneLayoutBetweenConvolutions) {
  const NoGradGuard no_grad;
  nn::Sequential model = make_cnn();
  model->eval();
  const std::string plan = plan_of({"in-place", "layout"}, model, noise({2, 3, 12, 12}));
  EXPECT_EQ(count_of(plan, "[2, 16, 6, 6] contiguous"), 0) << plan;
  EXPECT_GE(count_of(plan, "[2, 16, 6, 6] channels_last"), 7);
  EXPECT_TRUE(replayed(compile(evaluating(Residual(16, 1))), noise({2, 16, 6, 6})).is_contiguous());
}

TEST(Passes, PackWeightsForEachKindOfProduct) {
  const NoGradGuard no_grad;
  const ThreadCount threads(3);
  const auto expect_packed = [](const char* method, const auto& function, const Tensor& x) {
    EXPECT_EQ(counts({"packing"}, "= pack(", function, x), (Ints{0, 1}));
    const auto fast = compile([&](const Tensor& input) { return function(input).relu(); });
    const Tensor expected = function(x).relu();
    EXPECT_TRUE(allclose(replayed(fast, x), expected, 0, 1e-5 * expected.max().template item<double>()));
    EXPECT_TRUE(mentions(fast.explain(), {method, "fused[relu]"}));
  };
  for (const int64_t targets : {24, 70, 200}) {
    const Tensor filters = noise({targets, 70, 3, 3});
    const Tensor bias = noise({targets});
    expect_packed("Winograd", [&](const Tensor& x) { return conv2d(x, filters, bias, 1, 1); }, noise({2, 70, 27, 22}));
    expect_packed(
        "channels in lanes", [&](const Tensor& x) { return conv2d(x, filters, bias, 2, 1); },
        noise({2, 70, 9, 7}).contiguous(MemoryFormat::ChannelsLast));
    const Tensor weight = filters.flatten(1);
    expect_packed("panels", [&](const Tensor& x) { return linear(x, weight, bias); }, noise({3, 71, 630}));
    expect_packed("panels", [&](const Tensor& x) { return linear(x.transpose(0, 1), weight); }, noise({3, 5, 630}));
    expect_packed("panels", [&](const Tensor& x) { return x.matmul(weight); }, noise({9, targets}));
    expect_packed(
        "panels", [&](const Tensor& x) { return addmm(x[0].unsqueeze(1), x.t(), weight, 2, 3); }, noise({targets, 9}));
  }
}

TEST(Passes, ReuseBuffers) {
  const auto function = [](const Tensor& x) { return x.exp().sin().softmax(0).cumsum(0).cos(); };
  EXPECT_TRUE(mentions(plan_of({}, function, noise({9})), {"5 temporaries in 5 buffers"}));
  EXPECT_TRUE(mentions(plan_of({"buffer-reuse"}, function, noise({9000})), {"5 temporaries in 2 buffers"}));
  // Small temporaries keep their memory between calls, and so the result cannot take it.
  EXPECT_TRUE(mentions(plan_of({"buffer-reuse"}, function, noise({9})), {"5 temporaries in 3 buffers"}));
}

TEST(Passes, LetBatchNormsGradientOverwriteTheOneThatItIsGiven) {
  const auto fast = compile(Residual(4, 1));
  const Tensor x = noise({2, 4, 5, 5});
  fast(x).sum().backward();
  fast.zero_grad();
  const Tensor loss = fast(x).sum();
  profiler::Profile profile;
  loss.backward();
  // The last one's gradient is a temporary, and the first one's is the caller's.
  const auto last = std::ranges::find(profile.events().rbegin(), profile.events().rend(),
                                      "batch_norm_backward+relu_backward", &profiler::Event::name);
  ASSERT_NE(last, profile.events().rend());
  EXPECT_LT(last->allocated, x.nbytes());
}

TEST(Passes, LeaveTrainingNoMoreMemoryThanEagerModeHolds) {
  nn::Sequential model = make_cnn();
  const auto fast = compile(model);
  const Tensor x = noise({16, 3, 48, 48});
  fast(x).sum().backward();
  fast.zero_grad();
  const size_t idle = cpu::memory_allocated();
  const auto held_by = [](const Tensor& /*result*/) { return cpu::memory_allocated(); };
  const size_t eager = held_by(model->forward(x));
  EXPECT_LE(held_by(fast(x)), eager);
  const Tensor loss = fast(x).sum();
  loss.backward();
  EXPECT_EQ(cpu::memory_allocated(), idle);
}

TEST(Passes, FreeWhatWasSavedAsTheBackwardPassGoes) {
  const auto function = [](Tensor x) {
    for (int layer = 0; layer < 8; ++layer) x = x.softmax(1);
    return x.sum();
  };
  const auto fast = compile(function);
  const Tensor x = noise({64, 1024}).requires_grad_();
  for (int call = 0; call < 2; ++call) {
    const Tensor loss = fast(x);
    const size_t saved = cpu::memory_allocated();
    profiler::Profile profile;
    autograd::grad({loss}, {x});
    const auto last = std::ranges::find(profile.events().rbegin(), profile.events().rend(), profiler::Kind::Compiled,
                                        &profiler::Event::kind);
    ASSERT_NE(last, profile.events().rend());
    EXPECT_LT(last->memory_in_use, saved - (4 * x.nbytes()));
  }
}

}  // namespace
}  // namespace wick::test
