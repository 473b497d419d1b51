// LibTorch's interface to a loaded module.

#include <torch/script.h>

#include "tests/jit/archives.h"
#include "tests/support/mirror_device.h"

namespace wick::test {
namespace {

using Names = std::vector<std::string>;

template <class Items>
Names names_of(const Items& items) {
  Names names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

Tensor output_of(const jit::Module& module, const Tensor& input) { return module.forward({input}).toTensor(); }

class EachFormat : public testing::TestWithParam<std::string> {
 protected:
  jit::Module module = load_sample("classifier." + GetParam());
  const Tensor input = randn({5, 4});
};

TEST_P(EachFormat, ListsItsTensorsAndModulesAsPythonDoes) {
  EXPECT_EQ(names_of(module.named_parameters()), (Names{"features.0.weight", "features.0.bias", "features.1.weight",
                                                        "features.1.bias", "head.weight", "head.bias"}));
  EXPECT_EQ(names_of(module.named_buffers()),
            (Names{"features.1.running_mean", "features.1.running_var", "features.1.num_batches_tracked"}));
  EXPECT_EQ(names_of(module.named_children()), (Names{"features", "head"}));
  EXPECT_EQ(names_of(module.named_modules()),
            (Names{"", "features", "features.0", "features.1", "features.2", "features.3", "head"}));
  EXPECT_TRUE(module.parameters(/*recurse=*/false).empty());
  EXPECT_TRUE(module.attr("head").toModule().attr("bias").toTensor().is_same(module.parameters().back()));
  EXPECT_TRUE(mentions(module.dump_to_str(), {"head: ", "weight = float32[3, 6]", "forward(self, x: "}));
}

TEST_P(EachFormat, UsesAnAttributeThatIsSet) {
  jit::Module head = module.attr("head").toModule();
  head.setattr("weight", zeros({3, 6}));
  head.setattr("bias", arange(3.0));
  EXPECT_TRUE(matches(output_of(module, input), arange(3.0).expand({5, 3})));
  EXPECT_TRUE(throws([&] { head.setattr("bias", 3); }, {"setattr", "bias has the type Tensor", "int"}));
  EXPECT_TRUE(throws([&] { head.setattr("tail", 3); }, {"no attribute 'tail'", "'weight'"}));
  EXPECT_EQ(head.attr("tail", 7).toInt(), 7);
}

TEST_P(EachFormat, IsFineTunedAndSavedWithItsNewWeights) {
  const Tensor target = randn({5, 3});
  optim::Adam optimizer(module.parameters(), 0.05);
  const auto before = mse_loss(output_of(module, input), target).item<float>();
  for (int step = 0; step < 100; ++step) {
    optimizer.zero_grad();
    mse_loss(output_of(module, input), target).backward();
    optimizer.step();
  }
  EXPECT_LT(mse_loss(output_of(module, input), target).item<float>(), before / 4);

  std::stringstream stream;
  module.save(stream, {{"labels.txt", "cat dog"}});
  jit::ExtraFilesMap extra{{"labels.txt", ""}, {"absent", "kept"}};
  const jit::Module loaded = jit::load(stream, kCPU, extra);
  EXPECT_TRUE(matches(output_of(loaded, input), output_of(module, input)));
  EXPECT_TRUE(loaded.parameters()[0].requires_grad());
  EXPECT_EQ(extra, (jit::ExtraFilesMap{{"labels.txt", "cat dog"}, {"absent", "kept"}}));
}

TEST_P(EachFormat, GivesTheGradientOfItsInput) {
  module.to(kDouble);
  const Tensor point = input.to(kDouble).requires_grad_();
  output_of(module, point).sum().backward();
  const Tensor step = randn_like(point) * 1e-7;
  const Tensor change = (output_of(module, point + step) - output_of(module, point - step)).sum();
  EXPECT_NEAR(change.item<double>() / 2, (point.grad() * step).sum().item<double>(), 1e-13);
  EXPECT_EQ(module.buffers().back().scalar_type(), kLong);
}

TEST_P(EachFormat, RunsOnTheDeviceThatItIsLoadedOnOrMovedTo) {
  const Tensor expected = output_of(module, input);
  const jit::Module loaded = jit::load(sample_path("classifier." + GetParam()), mirror_device());
  const Tensor weight = module.parameters()[0];
  module.to(mirror_device());
  EXPECT_EQ(weight.device(), mirror_device());
  for (const jit::Module& each : {module, loaded})
    EXPECT_TRUE(matches(output_of(each, input.to(mirror_device())).cpu(), expected, 1e-6));
}

TEST_P(EachFormat, HasClonesThatShareNothing) {
  const Tensor expected = output_of(module, input);
  const jit::Module clone = module.clone();
  const jit::Module shallow = module.copy();
  module.parameters().back().detach().add_(1);
  EXPECT_TRUE(matches(output_of(clone, input), expected));
  EXPECT_TRUE(matches(output_of(shallow, input), expected + 1, 1e-6));
  EXPECT_TRUE(clone.parameters()[0].requires_grad());
}

TEST_P(EachFormat, IsNotSavedWithoutAnAttributeThatWasAdded) {
  module.register_buffer("threshold", ones(1));
  std::stringstream stream;
  EXPECT_TRUE(throws([&] { module.save(stream); }, {"new attributes"}));
}

TEST_P(EachFormat, IsCompiled) {
  const NoGradGuard no_grad;
  const auto fast = compile(module);
  const Tensor batch = randn({16, 4});
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(matches(fast.forward({batch}).toTensor(), output_of(module, batch), 1e-5));
  EXPECT_EQ(fast.stats().replays, 2);
  EXPECT_TRUE(mentions(fast.explain(), {"packing 2"}));
  const jit::GraphOptimizerEnabledGuard off(false);
  fast(batch);
  EXPECT_EQ(fast.stats().replays, 2);
}

TEST_P(EachFormat, IsFrozenOnlyInEvaluation) {
  for (const jit::Module& frozen : {jit::freeze(module), jit::optimize_for_inference(module)}) {
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(matches(output_of(frozen, input), output_of(module, input), 1e-5));
    EXPECT_FALSE(output_of(frozen, input).requires_grad());
  }
  EXPECT_TRUE(module.parameters()[0].requires_grad());
  module.train();
  EXPECT_TRUE(throws([&] { jit::freeze(module); }, {"freeze", "eval()"}));
}

INSTANTIATE_TEST_SUITE_P(Classifier, EachFormat,
                         testing::Values("traced.pt", "scripted.pt", "exported.pt2", "decomposed.pt2"),
                         [](const auto& info) { return info.param.substr(0, info.param.find('.')); });

TEST(LoadedModule, ScriptedCodeFollowsTrainAndEval) {
  jit::Module module = load_sample("classifier.scripted.pt");
  const Tensor input = randn({8, 4});
  const Tensor batches = module.buffers().back();
  output_of(module, input);
  EXPECT_FALSE(module.is_training());
  EXPECT_EQ(batches.item<int64_t>(), 0);
  module.train();
  EXPECT_FALSE(output_of(module, input).equal(output_of(module, input)));
  EXPECT_EQ(batches.item<int64_t>(), 2);
}

TEST(LoadedModule, HasOtherMethodsAndKeepsItsState) {
  const NoGradGuard no_grad;
  const jit::Module module = load_sample("stream.scripted.pt");
  const Tensor input = randn({1, 3});
  const IValue first = module.forward({input});
  std::stringstream stream;
  module.save(stream);
  const jit::Module saved = jit::load(stream);
  const jit::Module clone = module.clone();
  const IValue second = module.forward({input});
  EXPECT_TRUE(agrees(saved.forward({input}), second));
  EXPECT_TRUE(agrees(clone.forward({input}), second));

  EXPECT_EQ(module.attr("history").toTensorList().size(), 2);
  EXPECT_EQ(module.run_method("reset", 5).toInt(), 2);
  EXPECT_EQ(module.get_method("reset")({}, {{"calls", 7}}).toInt(), 5);
  jit::Stack stack;
  module.get_method("reset").run(stack);
  EXPECT_EQ(stack.at(0).toInt(), 7);
  EXPECT_TRUE(agrees(module.forward({input}).toTuple()->elements()[0], first.toTuple()->elements()[0]));
  EXPECT_EQ(str(module.get_method("reset").function().getSchema()), "reset(self, calls: int = 0) -> int");
  EXPECT_FALSE(module.find_method("rewind"));
  EXPECT_TRUE(throws([&] { module.run_method("rewind"); }, {"no method 'rewind'", "'reset'"}));
}

TEST(LoadedModule, ChecksTheArgumentsOfTorchScript) {
  jit::Module module = load_sample("language.scripted.pt");
  const Tensor x = ones({2, 3});
  EXPECT_TRUE(throws([&] { module.forward({x}); }, {"forward", "the input n is missing", "x: Tensor, n: int"}));
  EXPECT_TRUE(throws([&] { module.forward({x, 1, 2, "a", 4}); }, {"at most 4 inputs, not 5"}));
  EXPECT_TRUE(throws([&] { module.forward({x, 1.5}); }, {"the input n must be int, not float"}));
  EXPECT_TRUE(throws([&] { module.forward({x, 1}, {{"n", 1}}); }, {"n is given twice"}));
  EXPECT_TRUE(throws([&] { module.forward({x, 1}, {{"m", 1}}); }, {"no input called m"}));
  EXPECT_TRUE(throws([&] { module.forward({x, -4}); }, {"raises ValueError: n is -4", "in forward, at line"}));
  EXPECT_TRUE(agrees(module.forward({x, 3}, {{"scale", 2}}), module.forward({x, 3, 2.0})));
  const std::vector<IValue> inputs{x, 3};
  EXPECT_TRUE(agrees(module.forward({IValue(inputs)}), module.forward(inputs)));

  EXPECT_EQ(module.attr("limit").toInt(), 3);
  EXPECT_TRUE(throws([&] { module.setattr("limit", 4); }, {"limit is a constant"}));
  module.setattr("sizes", std::vector<int64_t>{9});
  c10::Dict<std::string, int64_t> names;
  names.insert("one", 4);
  module.setattr("names", names);
  EXPECT_TRUE(module.attr("names").toGenericDict().at("one").isDouble());
  EXPECT_TRUE(throws([&] { module.setattr("sizes", std::vector{0.5}); }, {"List[int]"}));
}

TEST(LoadedModule, KeepsTiedWeightsTied) {
  for (const char* name : {"gpt2.traced.pt", "gpt2.exported.pt2"}) {
    const jit::Module module = load_sample(name);
    std::stringstream stream;
    module.save(stream);
    for (const jit::Module& each : {module, module.clone(), jit::load(stream)}) {
      const jit::Module model = each.attr("model").toModule();
      const Tensor head = model.attr("lm_head").toModule().attr("weight").toTensor();
      EXPECT_TRUE(head.is_same(model.attr("transformer").toModule().attr("wte").toModule().attr("weight").toTensor()));
      EXPECT_EQ(std::ranges::count_if(each.parameters(), [&](const Tensor& other) { return other.is_same(head); }), 1);
    }
  }
}

TEST(LoadedModule, CompilesTheSizeArithmeticOfATraceWithoutBreaks) {
  const NoGradGuard no_grad;
  const auto fast = compile(load_sample("vit.traced.pt"), CompileOptions().fullgraph(true));
  const auto sized = compile(load_bytes(zip_of(script_of(R"(    y = torch.relu(x)
    n = torch.mul(ops.prim.NumToTensor(torch.size(y, 0)), ops.prim.NumToTensor(2))
    return torch.exp(torch.view(y, [int(n), -1])))"))),
                             CompileOptions().fullgraph(true));
  for (int i = 0; i < 2; ++i) {
    fast(randn({2, 3, 8, 8}));
    EXPECT_TRUE(matches(sized(zeros({2, 4})).toTensor(), ones({4, 2})));
  }
  EXPECT_EQ(fast.stats().breaks + sized.stats().breaks, 0);
}

TEST(LoadedModule, FreesEachTensorAfterItsLastUse) {
  std::string body = "    v0 = x\n";
  for (int i = 0; i < 40; ++i)
    body +=
        str("    if True:\n      v", i + 1, " = torch.add(v", i, ", 1)\n    else:\n      v", i + 1, " = v", i, '\n');
  cpu::empty_cache();
  const size_t before = cpu::memory_allocated();
  EXPECT_TRUE(matches(run_script(body + "    return torch.mean(v40)", zeros(1 << 18)).toTensor(), full({}, 40.0)));
  EXPECT_LE(cpu::memory_allocated() + cpu::memory_cached() - before, 4 << 20);
}

TEST(LoadedModule, HoldsTensorsThatAProgramRegisters) {
  jit::Module inner("Inner");
  inner.register_buffer("mean", ones(2));
  jit::Module module("Container");
  module.register_parameter("weight", zeros(3).requires_grad_(), false);
  module.register_attribute("sizes", c10::ListType::ofInts(), std::vector<int64_t>{1, 2});
  module.register_module("inner", inner);
  EXPECT_TRUE(throws([&] { inner.register_module("outer", module); }, {"would contain itself"}));
  const ScratchFolder folder;
  module.save(folder / "container.pt");
  const jit::Module loaded = jit::load(folder / "container.pt");
  EXPECT_EQ(names_of(loaded.named_attributes()), (Names{"weight", "sizes", "inner", "inner.mean"}));
  EXPECT_EQ(loaded.attr("sizes").toIntVector(), (std::vector<int64_t>{1, 2}));
  EXPECT_EQ(io::load(folder / "container.pt").keys(), (Names{"weight", "inner.mean"}));
}

TEST(LoadedModule, ReadsLibTorchsArchivesAndScriptedSubmodules) {
  EXPECT_EQ(jit::load(source_path("tests/io/files/libtorch.list.pt")).attr("0").toTensor().numel(),
            io::load(source_path("tests/io/files/libtorch.list.pt"))["0"].numel());
  const jit::Module head = load_sample("classifier.scripted.pt").attr("head").toModule();
  std::stringstream stream;
  head.save(stream);
  EXPECT_EQ(head.type()->name()->name(), "Linear");
  const Tensor input = randn({2, 6});
  EXPECT_TRUE(matches(output_of(jit::load(stream), input), linear(input, head.parameters()[0], head.parameters()[1])));
  EXPECT_TRUE(throws([&] { load_sample("classifier.exported.pt2").children()[0].save(stream); }, {"save the whole"}));
}

TEST(LoadedModuleThreads, ShareOneStatelessModule) {
  for (const char* name : {"bert.traced.pt", "tagger.scripted.pt", "llama.exported.pt2"}) {
    const Recording recording(sample_path(name));
    const jit::Module module = load_sample(name);
    const jit::Module frozen = jit::freeze(module);
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int number = 0; number < 4; ++number) {
      threads.emplace_back([&, number] {
        const AutoGradMode mode(number < 2);
        for (const RecordedCall& call : recording.calls) {
          for (const jit::Module& each : {module, frozen, frozen})
            EXPECT_TRUE(agrees(each.forward(call.inputs), call.output));
        }
      });
    }
  }
}

}  // namespace
}  // namespace wick::test
