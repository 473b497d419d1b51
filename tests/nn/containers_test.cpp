#include <wick/nn.h>
#include <wick/ops.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

struct Scale : nn::Module {
  static Tensor forward(const Tensor& x, double factor = 2) { return x * factor; }
};

struct Total : nn::Module {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): LibTorch programs take tensors by value
  double forward(Tensor x) const { return x.mul_(sign).sum().item<double>(); }

  int sign = 1;
};

nn::Linear doubler() {
  nn::Linear layer(nn::LinearOptions(1, 1).bias(false));
  nn::init::constant_(layer->weight, 2);
  return layer;
}

TEST(Sequential, ChainsItsModulesInOrder) {
  nn::Sequential chain(doubler(), nn::Functional([](const Tensor& x) { return x - 3; }), nn::ReLU());
  EXPECT_TRUE(holds(chain->forward(make({1, 4}, {2, 1})), {0, 5}));
  EXPECT_TRUE(holds(chain->at<nn::LinearImpl>(0).weight, {2}));
  EXPECT_EQ(chain->named_parameters().front().key(), "0.weight");
}

TEST(Sequential, NamesNestsAndExtends) {
  nn::Sequential inner({{"first", doubler()}, {"second", doubler()}});
  nn::Sequential outer;
  outer->push_back("inner", inner);
  outer->extend(*outer);
  EXPECT_TRUE(holds(outer(make({1})), {16}));
  EXPECT_EQ(outer->named_parameters().back().key(), "inner.second.weight");
}

TEST(Sequential, PassesAnyArgumentsAndResults) {
  nn::Sequential chain(Scale{}, Scale{}, Total{});
  EXPECT_EQ(chain->forward<double>(make({1, 2})), 12);
  EXPECT_EQ(chain->forward<double>(make({1, 2}), 10.0), 60);
  EXPECT_TRUE(throws([&] { chain->forward(make({1})); }, {"double", "wick::Tensor"}));
  EXPECT_TRUE(throws([&] { chain->forward<double>(make({1}), 10); }, {"int", "double"}));
  EXPECT_TRUE(throws([&] { chain->forward<double>(); }, {"Scale", "0 arguments"}));
}

TEST(Sequential, RefusesWhatItDoesNotHold) {
  nn::Sequential chain;
  EXPECT_TRUE(throws([&] { chain(make({1})); }, {"Sequential", "no modules"}));
  chain->push_back(nn::ReLU());
  EXPECT_TRUE(throws([&] { chain[1]; }, {"no position 1"}));
  EXPECT_TRUE(throws([&] { chain->at<nn::LinearImpl>(0); }, {"ReLUImpl", "LinearImpl"}));
  EXPECT_TRUE(throws([&] { chain->push_back(nn::AnyModule()); }, {"empty"}));
  EXPECT_EQ(chain->size(), 1U);
}

TEST(Sequential, RunsTheChildrenThatItLists) {
  nn::Sequential chain(doubler(), doubler());
  nn::init::constant_(chain->replace_module("1", doubler())->weight, 5);
  EXPECT_TRUE(holds(chain(make({1})), {10}));
  EXPECT_TRUE(throws([&] { chain->replace_module("1", nn::ReLU()); }, {"replace_module", "ReLUImpl"}));
  EXPECT_EQ(chain->parameters().size(), 2U);
  chain->unregister_module("0");
  EXPECT_TRUE(holds(chain(make({1})), {5}));
}

TEST(Sequential, ACloneSharesWithinItselfOnly) {
  const nn::Linear twice = doubler();
  nn::Sequential chain(twice, nn::Dropout(1.0), twice);
  chain->eval();
  nn::Sequential copy(std::dynamic_pointer_cast<nn::SequentialImpl>(chain->clone()));
  ASSERT_EQ(copy->parameters().size(), 1U);
  nn::init::constant_(copy->parameters()[0], 3);
  EXPECT_TRUE(holds(copy(make({1})), {9}));
  EXPECT_TRUE(holds(chain(make({1})), {4}));
}

TEST(AnyModule, SharesTheModuleOfAHolder) {
  const nn::Linear layer = doubler();
  nn::AnyModule any(layer);
  nn::AnyModule copy = any.clone();
  nn::init::constant_(layer->weight, 7);
  EXPECT_TRUE(holds(any.forward(make({1})), {7}));
  EXPECT_TRUE(holds(copy.forward(make({1})), {2}));
  EXPECT_EQ(any.get<nn::Linear>().ptr(), layer.ptr());
}

}  // namespace
}  // namespace wick::test
