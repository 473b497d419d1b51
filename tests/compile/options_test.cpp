#include <wick/compile/backend.h>

#include "tests/compile/models.h"

namespace wick::test {
namespace {

TEST(Options, AreChecked) {
  const auto refuses = [](const CompileOptions& options, const char* word) {
    return throws([&] { compile(make_mlp(), options); }, {"compile", word});
  };
  EXPECT_TRUE(refuses(CompileOptions().mode("fast"), "max-autotune"));
  EXPECT_TRUE(refuses(CompileOptions().backend("inductor"), "register_compile_backend"));
  EXPECT_TRUE(refuses(CompileOptions().cache_size(0), "cache_size"));
  EXPECT_TRUE(refuses(CompileOptions().max_constant_bytes(-1), "max_constant_bytes"));
  EXPECT_TRUE(refuses(CompileOptions().passes({{"unroll"}}), "dead-code"));
}

TEST(Options, EachModeHasItsOwnPlan) {
  const NoGradGuard no_grad;
  nn::Sequential model = make_cnn();
  model->eval();
  const Tensor x = noise({8, 3, 32, 32});
  const auto plan_of = [&](const CompileOptions& options, bool keeps_memory) {
    const auto fast = compile(model, options);
    fast(x);
    const size_t before = cpu::memory_allocated();
    EXPECT_TRUE(matches(fast(x), model->forward(x), 1e-5));
    // The first convolution's result, which dwarfs the packed weights.
    EXPECT_EQ(cpu::memory_allocated() >= before + (8 * 16 * 32 * 32 * sizeof(float)), keeps_memory);
    return fast.explain();
  };
  const std::string usual = plan_of({}, false);
  EXPECT_EQ(count_of(usual, "bytes fixed") + count_of(usual, "best of"), 0);
  EXPECT_TRUE(mentions(plan_of(CompileOptions().mode("reduce-overhead"), true), {"bytes fixed"}));
  EXPECT_TRUE(mentions(plan_of(CompileOptions().mode("max-autotune"), false), {"autotune 3", "best of"}));
  EXPECT_TRUE(mentions(plan_of(CompileOptions().backend("eager"), false), {"passes: none", "batch_norm_inference("}));
}

TEST(Options, DynamicSkipsTheStaticGraphsOfATunedMode) {
  nn::Sequential model = make_cnn();
  model->eval();
  const NoGradGuard no_grad;
  const auto fast = compile(model, CompileOptions().mode("reduce-overhead").dynamic(true));
  const auto fixed = compile(model, CompileOptions().mode("reduce-overhead"));
  Ints packings;
  for (const Ints& sizes : {Ints{4, 3, 32, 32}, Ints{6, 3, 16, 16}, Ints{2, 3, 9, 21}, Ints{3, 3, 4, 4}}) {
    const Tensor x = noise(sizes);
    EXPECT_TRUE(matches(replayed(fast, x), model->forward(x), 1e-5));
    fixed(x);
    packings.push_back(fast.stats().packings);
  }
  EXPECT_EQ(fixed.stats().compilations, 4);
  EXPECT_EQ(fast.stats().compilations, 2);
  EXPECT_GT(packings[1], 0);
  EXPECT_EQ(packings.back(), packings[1]);
}

TEST(Options, ADynamicGraphFollowsNumbersAndBranchesThatDependOnSizes) {
  const auto function = [](const Tensor& x, const Tensor& y) {
    const Tensor scaled = (x / x.size(0)) + (x / 4) + arange(x.size(0));
    return x.size(0) > 5 ? scaled.exp() * y : scaled.sin() * y;
  };
  const auto fast = compile(function, CompileOptions().check(true));
  for (const auto& [first, second] :
       {std::pair(4, 4), {3, 3}, {5, 5}, {1, 5}, {7, 7}, {9, 9}, {6, 6}, {8, 1}, {0, 0}}) {
    const Tensor x = noise({first}).requires_grad_();
    EXPECT_TRUE(matches(replayed(fast, x, noise({second})), function(x, noise({second})), 1e-6));
  }
  // Three of the nine pairs find a dynamic graph.
  EXPECT_EQ(fast.stats().compilations, 6);
}

TEST(Options, CheckLeavesNoTrace) {
  const Tensor calls = zeros({});
  const auto function = [&](const Tensor& x) { return calls.add_(1), x * 2 * rand_like(x); };
  const auto fast = compile(function, CompileOptions().check(true));
  const Tensor x = noise({4}).requires_grad_();
  manual_seed(1);
  const Tensors expected{function(x), function(x), function(x)};
  manual_seed(1);
  for (const Tensor& each : expected) EXPECT_TRUE(matches(fast(x), each));
  EXPECT_TRUE(holds(calls, {6}));
  EXPECT_FALSE(x.grad().defined());
}

TEST(Options, CheckFindsAWrongResultWriteOrGradient) {
  register_compile_backend("negating", [](CapturedGraph& graph) {
    for (GraphNode& node : graph.nodes) {
      if (node.name == "cos") node.kernel = [](TensorList out, TensorList in) { out[0].copy_(-in[0].cos()); };
    }
  });
  const auto options = CompileOptions().backend("negating").check(true);
  const Tensor x = noise({4}).requires_grad_();
  const auto twice = [&](const auto& function) {
    const auto fast = compile(function, options);
    for (int call = 0; call < 2; ++call) fast(x).sum().backward();
  };
  EXPECT_TRUE(throws([&] { twice([](const Tensor& input) { return input.cos(); }); }, {"compile", "result 0"}));
  EXPECT_TRUE(throws([&] { twice([](const Tensor& input) { return input.sin(); }); }, {"compile", "gradient 0"}));
  const Tensor state = ones({4});
  EXPECT_TRUE(throws([&] { twice([&](const Tensor& input) { return state.cos_(), input; }); }, {"result 0"}));
}

TEST(Options, ABackendGetsTheGraphAndReplacesNodes) {
  static std::string seen;
  static int launches = 0;
  register_compile_backend("merging", [](CapturedGraph& graph) {
    for (const GraphNode& node : graph.nodes) seen += node.name + (node.is_backward ? "' " : " ");
    if (graph.outputs.empty()) return;
    graph.nodes[0] = {
        "neg_exp", graph.nodes[0].inputs, graph.nodes[1].outputs, {}, false, [](TensorList outputs, TensorList inputs) {
          ++launches;
          outputs[0].copy_(inputs[0].neg().exp());
        }};
    graph.nodes.erase(graph.nodes.begin() + 1);
  });
  const auto fast = compile([](const Tensor& x) { return x.neg().exp(); }, CompileOptions().backend("merging"));
  const Tensor x = zeros({1}).requires_grad_();
  replayed(fast, x).backward();
  EXPECT_EQ(seen, "neg exp mul' neg' ");
  EXPECT_EQ(launches, 1);
  EXPECT_TRUE(holds(x.grad(), {-1}));
  EXPECT_TRUE(mentions(fast.explain(), {"neg_exp(x0)"}));
  EXPECT_TRUE(throws([] { register_compile_backend("eager", [](CapturedGraph& /*graph*/) {}); }, {"already"}));
}

TEST(Options, ABackendAndFullgraphOutlastAnyNumberOfMisses) {
  register_compile_backend("zeroing", [](CapturedGraph& graph) {
    graph.nodes[0].kernel = [](TensorList outputs, TensorList /*inputs*/) { outputs[0].zero_(); };
  });
  const auto zeroed = compile([](const Tensor& x) { return x.exp().sum(); }, CompileOptions().backend("zeroing"));
  const auto strict = compile([](const Tensor& x) { return x.sum().item<float>(); }, CompileOptions().fullgraph(true));
  for (int64_t size = 1; size < 50; ++size) {
    ASSERT_TRUE(holds(replayed(zeroed, ones({size})), {0}));
    ASSERT_TRUE(throws([&] { strict(ones({size})); }, {"fullgraph"}));
  }
}

TEST(Options, ABackendsMistakesAreCaught) {
  const std::vector<std::pair<const char*, CompileBackend>> mistakes{
      {"without a kernel", [](CapturedGraph& graph) { graph.nodes[0].kernel = nullptr; }},
      {"does not hold", [](CapturedGraph& graph) { graph.nodes[0].outputs[0].spec.offset = 9; }},
      {"other kinds of tensors", [](CapturedGraph& graph) { graph.nodes[0].inputs.clear(); }}};
  for (const auto& [words, backend] : mistakes) {
    register_compile_backend(words, backend);
    const auto fast = compile([](const Tensor& x) { return x.exp(); }, CompileOptions().backend(words));
    EXPECT_TRUE(throws([&] { fast(noise({2})); }, {"compile", words}));
  }
}

}  // namespace
}  // namespace wick::test
