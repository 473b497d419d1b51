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

TEST(CudaCasts, CatJoinsMorePiecesThanOneLaunchHolds) {
  const auto join = [](const Tensor& x) {
    std::vector<Tensor> pieces;
    for (int64_t i = 0; i < 25; ++i)
      pieces.push_back((i % 3 == 0 ? x.t() : x).narrow(1, i, i % 7).to(i % 2 == 0 ? kHalf : kFloat));
    return cat(pieces, 1).to(x.scalar_type());
  };
  EXPECT_TRUE(agrees(0, join, noise({40, 40})));
}

}  // namespace
}  // namespace wick::test
