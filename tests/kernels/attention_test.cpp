#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

namespace wick::test {
namespace {

TEST(Attention, AQueryThatMayAttendToNothingGivesZerosAndNoNan) {
  const Tensor allowed = make({1, 1, 0, 0}, {2, 2}, kBool);
  const Tensor additive = allowed.to(kFloat).log();
  for (const Tensor& mask : {allowed, additive, additive.clone().requires_grad_()}) {
    const Tensor x = noise({2, 3}).requires_grad_();
    const Tensor y = scaled_dot_product_attention(x, x, x, mask);
    EXPECT_TRUE(holds(y[1], {0, 0, 0}));
    y.sum().backward();
    EXPECT_TRUE(x.grad().isfinite().all().item<bool>());
  }
}

TEST(Attention, NeverHoldsAllTheWeights) {
  constexpr int64_t kLength = 6000;
  const Tensor x = noise({1, 1, kLength, 4}).requires_grad_();
  cpu::empty_cache();
  const size_t before = cpu::memory_allocated() + cpu::memory_cached();
  scaled_dot_product_attention(x, x, x, ones({kLength}, kBool), 0.1, false).sum().backward();
  // Freed large blocks stay in the cache, so allocated plus cached memory shows the peak.
  EXPECT_LT(cpu::memory_allocated() + cpu::memory_cached() - before, kLength * kLength * sizeof(float) / 8);
}

TEST(AttentionThreads, DropsTheSameWeightsBackwardAsForwardHoweverItIsSplit) {
  constexpr int64_t kKeys = 301;
  // If the values are the identity matrix, the result is the matrix of attention weights.
  const auto run = [](int threads) {
    const ThreadCount count(threads);
    manual_seed(3);
    const Tensor value = eye(kKeys).repeat({3, 1, 1}).requires_grad_();
    const Tensor weights = scaled_dot_product_attention(zeros({3, 250, 2}), zeros({3, kKeys, 2}), value, nullopt, 0.25);
    weights.sum().backward();
    EXPECT_TRUE(matches(value.grad().select(2, 0), weights.detach().sum(1), 1e-5));
    return weights.detach();
  };
  const Tensor weights = run(1);
  EXPECT_TRUE(matches(run(3), weights));
  EXPECT_TRUE(holds((weights == 0).mean(kFloat), {0.25}, 0.005));
  EXPECT_TRUE(holds(weights.max() * kKeys, {4.0 / 3}, 1e-6));
  EXPECT_FALSE(weights[0].equal(weights[1]) || weights[0][0].equal(weights[0][108]));
}

TEST(Attention, DropoutHasTheGradientOfWhatItKept) {
  const auto dropping = [](const std::vector<Tensor>& in) {
    manual_seed(1);
    return scaled_dot_product_attention(in[0], in[1], in[2], nullopt, 0.4, true);
  };
  const auto operand = [](uint64_t seed) { return noise({2, 5, 2}, seed, kDouble).requires_grad_(); };
  EXPECT_TRUE(autograd::gradcheck(dropping, {operand(1), operand(2), operand(3)}));
}

}  // namespace
}  // namespace wick::test
