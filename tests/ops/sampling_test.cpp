#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

namespace wick::test {
namespace {

constexpr int64_t kDraws = 40'000;

/// The relative frequency of each of 0, 1, ... With this many draws, 0.01 is at least four standard deviations of it.
Tensor shares_of(const Tensor& draws) { return bincount(draws.flatten().to(kLong)) / draws.numel(); }

TEST(Sampling, RandpermGivesEachOrderEquallyOften) {
  EXPECT_TRUE(matches(std::get<0>(randperm(1000).sort()), arange(1000)));
  std::vector<Tensor> orders(kDraws / 4);
  for (Tensor& order : orders) order = randperm(3);
  const Tensor all = stack(orders);
  EXPECT_TRUE(
      holds(shares_of((all.select(1, 0) * 2) + (all.select(1, 1) < all.select(1, 2))), Reals(6, 1.0 / 6), 0.015));
  EXPECT_TRUE(throws([] { randperm(3000, kHalf); }, {"randperm", "float16"}));
}

TEST(Sampling, BernoulliFollowsEachProbability) {
  const Tensor p = make({0, 0.25, 1}).expand({kDraws, 3});
  EXPECT_TRUE(holds(bernoulli(p).mean(0), {0, 0.25, 1}, 0.01));
  EXPECT_TRUE(holds(empty(kDraws, kByte).bernoulli_(0.7).mean(kFloat), {0.7}, 0.01));
  EXPECT_TRUE(throws([] { bernoulli(make({kNan})); }, {"bernoulli", "probability"}));
}

TEST(Sampling, NormalFollowsEachMeanAndDeviation) {
  const auto [variance, mean] = var_mean(normal(make({-1, 2}).expand({kDraws, 2}), make({0.5, 0})), 0);
  EXPECT_TRUE(holds(mean, {-1, 2}, 0.01));
  EXPECT_TRUE(holds(variance, {0.25, 0}, 0.01));
  EXPECT_TRUE(throws([] { normal(0, make({-1})); }, {"normal", "-1"}));
}

TEST(Sampling, MultinomialFollowsTheWeights) {
  const Tensor weights = make({1, 0, 3, 4});
  EXPECT_TRUE(holds(shares_of(multinomial(weights, kDraws, true)), {0.125, 0, 0.375, 0.5}, 0.01));
  const Tensor pairs = multinomial(weights.expand({kDraws, 4}), 2);
  EXPECT_TRUE(holds(shares_of(pairs.select(1, 0)), {0.125, 0, 0.375, 0.5}, 0.01));
  // Without replacement, the second sample is drawn from the categories that the first did not take.
  EXPECT_TRUE(holds(shares_of(pairs.select(1, 1)), {0.2, 0, 3.0 / 7, 13.0 / 35}, 0.01));
  EXPECT_TRUE(throws([] { multinomial(zeros(3), 1); }, {"multinomial", "add up to 0"}));
}

TEST(Sampling, FillsFollowTheirDistributions) {
  const auto shares_up_to = [](const Tensor& draws, const Reals& bounds) {
    return (draws.unsqueeze(1) <= make(bounds)).mean(0, false, kFloat);
  };
  const Tensor x = empty(kDraws);
  EXPECT_TRUE(holds(shares_up_to(x.exponential_(2), {0, 0.5, 1}), {0, 1 - std::exp(-1), 1 - std::exp(-2)}, 0.01));
  EXPECT_TRUE(holds(shares_up_to(x.cauchy_(1, 2), {-1, 1, 3}), {0.25, 0.5, 0.75}, 0.01));
  EXPECT_TRUE(holds(shares_up_to(x.log_normal_(1, 2).log(), {-1, 1, 3}), {0.1587, 0.5, 0.8413}, 0.01));
  EXPECT_TRUE(holds(shares_up_to(x.geometric_(0.25), {0, 1, 2}), {0, 0.25, 0.4375}, 0.01));
  EXPECT_TRUE(holds(shares_of(x.random_(1, 3)), {0, 0.5, 0.5}, 0.01));
  EXPECT_TRUE(holds(shares_of(x.to(kByte).random_()), Reals(256, 1.0 / 256), 0.002));
  EXPECT_TRUE(throws([&] { x.exponential_(-1); }, {"exponential_", "-1"}));
  EXPECT_TRUE(throws([&] { x.geometric_(2); }, {"geometric_", "2"}));
}

TEST(Sampling, AGeneratorFixesEachDraw) {
  const auto draw = [] {
    const Generator generator(7);
    return cat({randperm(9, generator), multinomial(ones(9), 5, false, generator), bernoulli(full(9, 0.5), generator),
                normal(zeros(3), 1, generator)});
  };
  EXPECT_TRUE(matches(draw(), draw()));
}

}  // namespace
}  // namespace wick::test
