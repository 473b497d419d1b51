#include "tests/support/assertions.h"

#include <wick/autograd.h>
#include <wick/ops.h>
#include <wick/optim.h>

// In-place writes, alone and through views.

namespace wick::test {
namespace {

using Inputs = std::vector<Tensor>;

Tensor float_leaf(const Reals& values) { return make(values).requires_grad_(); }

/// Checks first and second derivatives at a [3, 4] and a [3] input, with the first laid out in both orders.
testing::AssertionResult differentiates(const autograd::CheckedFunction& function) {
  for (const Tensor& matrix : {noise({3, 4}, 1, kDouble), noise({4, 3}, 1, kDouble).t().detach()}) {
    const Inputs inputs{matrix.requires_grad_(), noise({3}, 2, kDouble).requires_grad_()};
    if (!gradcheck(function, inputs) || !gradgradcheck(function, inputs)) return testing::AssertionFailure();
  }
  return testing::AssertionSuccess();
}

TEST(Versions, AreSharedByViewsAndDetachButNotByData) {
  const Tensor x = zeros({2, 2});
  const int64_t start = x._version();
  x[0].add_(1);
  x.detach().t().zero_();
  EXPECT_EQ(x._version(), start + 2);
  x.data()[0].add_(1);
  x.clone().add_(1);
  EXPECT_EQ(x._version(), start + 2);
}

TEST(Versions, CatchAnOverwrittenInputAndNameBothOperators) {
  const Tensor x = float_leaf({1, 2});
  const Tensor factor = make({3, 4});
  const Tensor loss = (x * factor).sum();
  factor[1].add_(1);
  EXPECT_TRUE(throws([&] { loss.backward(); }, {"[2]", "saved by mul", "add_"}));
}

TEST(Versions, CatchEveryKindOfWriteToASavedOutput) {
  const std::vector<std::function<void(Tensor)>> writes{[](const Tensor& y) { y.mul_(2); },
                                                        [](const Tensor& y) { y.detach()[1].zero_(); },
                                                        [](const Tensor& y) { y.detach().copy_(ones({2}, kDouble)); },
                                                        [](const Tensor& y) { y.detach().normal_(); },
                                                        [](const Tensor& y) {
                                                          Tensor out = y.detach();
                                                          neg_out(out, ones({2}, kInt));
                                                        },
                                                        [](const Tensor& y) {
                                                          const NoGradGuard off;
                                                          y.add_(1);
                                                        }};
  for (const auto& write : writes) {
    const Tensor y = float_leaf({1, 2}).exp();
    const Tensor loss = y.sum();
    write(y);
    EXPECT_TRUE(throws([&] { loss.backward(); }, {"saved by exp"}));
  }
}

TEST(Versions, IgnoreAWriteToWhatNoNeededFormulaReads) {
  const Tensor x = float_leaf({1, 2});
  const Tensor y = x + 1;
  const Tensor loss = (y * make({3, 4})).sum();
  y.mul_(100);
  loss.backward();
  EXPECT_TRUE(holds(x.grad(), {3, 4}));
}

TEST(InPlace, RefusesALeafAndItsViews) {
  const Tensor x = float_leaf({1, 2});
  EXPECT_TRUE(throws([&] { x.add_(1); }, {"add_", "leaf", "NoGradGuard"}));
  EXPECT_TRUE(throws([&] { x[0].zero_(); }, {"leaf"}));
  EXPECT_TRUE(throws([&] { x.resize_({3}); }, {"resize_"}));
  EXPECT_TRUE(throws([&] { x.unsqueeze_(0); }, {"leaf"}));
  EXPECT_TRUE(holds(x, {1, 2}));
}

TEST(InPlace, LeavesTheGraphAsItWasWhenItThrows) {
  const Tensor x = float_leaf({1, 2});
  const Tensor y = x.exp();
  EXPECT_TRUE(throws([&] { y.mul_(float_leaf({1, 2, 3})); }));
  y.sum().backward();
  EXPECT_TRUE(matches(x.grad(), y));
}

TEST(InPlace, KeepsTheOldValueForTheGradient) {
  EXPECT_TRUE(differentiates([](const Inputs& in) { return in[0].clone().sin_().mul_(in[1].unsqueeze(1)).exp_(); }));
  EXPECT_TRUE(differentiates([](const Inputs& in) {
    const Tensor y = in[0].clone();
    return y.mul_(y);
  }));
}

TEST(InPlace, BringsAPlainTensorIntoTheGraph) {
  const Tensor x = float_leaf({1, 2});
  const Tensor buffer = zeros({2, 2}, kDouble);
  const Tensor earlier_view = buffer.t();
  buffer[1] = x * 3;
  EXPECT_TRUE(buffer.requires_grad() && earlier_view.requires_grad());
  earlier_view[0].sum().backward();
  EXPECT_TRUE(matches(x.grad(), make({3, 0})));
}

TEST(InPlace, ToAnIntegerTensorRecordsNothing) {
  const Tensor integers = zeros({2}, kInt).copy_(float_leaf({1, 2}));
  EXPECT_FALSE(integers.requires_grad());
}

TEST(InPlace, ChangesOfShapeAreDifferentiated) {
  EXPECT_TRUE(differentiates([](const Inputs& in) { return (in[0] * 2).t_().unsqueeze_(0).mul_(in[1]).squeeze_(); }));
}

TEST(ViewWrites, ReachTheBaseAndViewsTakenEarlier) {
  const Tensor x = float_leaf({1, 2, 3, 4});
  const Tensor scale = float_leaf({10, 20});
  const Tensor base = x * 3;
  const Tensor tail = base.narrow(0, 2, 2);
  base.narrow(0, 1, 2).mul_(scale);
  tail.sum().backward();
  EXPECT_TRUE(holds(x.grad(), {0, 0, 60, 3}));
  EXPECT_TRUE(holds(scale.grad(), {0, 9}));
}

TEST(ViewWrites, WorkThroughChainsOfViews) {
  EXPECT_TRUE(differentiates([](const Inputs& in) {
    const Tensor base = in[0].clone();
    base.t().slice(0, 1, 4, 2).unsqueeze(0).mul_(in[1]);
    base.diagonal(1).sin_();
    base[0].fill_(in[1][2]);
    return base;
  }));
}

TEST(ViewWrites, LeaveTheWrittenViewAndStaleOnesUsable) {
  EXPECT_TRUE(differentiates([](const Inputs& in) {
    const Tensor base = in[0].clone();
    const Tensor repeated = base.select(1, 3).expand({3, 3});
    const Tensor windows = base[1].unfold(0, 2, 1);
    const Tensor column = base.select(1, 3).mul_(in[1]);
    return (repeated * column) + windows.sum(1);
  }));
}

TEST(ViewWrites, FollowAWriteToTheBase) {
  EXPECT_TRUE(differentiates([](const Inputs& in) {
    const Tensor base = in[0].clone();
    Tensor column = base.select(1, 2);
    base.mul_(in[1].view({3, 1}));
    return column;
  }));
}

TEST(ViewWrites, MayReadAnotherPartOfTheBase) {
  EXPECT_TRUE(differentiates([](const Inputs& in) {
    const Tensor base = in[0].clone();
    base.select(1, 0).add_(base.select(1, 1) + in[1]);
    base.select(1, 2).copy_(base.select(1, 0));
    return base;
  }));
}

TEST(ViewWrites, WorkOnABaseWithGapsAndAnOffset) {
  EXPECT_TRUE(differentiates([](const Inputs& in) {
    const Tensor base = zeros({5, 9}, kDouble).narrow(0, 1, 3).slice(1, 1, 9, 2).detach();
    base.add_(in[0]).select(1, 1).mul_(in[1]);
    return base;
  }));
}

TEST(ViewWrites, OfAGradientToAViewTakenWithoutGradientsAreRefused) {
  const Tensor base = float_leaf({1, 2}) * 2;
  Tensor view;
  {
    const NoGradGuard off;
    view = base[0];
  }
  EXPECT_TRUE(throws([&] { view.mul_(float_leaf({3})[0]); }, {"mul_", "view"}));

  EXPECT_TRUE(holds(base, {2, 4}));
}

TEST(ViewWrites, OfAnythingAreRefusedIfSuchAViewHidesAHistory) {
  const Tensor x = float_leaf({1, 2});
  for (const Tensor& base : {x, x * 1}) {
    Tensor view;
    {
      const NoGradGuard no_grad;
      view = base.unsqueeze(0).slice(1, 1);
      view.mul_(1);
    }
    EXPECT_TRUE(throws([&] { view.mul_(5); }, {"mul_", "gradients were off"}));
    EXPECT_TRUE(throws([&] { view[0].zero_(); }, {"zero_", "gradients were off"}));
    EXPECT_TRUE(throws([&] { ones_out(view, {1, 1}); }, {"ones_out", "gradients were off"}));
    EXPECT_TRUE(holds(base, {1, 2}));
    EXPECT_FALSE(view.detach().mul_(1).requires_grad());
  }
}

TEST(SetData, KeepsAGraphThatExistsOrRefusesIt) {
  const Tensor x = float_leaf({1, 2});
  const Tensor first = (x * 2).sum();
  const Tensor second = (x * 3).sum();
  x.set_data(make({3, 4}, kHalf));
  first.backward();
  EXPECT_TRUE(matches(x.grad(), make({2, 2}, kHalf)));
  x.set_data(make({3, 4, 5}));
  EXPECT_TRUE(throws([&] { second.backward(); }, {"backward", "[2]", "[3]", "set_data"}));
}

TEST(Versions, NameAnOptimizerStepAsWhatItIs) {
  const Tensor x = float_leaf({1, 2});
  const Tensor loss = (x * x).sum();
  loss.backward({}, /*retain_graph=*/true);
  optim::SGD({x}, 0.1).step();
  EXPECT_TRUE(throws([&] { loss.backward(); }, {"saved by mul", "by sgd_step; call backward before that"}));
}

TEST(SetData, SwapsTheElementsOfALeaf) {
  const Tensor x = float_leaf({1, 2});
  (x * x).sum().backward();
  x.mutable_grad().reset();
  x.set_data(make({3, 4, 5}, kDouble));
  (x * x).sum().backward();
  EXPECT_TRUE(matches(x.grad(), make({6, 8, 10}, kDouble)));
}

}  // namespace
}  // namespace wick::test
