#include <wick/core/grad_mode.h>
#include <wick/ops.h>
#include <wick/optim.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

using namespace optim;

Tensor parameter() { return ones({1}, requires_grad()); }

template <class Options>
OptimizerParamGroup group_of(const Tensor& tensor, const Options& options) {
  return {{tensor}, std::make_unique<Options>(options)};
}

TEST(Optimizer, GroupsInheritTheOptionsThatTheyLeaveUnset) {
  const std::array x{parameter(), parameter(), parameter()};
  SGD sgd({OptimizerParamGroup({x[0]}), group_of(x[1], SGDOptions(0.25))}, SGDOptions(0.5).weight_decay(1));
  sgd.add_param_group(group_of(x[2], SGDOptions(0.25).weight_decay(0)));
  (x[0] + x[1] + x[2]).backward();
  sgd.step();
  EXPECT_TRUE(holds(cat(x), {0, 0.5, 0.75}));

  const Adam adam({group_of(x[0], AdamOptions().eps(0.5))}, AdamOptions(0.125).eps(0.25));
  const auto& options = static_cast<const AdamOptions&>(adam.param_groups()[0].options());
  EXPECT_EQ(options.lr(), 0.125);
  EXPECT_EQ(options.eps(), 0.5);
}

TEST(Optimizer, ANewLearningRateHoldsFromTheNextStep) {
  const Tensor x = parameter();
  SGD sgd({x}, 1);
  x.sum().backward();
  sgd.param_groups()[0].options().set_lr(0.25);
  sgd.step();
  EXPECT_TRUE(holds(x, {0.75}));
  EXPECT_EQ(sgd.defaults().get_lr(), 1);
}

TEST(Optimizer, SkipsAParameterWithoutAGradient) {
  const Tensor x = parameter();
  AdamW adam({x}, AdamWOptions(0.5).weight_decay(1));
  adam.step();
  EXPECT_TRUE(holds(x, {1}));
  EXPECT_TRUE(adam.state().empty());
}

TEST(Optimizer, RunsAClosureWithGradientsOn) {
  const Tensor x = parameter();
  SGD sgd({x}, 0.5);
  const NoGradGuard no_grad;
  const Tensor loss = sgd.step([&] {
    Tensor tripled = 3 * x;
    tripled.backward();
    return tripled;
  });
  EXPECT_TRUE(holds(loss, {3}));
  EXPECT_TRUE(holds(x, {-0.5}));
}

TEST(Optimizer, AStepCountsAsAWriteToWhatAGraphSaved) {
  const Tensor x = parameter();
  const Tensor loss = x * x;
  loss.backward({}, /*retain_graph=*/true);
  SGD({x}, 0.5).step();
  EXPECT_TRUE(throws([&] { loss.backward(); }, {"sgd_step"}));
}

TEST(Optimizer, ZeroingCutsAGradientFromItsGraph) {
  const Tensor x = parameter();
  (x * x).backward({}, nullopt, /*create_graph=*/true);
  SGD({x}, 1).zero_grad(/*set_to_none=*/false);
  EXPECT_TRUE(holds(x.grad(), {0}));
  EXPECT_FALSE(x.grad().requires_grad());
}

TEST(Optimizer, RefusesParametersThatItCannotTrain) {
  const Tensor x = parameter();
  EXPECT_TRUE(throws([] { SGD(std::vector<Tensor>(), 1); }, {"no parameters", "register_module"}));
  EXPECT_TRUE(throws([] { SGD({Tensor()}, 1); }, {"undefined"}));
  EXPECT_TRUE(throws([&] { SGD({x * 2}, 1); }, {"result of an operator"}));
  EXPECT_TRUE(throws([&] { SGD({x}, 1).add_param_group(OptimizerParamGroup({x})); }, {"twice"}));
}

TEST(Optimizer, KnowsItsParametersAfterItsGroupsAreEdited) {
  const std::array x{parameter(), parameter(), parameter(), parameter()};
  SGD sgd({x[0]}, 1);
  const auto add = [&sgd](const Tensor& tensor) { sgd.add_param_group(OptimizerParamGroup({tensor})); };
  add(x[1]);
  sgd.param_groups().pop_back();
  add(x[1]);
  sgd.param_groups()[0].params().push_back(x[2]);
  EXPECT_TRUE(throws([&] { add(x[2]); }, {"twice"}));
  sgd.param_groups().push_back(group_of(x[3], SGDOptions(1)));
  EXPECT_TRUE(throws([&] { add(x[3]); }, {"twice"}));
  sgd.param_groups().erase(sgd.param_groups().begin());
  add(x[0]);
  EXPECT_EQ(sgd.size(), 3);
}

TEST(Optimizer, RefusesOptionsOutOfRange) {
  const Tensor x = parameter();
  EXPECT_TRUE(throws([&] { SGD({x}, -0.5); }, {"SGD", "lr is -0.5"}));
  EXPECT_TRUE(throws([&] { SGD({x}, SGDOptions(1).nesterov(true)); }, {"nesterov"}));
  EXPECT_TRUE(throws([&] { Adam({x}, AdamOptions().betas({0.9, 1})); }, {"Adam", "betas"}));
  EXPECT_TRUE(throws([&] { AdamW({group_of(x, AdamWOptions().eps(kNan))}); }, {"AdamW", "eps is nan"}));
  EXPECT_TRUE(throws([&] { Adam({group_of(x, SGDOptions(1))}); }, {"SGDOptions", "AdamOptions"}));
}

TEST(Optimizer, RefusesStateThatNoLongerFits) {
  const Tensor x = parameter();
  Adam adam({x});
  x.sum().backward();
  adam.step();
  x.set_data(ones({100}));
  x.mutable_grad() = ones({100});
  EXPECT_TRUE(throws([&] { adam.step(); }, {"Adam", "[100]", "exp_avg"}));
  EXPECT_TRUE(holds(x, Reals(100, 1)));
}

}  // namespace
}  // namespace wick::test
