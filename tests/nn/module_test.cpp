#include <wick/nn.h>
#include <wick/ops.h>

#include "tests/support/assertions.h"
#include "tests/support/mirror_device.h"

namespace wick::test {
namespace {

using Names = std::vector<std::string>;

struct BlockImpl : nn::Cloneable<BlockImpl> {
  BlockImpl() { BlockImpl::reset(); }

  void reset() override {
    scale = register_parameter("scale", ones({1}));
    calls = register_buffer("calls", zeros({}, kLong));
    fc = register_module("fc", nn::Linear(2, 3));
    norm = register_module("norm", nn::BatchNorm1d(3));
  }
  Tensor forward(const Tensor& x) { return norm(fc(x)) * scale; }

  Tensor scale;
  Tensor calls;
  nn::Linear fc{nullptr};
  nn::BatchNorm1d norm{nullptr};
};
WICK_MODULE(Block);

TEST(Module, ListsItsTreeInTheOrderOfRegistration) {
  const auto root = std::make_shared<nn::Module>();
  const Block block(root->register_module("block", Block()));
  root->register_parameter("absent", Tensor());
  root->register_parameter("frozen", ones({2}), /*requires_grad=*/false);

  EXPECT_EQ(root->named_parameters().keys(), (Names{"frozen", "block.scale", "block.fc.weight", "block.fc.bias",
                                                    "block.norm.weight", "block.norm.bias"}));
  EXPECT_EQ(block->named_buffers().keys(),
            (Names{"calls", "norm.running_mean", "norm.running_var", "norm.num_batches_tracked"}));
  EXPECT_EQ(root->named_modules("net").keys(), (Names{"net", "net.block", "net.block.fc", "net.block.norm"}));
  EXPECT_EQ(block->named_children().keys(), (Names{"fc", "norm"}));
  EXPECT_EQ(block->parameters(/*recurse=*/false).size(), 1U);
  EXPECT_TRUE(root->named_parameters()["block.fc.weight"].is_same(block->fc->weight));
  EXPECT_FALSE(root->parameters()[0].requires_grad());
  EXPECT_TRUE(root->parameters()[1].requires_grad());
}

TEST(Module, ListsWhatIsSharedOnce) {
  nn::Module root;
  const nn::Linear shared(2, 2);
  root.register_module("a", shared);
  root.register_module("b", shared);
  root.register_parameter("tied", shared->weight);
  EXPECT_EQ(root.named_parameters().keys(), (Names{"tied", "a.bias"}));
  EXPECT_EQ(root.children().size(), 1U);
}

TEST(Module, RefusesBadRegistrations) {
  Block block;
  EXPECT_TRUE(throws([&] { block->register_parameter("a.b", ones({1})); }, {"register_parameter", "'a.b'"}));
  EXPECT_TRUE(throws([&] { block->register_buffer("", ones({1})); }, {"register_buffer", "not empty"}));
  EXPECT_TRUE(throws([&] { block->register_buffer("fc", ones({1})); }, {"already has", "'fc'"}));
  EXPECT_TRUE(throws([&] { block->register_parameter("count", ones({1}, kLong)); }, {"register_parameter"}));
  EXPECT_TRUE(throws([&] { block->register_module("none", std::shared_ptr<nn::Module>()); }, {"null"}));
  EXPECT_TRUE(throws([&] { block->register_module("none", nn::Linear(nullptr)); }, {"LinearImpl", "empty"}));
  EXPECT_TRUE(throws([&] { block->fc->register_module("parent", block); }, {"contain itself"}));
  EXPECT_TRUE(throws([&] { block->replace_module("missing", nn::ReLU()); }, {"replace_module", "'missing'"}));
  EXPECT_TRUE(throws([&] { nn::Module().modules(); }, {"shared_ptr"}));
  EXPECT_EQ(block->parameters().size(), 5U);
}

TEST(Module, ReplacesAndRemovesChildren) {
  Block block;
  block->fc = block->replace_module("fc", nn::Linear(7, 3));
  block->unregister_module("norm");
  EXPECT_EQ(block->named_parameters().keys(), (Names{"scale", "fc.weight", "fc.bias"}));
  EXPECT_EQ(block->parameters()[1].size(1), 7);
}

TEST(Module, AppliesToChildrenFirst) {
  Block block;
  Names visited;
  block->apply([&](const std::string& name, nn::Module& /*module*/) { visited.push_back(name); }, "b");
  EXPECT_EQ(visited, (Names{"b.fc", "b.norm", "b"}));

  block->apply([](nn::Module& module) {
    if (auto* linear = module.as<nn::Linear>()) nn::init::constant_(linear->bias, 4);
  });
  EXPECT_TRUE(holds(block->fc->bias, {4, 4, 4}));
}

TEST(Module, ModeAndZeroGradReachTheWholeTree) {
  Block block;
  block->eval();
  EXPECT_FALSE(block->norm->is_training());
  block(noise({4, 2})).sum().backward();
  block->train();
  EXPECT_TRUE(block->norm->is_training());

  EXPECT_TRUE(holds(block->norm->bias.grad(), {4, 4, 4}));
  block->zero_grad(/*set_to_none=*/false);
  EXPECT_TRUE(holds(block->norm->bias.grad(), {0, 0, 0}));
  block->zero_grad();
  EXPECT_FALSE(block->norm->bias.grad().defined());
}

TEST(Module, ConvertsFloatingTensorsAndGradientsInPlace) {
  Block block;
  const Tensor handle = block->fc->weight;
  const Reals before = values_of(handle);
  block(noise({4, 2})).sum().backward();

  block->to(kDouble);
  EXPECT_EQ(handle.scalar_type(), kDouble);
  EXPECT_TRUE(holds(handle, before));
  EXPECT_EQ(handle.grad().scalar_type(), kDouble);
  EXPECT_EQ(block->norm->running_var.scalar_type(), kDouble);
  EXPECT_EQ(block->calls.scalar_type(), kLong);
  block(noise({4, 2}, 0, kDouble)).sum().backward();
  EXPECT_TRUE(holds(block->norm->bias.grad(), {8, 8, 8}));
  EXPECT_TRUE(throws([&] { block->to(kInt); }, {"Module::to", "int32"}));
}

TEST(Module, BecomesComplexAndThenKeepsItsImaginaryParts) {
  nn::Linear layer(2, 1);
  layer->to(kComplexFloat);
  imag(layer->bias.detach()).fill_(3);
  layer->to(kDouble);
  EXPECT_EQ(layer->weight.scalar_type(), kComplexDouble);
  EXPECT_TRUE(holds(imag(layer(ones({2}, kComplexDouble))), {3}));
}

TEST(Module, RunsOnAnotherDevice) {
  Block block;
  const Tensor expected = block(noise({4, 2}));
  block->to(mirror_device(1));
  EXPECT_EQ(block->calls.device(), mirror_device(1));
  const Tensor result = block(noise({4, 2}).to(mirror_device(1)));
  EXPECT_TRUE(matches(result, expected));
  result.sum().backward();
  block->cpu();
  EXPECT_TRUE(block->fc->weight.grad().is_cpu());
}

TEST(Module, ACloneIsEqualAndIndependent) {
  Block block;
  block(noise({4, 2}));
  block->eval();
  block->fc->bias.requires_grad_(false);
  Block copy(std::dynamic_pointer_cast<BlockImpl>(block->clone()));
  const Tensor expected = block(noise({4, 2}, 1));
  EXPECT_FALSE(copy->fc->bias.requires_grad());
  EXPECT_TRUE(copy->named_parameters()["fc.weight"].is_same(copy->fc->weight));

  for (const Tensor& parameter : block->parameters()) nn::init::zeros_(parameter);
  block->norm->running_mean.fill_(9);
  EXPECT_TRUE(matches(copy(noise({4, 2}, 1)), expected));
  EXPECT_EQ(block->clone(mirror_device())->parameters().back().device(), mirror_device());
}

TEST(Module, SaysWhyItCannotBeCloned) {
  EXPECT_TRUE(throws([] { nn::Module("Plain").clone(); }, {"Plain", "Cloneable"}));
  Block block;
  block->register_parameter("late", ones({1}));
  EXPECT_TRUE(throws([&] { block->clone(); }, {"clone", "reset()"}));
}

TEST(Module, PrintsItsTree) {
  nn::Module root("Net");
  root.register_module("fc", nn::Linear(2, 3));
  root.register_module("tail", nn::Sequential(nn::ReLU(), nn::Dropout(0.25)));
  EXPECT_EQ(str(root),
            "Net(\n"
            "  (fc): torch::nn::Linear(in_features=2, out_features=3, bias=true)\n"
            "  (tail): torch::nn::Sequential(\n"
            "    (0): torch::nn::ReLU()\n"
            "    (1): torch::nn::Dropout(p=0.25, inplace=false)\n"
            "  )\n"
            ")");
  EXPECT_EQ(nn::Linear(1, 1)->name(), "torch::nn::LinearImpl");
}

TEST(OrderedDict, KeepsItsOrderThroughErasure) {
  OrderedDict<std::string, int> dict{{"c", 1}, {"a", 2}, {"b", 3}};
  dict.erase("c");
  dict.insert("c", 4);
  EXPECT_EQ(dict.keys(), (Names{"a", "b", "c"}));
  EXPECT_EQ(dict["b"], 3);
  EXPECT_EQ(dict.find("d"), nullptr);
  EXPECT_TRUE(throws([&] { dict["d"]; }, {"'d'"}));
  EXPECT_TRUE(throws([&] { dict.insert("a", 0); }, {"'a' already exists"}));
  EXPECT_TRUE(throws([&] { dict[3]; }));
}

}  // namespace
}  // namespace wick::test
