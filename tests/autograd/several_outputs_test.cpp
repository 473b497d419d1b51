#include "tests/support/assertions.h"

#include <wick/autograd.h>
#include <wick/compile.h>
#include <wick/extension.h>
#include <wick/ops.h>

// Operators with more than one differentiable output.

namespace wick::test {
namespace {

/// Whether the latest run of a formula for `theta` was given the gradient of `y`.
bool saw_grad_y = false;

/// From polar coordinates to Cartesian ones. No formula names the gradient of `cosine`, and `is_right` is a mask.
constinit Op<std::tuple<Tensor, Tensor, Tensor, Tensor, Tensor>(const Tensor&, const Tensor&)> cartesian{
    "demo::cartesian(radius, theta) -> is_right, x, cosine, y, area",
    [](const Tensor& radius, const Tensor& /*theta*/) {
      const TensorSpec real = TensorSpec::dense(radius.sizes(), kDouble);
      return std::array{TensorSpec::dense(radius.sizes(), kBool), real, real, real, real};
    },
    Tags::None,
    gradient(
        "radius", "grad_x, grad_y, grad_area, radius, x, y",
        [](const Tensor& grad_x, const Tensor& grad_y, const Tensor& grad_area, const Tensor& radius, const Tensor& x,
           const Tensor& y) { return (((grad_x * x) + (grad_y * y)) / radius) + (2 * grad_area * radius); }),
    gradient("theta", "grad_x, grad_y, x, y",
             [](const Tensor& grad_x, const optional<Tensor>& grad_y, const Tensor& x, const Tensor& y) {
               saw_grad_y = grad_y.has_value();
               return grad_y ? (*grad_y * x) - (grad_x * y) : -grad_x * y;
             })};

/// `self` doubled and, unless that is omitted, tripled.
std::array<TensorSpec, 2> multiples_rule(const Tensor& self, bool omits) {
  const TensorSpec spec = self.spec().dense_like(self.scalar_type());
  return {spec, omits ? TensorSpec() : spec};
}

using MultiplesOp = Op<std::tuple<Tensor, Tensor>(const Tensor&, bool)>;

constinit MultiplesOp multiples{
    "demo::multiples(self, omits) -> twice, thrice", multiples_rule, Tags::None,
    gradient("self", "grad, grad_thrice", [](const Tensor& grad, const Tensor& grad_thrice) {
      return grad_thrice.defined() ? (2 * grad) + (3 * grad_thrice) : 2 * grad;
    })};
constinit MultiplesOp underived{"demo::underived(self, omits) -> twice, thrice", multiples_rule, Tags::None,
                                kNoDerivative};

constinit MultiplesOp by_terms{
    "demo::by_terms(self, omits) -> twice, thrice", multiples_rule, Tags::None,
    gradient("self", "grad_twice", [](const Tensor& grad) { return 2 * grad; }),
    // This term has a further dimension, as if the input had been broadcast.
    gradient("self", "grad_thrice", [](const Tensor& grad) { return stack({grad, grad, grad}); })};

class SeveralOutputs : public testing::Test {
 protected:
  SeveralOutputs() {
    cartesian.set_kernel(kCPU, [](const Tensor& is_right, const Tensor& x, const Tensor& cosine, const Tensor& y,
                                  const Tensor& area, const Tensor& radius, const Tensor& theta) {
      cosine.copy_(theta.cos());
      x.copy_(radius * cosine);
      y.copy_(radius * theta.sin());
      area.copy_(radius * radius);
      is_right.copy_(x > 0);
    });
    for (MultiplesOp* op : {&multiples, &underived, &by_terms}) {
      op->set_kernel(kCPU, [](const Tensor& twice, const Tensor& thrice, const Tensor& self, bool omits) {
        twice.copy_(self * 2);
        if (!omits) thrice.copy_(self * 3);
      });
    }
  }

  Tensor radius_ = make({2, 3}, kDouble).requires_grad_();
  Tensor theta_ = make({0.5, 2}, kDouble).requires_grad_();
};

TEST_F(SeveralOutputs, RequireGradIfAFormulaNamesTheirGradient) {
  const auto [is_right, x, cosine, y, area] = cartesian(radius_, theta_);
  EXPECT_TRUE(x.requires_grad() && y.requires_grad() && area.requires_grad());
  EXPECT_FALSE(is_right.requires_grad() || cosine.requires_grad());
  EXPECT_EQ(x.grad_fn(), area.grad_fn());
}

TEST_F(SeveralOutputs, AgreeWithFiniteDifferencesAloneAndTogether) {
  for (int used = 1; used < 8; ++used) {
    const auto function = [used](const std::vector<Tensor>& in) {
      const auto [is_right, x, cosine, y, area] = cartesian(in[0], in[1]);
      const std::array outputs{x, y, area};
      Tensor product = ones_like(x);
      for (size_t i = 0; i < outputs.size(); ++i) product = ((used >> i) & 1) != 0 ? product * outputs[i] : product;
      return product;
    };
    EXPECT_TRUE(gradcheck(function, {radius_, theta_})) << used;
    EXPECT_TRUE(gradgradcheck(function, {radius_, theta_})) << used;
  }
}

TEST_F(SeveralOutputs, MayEachHaveAFormulaForOneInput) {
  const auto [twice, thrice] = by_terms(radius_, false);
  (twice + (10 * thrice)).sum().backward();
  EXPECT_TRUE(holds(radius_.grad(), {32, 32}));
}

TEST_F(SeveralOutputs, LeaveOutTheGradientOfAnUnusedOne) {
  const auto [is_right, x, cosine, y, area] = cartesian(radius_, theta_);
  const auto gradients_of = [this](const Tensor& output) {
    return autograd::grad({output.sum()}, {radius_, theta_}, {}, /*retain_graph=*/true, false, /*allow_unused=*/true);
  };
  EXPECT_TRUE(matches(gradients_of(y)[1], x));
  EXPECT_TRUE(saw_grad_y);
  EXPECT_TRUE(matches(gradients_of(x)[1], -y));
  EXPECT_FALSE(saw_grad_y);
  EXPECT_TRUE(holds(gradients_of(area)[0], {4, 6}));
  EXPECT_FALSE(gradients_of(area)[1].defined());
}

TEST_F(SeveralOutputs, HaveTheirOwnHooksAndGradients) {
  const auto [twice, thrice] = multiples(radius_, false);
  twice.retain_grad();
  thrice.retain_grad();
  thrice.register_hook([](const Tensor& grad) { return grad * 10; });
  const Tensor loss = (twice * 5 + thrice * 7).sum();
  loss.backward({}, /*retain_graph=*/true);
  EXPECT_TRUE(holds(twice.grad(), {5, 5}));
  EXPECT_TRUE(holds(thrice.grad(), {70, 70}));
  EXPECT_TRUE(holds(radius_.grad(), {220, 220}));
  const std::vector<Tensor> gradients = autograd::grad({loss}, {thrice, twice});
  EXPECT_TRUE(holds(gradients[0], {70, 70}));
  EXPECT_TRUE(holds(gradients[1], {5, 5}));
}

TEST_F(SeveralOutputs, MayBeWrittenInPlaceUnlessTheyAreSaved) {
  const auto [twice, thrice] = multiples(radius_, false);
  thrice.mul_(10);
  twice[0].zero_();
  (twice + thrice).sum().backward();
  EXPECT_TRUE(holds(radius_.grad(), {30, 32}));

  const Tensor y = std::get<3>(cartesian(radius_, theta_));
  EXPECT_TRUE(throws([&] { y.add_(1).sum().backward(); }, {"saved by demo::cartesian", "add_"}));
}

TEST_F(SeveralOutputs, MayBeOmitted) {
  const auto [twice, thrice] = multiples(radius_, true);
  EXPECT_FALSE(thrice.defined());
  twice.sum().backward();
  EXPECT_TRUE(holds(radius_.grad(), {2, 2}));
}

TEST_F(SeveralOutputs, AllThrowIfTheDerivativeIsMissing) {
  EXPECT_TRUE(throws([&] { std::get<0>(underived(radius_, false)).sum().backward(); }, {"no derivative"}));
  EXPECT_TRUE(throws([&] { std::get<1>(underived(radius_, false)).sum().backward(); }, {"no derivative"}));
}

TEST_F(SeveralOutputs, AreRefusedInAnOutFormWhicheverIsDifferentiable) {
  const auto real = [] { return empty({2}, kDouble); };
  EXPECT_TRUE(throws([&] { cartesian.out(empty({2}, kBool), real(), real(), real(), real(), radius_, theta_); },
                     {"_out form has no derivative"}));
}

TEST_F(SeveralOutputs, AreCheckedByAnomalyMode) {
  const autograd::DetectAnomalyGuard guard;
  const Tensor at_origin = zeros_like(radius_).requires_grad_();
  EXPECT_TRUE(throws([&] { std::get<3>(cartesian(at_origin, theta_)).sum().backward(); }, {"cartesian", "NaN"}));
}

TEST_F(SeveralOutputs, GiveTheSameGradientsWhenCompiled) {
  const auto function = [](const Tensor& radius, const Tensor& theta) {
    const auto [is_right, x, cosine, y, area] = cartesian(radius.exp(), theta * 2);
    return (y.tanh() * area).sum();
  };
  const auto compiled = compile(function, CompileOptions().check(true));
  const std::vector<Tensor> expected = autograd::grad({function(radius_, theta_)}, {radius_, theta_});
  for (int call = 0; call < 3; ++call) {
    const std::vector<Tensor> gradients = autograd::grad({compiled(radius_, theta_)}, {radius_, theta_});
    EXPECT_TRUE(matches(gradients[0], expected[0], 1e-12));
    EXPECT_TRUE(matches(gradients[1], expected[1], 1e-12));
  }
  EXPECT_GT(compiled.stats().replays, 0);
}

}  // namespace
}  // namespace wick::test
