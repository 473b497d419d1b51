// The TorchScript that the samples do not have: that of older versions, and what goes wrong in a call.

#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include "tests/jit/archives.h"

namespace wick::test {
namespace {

TEST(Script, OperatorsMeanWhatTheyDidInTheFilesVersion) {
  const Tensor seven = full(1, 7);
  EXPECT_TRUE(matches(run_script("    return torch.div(x, -2)", seven, 3).toTensor(), full(1, -3)));
  EXPECT_TRUE(matches(run_script("    return torch.div(x, 2.)", seven, 3).toTensor(), full(1, 3.5)));
  EXPECT_TRUE(matches(run_script("    return torch.div(x, 2)", seven, 4).toTensor(), full(1, 3.5)));
  EXPECT_EQ(run_script("    return torch.div(x, 2)", 7, 3).toDouble(), 3.5);
  EXPECT_EQ(run_script("    return torch.full([1], 7)", {}, 4).toTensor().scalar_type(), kFloat);
  EXPECT_EQ(run_script("    return torch.full([1], 7)", {}, 5).toTensor().scalar_type(), kLong);
  EXPECT_EQ(run_script("    return torch.linspace(0, 1)", {}, 7).toTensor().numel(), 100);
  EXPECT_TRUE(throws([] { run_script("    return x", {}, 11); }, {"version 11"}));
}

TEST(Script, AnOperatorThatWickLacksThrowsOnlyWhenItIsReached) {
  const jit::Module module = load_bytes(zip_of(script_of(R"(    if x:
      y = ops.torchvision.nms(torch.to_sparse(x))
    else:
      y = 3
    return y)")));
  EXPECT_EQ(jit::missing_operators(module), (std::vector<std::string>{"aten::to_sparse", "torchvision::nms"}));
  EXPECT_EQ(module.forward({false}).toInt(), 3);
  EXPECT_TRUE(throws([&] { module.forward({true}); }, {"aten::to_sparse: Wick lacks", "line 4 of code/__torch__.py"}));

  const jit::Module exported =
      load_bytes(edited("classifier.exported.pt2", "models/model.json", "aten.relu.", "my.fast_relu."));
  EXPECT_EQ(jit::missing_operators(exported), std::vector<std::string>{"my::fast_relu"});
  EXPECT_TRUE(throws([&] { exported.forward({ones({2, 4})}); }, {"my::fast_relu: Wick lacks", "the node 'relu'"}));
  EXPECT_TRUE(jit::missing_operators(load_sample("t5.decomposed.pt2")).empty());
}

TEST(Script, CannotOpenAFile) {
  const ScratchFolder folder;
  const std::string path = folder.write("secret", "12345678");
  for (const char* call :
       {"torch.from_file(x, False, 2)", "ops.aten.from_file(x, False, 2)", "(x).from_file(False, 2)"})
    EXPECT_TRUE(throws([&] { run_script(str("    return ", call), path); }, {"may not open files"}));
  EXPECT_TRUE(throws([&] { run_script("    return torch.save(1, x)", path); }, {"aten::save"}));
  EXPECT_EQ(bytes_in(path), "12345678");
}

TEST(Script, ErrorsOfValuesThrow) {
  for (const char* value :
       {"torch.floordiv(1, 0)", "[1][1]", "torch.pop([])", "{1: 2}[3]", "int(inf)", "int(\"a\")",
        "torch.mul([0], 9223372036854775807)", "torch.__lshift__(1, 64)", "torch.len(None)", "torch.format(\"{}\")",
        "torch.tensor([[1], [1, 2]])", "(3).size", "self.absent", "(self).absent()", "__torch__.absent(1)",
        "torch.slice([1], 0, 1, 0)", "torch.size()", "CONSTANTS.c0"})
    EXPECT_TRUE(throws([&] { run_script(str("    return ", value)); }, {"line 3"})) << value;
  EXPECT_TRUE(throws([] { run_script("    a, b, = [1]"); }, {"1 values where the model expects 2"}));
  EXPECT_EQ(run_script("    return torch.floordiv(-9223372036854775808, -1)").toInt(), INT64_MIN);
}

TEST(Script, FormatsWithPercentSigns) {
  EXPECT_EQ(run_script(R"(    return torch.percentFormat("%d%% %s %f", (1, "a", 0.5)))").toStringRef(),
            "1% a 0.500000");
  EXPECT_EQ(run_script(R"(    return torch.percentFormat("%d", 4))").toStringRef(), "4");
}

TEST(Script, RestoresGradModeAfterAnError) {
  const std::string body = "    with _3:\n      fixed = torch.mul(a, ";
  const jit::Module module =
      load_bytes(edited("language.scripted.pt", "code/__torch__/features.py", body, body + "None, "));
  EXPECT_TRUE(throws([&] { module.forward({ones({2, 3}), 3}); }, {"mul"}));
  EXPECT_TRUE(GradMode::is_enabled());
}

TEST(Script, AutocastAppliesWithinItsBlock) {
  const jit::Module module = load_bytes(
      edited("indirect.scripted.pt", "code/__torch__/features.py", "\"cpu\", None, False", "\"cpu\", None, True"));
  const Tensor x = full(2, 0.123);
  const auto error = (module.forward({x}).toTensor() - load_sample("indirect.scripted.pt").forward({x}).toTensor())
                         .abs()
                         .max()
                         .item<float>();
  EXPECT_GT(error, 1e-5);
  EXPECT_LT(error, 1e-2);
}

TEST(Script, CallsAndNestingHaveLimits) {
  EXPECT_TRUE(throws([] { run_script("    return (self).forward(x, )"); }, {"calls nest more than 1000 deep"}));
  const auto repeated = [](const std::string& piece) {
    std::string text;
    for (int i = 0; i < 20'000; ++i) text += piece;
    return text;
  };
  for (const std::string& value :
       {repeated("("), repeated("["), repeated("-"), repeated("not "), "x" + repeated(".a"), "x" + repeated("[0]"),
        "x" + repeated("+1"), repeated("torch.neg("), "annotate(" + repeated("List[")})
    EXPECT_TRUE(throws([&] { run_script("    return " + value); }, {"more than 200 deep"})) << value.substr(0, 20);
  std::string blocks;
  for (size_t indent = 4; indent < 300; ++indent) blocks += std::string(indent, ' ') + "if x:\n";
  EXPECT_TRUE(throws([&] { run_script(blocks); }, {"more than 200 deep"}));
}

TEST(Script, ValuesThatALoopNestsHaveALimit) {
  for (const char* step :
       {"x = [x]", "x = (x, 1)", "x = {1: x}", "y = []\n      _1 = torch.append(y, x)\n      x = y"}) {
    const std::string body = str("    for _0 in range(200000):\n      ", step, "\n    return ");
    EXPECT_EQ(run_script(body + '1').toInt(), 1) << step;
    EXPECT_TRUE(throws([&] { run_script(body + "str(x)"); }, {"values nest more than 100 deep"})) << step;
  }
}

TEST(Script, PrivateOperatorsEqualTheirPublicForms) {
  const Tensor x = randn({4, 4});
  const Tensor masked = cat({full({1, 4}, -INFINITY), x});
  const auto result = [](const std::string& value, const Tensor& input) {
    return run_script("    return torch." + value, input).toTensor();
  };
  EXPECT_TRUE(matches(result("_safe_softmax(x, -1)", masked), cat({zeros({1, 4}), x.softmax(-1)}), 1e-6));
  EXPECT_TRUE(matches(result("_grouped_mm(x, torch.stack([x, torch.neg(x)]), torch.tensor([1, 4]))", x),
                      cat({x.slice(0, 0, 1).mm(x), -x.slice(0, 1).mm(x)}), 1e-5));
  EXPECT_TRUE(matches(result("_trilinear(x, torch.stack([x]), x, [1, 3], [0], [1, 2], [2, 3])", x),
                      bilinear(x, x, x.unsqueeze(0)), 1e-5));
  EXPECT_TRUE(matches(result("_add_relu(x, x)", x), (2 * x).relu()));
  EXPECT_TRUE(matches(result("norm_except_dim(x, 2, 1)", x), x.norm(2, 0, true), 1e-6));
  EXPECT_TRUE(matches(result("_shape_as_tensor(x)", x), full(2, 4)));
  EXPECT_TRUE(matches(result("_unsafe_index(x, [None, torch.tensor([2])])", x), x.slice(1, 2, 3)));
  EXPECT_TRUE(matches(result("zero(x)", x), zeros({4, 4})));
  EXPECT_TRUE(matches(result("view(x, 3)", x), x.view(kInt)));
  EXPECT_TRUE(matches(result("to(x, None, 7, False, True)", x), x.to(kDouble)));
  EXPECT_EQ(result("empty_permuted([2, 3, 4], [2, 0, 1])", x).strides(), IntArrayRef({3, 1, 6}));
  const Tensor copy = result("transpose_copy(x, 0, 1)", x);
  EXPECT_TRUE(matches(copy, x.t()));
  EXPECT_FALSE(copy.is_alias_of(x));
  EXPECT_TRUE(throws([&] { result("_assert_async(torch.any(x), \"all zero\")", zeros(2)); }, {"all zero"}));
}

TEST(Script, ATraceFromAGpuRunsOnTheCpu) {
  const std::string code =
      R"(    return torch.add(torch.to(x, torch.device("cuda:0"), 6), torch.ones([1], dtype=None, layout=0, device=torch.device("cuda:0"))))";
  EXPECT_TRUE(holds(load_bytes(zip_of(script_of(code)), kCPU).forward({ones(1)}).toTensor(), {2}));
}

}  // namespace
}  // namespace wick::test
