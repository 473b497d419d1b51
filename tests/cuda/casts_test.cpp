#include <gtest/gtest.h>

#include "tests/cuda/on_both.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

namespace wick::test {
namespace {

std::vector<Tensor> linear_operands() {
  std::vector<Tensor> operands{noise({7, 24}, 1).cuda(), noise({24, 5}, 2).cuda().t(), noise({5}, 3).cuda()};
  for (const Tensor& operand : operands) operand.requires_grad_();
  return operands;
}

TEST(CudaCasts, AutocastConvertsALayersOperandsTogetherAndSoTheirGradients) {
  const std::vector<Tensor> x = linear_operands();
  const Tensor by_hand = linear((x[0] * 3).to(kBFloat16), x[1].to(kBFloat16), x[2].to(kBFloat16));
  const std::vector<Tensor> expected = autograd::grad({by_hand.square().sum()}, x);

  Tensor result;
  const std::string forward = trace_of([&] {
    const autocast::Scope lower(kCUDA, kBFloat16);
    result = linear(x[0] * 3, x[1], x[2]);
  });
  const Tensor loss = result.square().sum();
  const std::string backward = trace_of([&] { loss.backward(); });
  EXPECT_TRUE(mentions(forward, {"cast_together(first: float32[7, 24]", "third: float32[5]"}));
  EXPECT_TRUE(mentions(backward, {"cast_together(first: bfloat16[7, 24]", "third: bfloat16[5]"}));
  EXPECT_TRUE(matches(result, by_hand));
  for (size_t i = 0; i < x.size(); ++i) EXPECT_TRUE(matches(x[i].grad(), expected[i])) << i;
}

TEST(CudaCasts, AWeightIsConvertedOnceUntilItChanges) {
  const std::vector<Tensor> x = linear_operands();
  const autocast::Scope lower(kCUDA, kHalf);
  const auto apply = [&] { return linear(x[0] + 0, x[1], x[2]); };
  const Tensor first = apply();
  EXPECT_EQ(trace_of(apply).find("float32[5"), std::string::npos);
  x[1].detach().zero_();
  EXPECT_TRUE(matches(apply(), x[2].to(kHalf).expand({7, 5})));
}

TEST(CudaCasts, ASecondDerivativePassesThroughThem) {
  const auto curvature = [](bool autocasts) {
    const std::vector<Tensor> x = linear_operands();
    const autocast::Scope lower(kCUDA, kHalf, autocasts);
    const auto cast = [autocasts](const Tensor& operand) { return autocasts ? operand : operand.to(kHalf); };
    const Tensor y = linear(cast(x[0].sin()), cast(x[1]), cast(x[2]));
    const Tensor slope = autograd::grad({y}, {x[0]}, {ones_like(y)}, true, true)[0];
    return autograd::grad({slope}, {x[1]}, {ones_like(slope)})[0];
  };
  EXPECT_TRUE(matches(curvature(true), curvature(false)));
}

TEST(CudaCasts, TheGradientsOfSlicesAreJoinedWhetherOrNotTheyTileTheTensor) {
  using Cut = std::function<std::vector<Tensor>(const Tensor&)>;
  const std::vector<std::pair<Cut, bool>> cuts{
      {[](const Tensor& x) { return x.split_with_sizes({1, 0, 3, 2}, 1); }, true},
      {[](const Tensor& x) { return std::vector{x.slice(0, 3), x.slice(0, 0, 3)}; }, true},
      {[](const Tensor& x) { return std::vector{x.slice(1, 0, 3), x.slice(1, 2, 5)}; }, false},
      {[](const Tensor& x) { return std::vector{x.slice(1, 0, 6, 2), x.slice(1, 1, 6, 2)}; }, false},
      {[](const Tensor& x) { return std::vector{x.slice(0, 0, 2), x.slice(1, 3)}; }, false},
      {[](const Tensor& x) { return std::vector{x, x.slice(1, 1), x.slice(0, 1), x.diagonal(), x[2]}; }, false},
      {[](const Tensor& x) { return x.unbind(1); }, false},
      {[](const Tensor& x) {
         const Tensor none = x.slice(0, 0, 0) * 2;
         return std::vector{x, none.slice(1, 1), none.slice(1, 0, 4)};
       },
       false}};
  for (const auto& [cut, tiles] : cuts) {
    const auto gradient = [&cut = cut](const Tensor& values) {
      const Tensor leaf = values.detach().requires_grad_();
      Tensor loss = values.new_zeros({});
      for (const Tensor& part : cut(leaf.t() * 2)) loss = (loss * 0.5) + part.sin().sum();
      return autograd::grad({loss}, {leaf})[0];
    };
    EXPECT_TRUE(agrees(1e-6, gradient, noise({6, 4})));
    EXPECT_EQ(trace_of([&] { gradient(noise({6, 4}).cuda()); }).find("] cat(") != std::string::npos, tiles);
  }
}

TEST(CudaCasts, CatJoinsMorePiecesThanOneLaunchHolds) {
  const auto join = [](const Tensor& x) {
    std::vector<Tensor> pieces(25);
    for (int64_t i = 0; i < std::ssize(pieces); ++i)
      pieces[i] = (i % 3 == 0 ? x.t() : x).narrow(1, i, i % 7).to(i % 2 == 0 ? kHalf : kFloat);
    return cat(pieces, 1).to(x.scalar_type());
  };
  EXPECT_TRUE(agrees(0, join, noise({40, 40})));
}

}  // namespace
}  // namespace wick::test
