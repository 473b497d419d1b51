#include <wick/ops.h>

#include <cmath>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

constexpr double kEps = 1e-5;
constexpr double kMomentum = 0.25;

/// Batch norm and its gradients, by their definitions.
struct BatchNormReference {
  BatchNormReference(const Tensor& input, const Tensor& grad, const Reals& weight, const Reals& bias, Reals means,
                     Reals variances, bool training)
      : y(input.numel()), dx(input.numel()), running_mean(std::move(means)), running_var(std::move(variances)) {
    const Reals x = values_of(input);
    const Reals dy = values_of(grad);
    const int64_t inner = input.numel() / input.size(0) / input.size(1);
    for (int64_t c = 0; c < input.size(1); ++c) {
      const Ints channel = offsets_of({input.size(0), inner}, {input.size(1) * inner, 1}, c * inner);
      const auto count = static_cast<double>(channel.size());
      double mean = training ? 0 : running_mean[c];
      double variance = training ? 0 : running_var[c];
      if (training) {
        for (const int64_t i : channel) mean += x[i] / count;
        for (const int64_t i : channel) variance += (x[i] - mean) * (x[i] - mean) / count;
        running_mean[c] += kMomentum * (mean - running_mean[c]);
        running_var[c] += kMomentum * ((variance * count / (count - 1)) - running_var[c]);
      }
      const double deviation = std::sqrt(variance + kEps);
      grad_weight.push_back(0);
      grad_bias.push_back(0);
      for (const int64_t i : channel) {
        y[i] = ((x[i] - mean) / deviation * weight[c]) + bias[c];
        grad_weight[c] += dy[i] * (x[i] - mean) / deviation;
        grad_bias[c] += dy[i];
      }
      for (const int64_t i : channel) {
        const double through_statistics = (grad_bias[c] + (grad_weight[c] * (x[i] - mean) / deviation)) / count;
        dx[i] = (dy[i] - (training ? through_statistics : 0)) * weight[c] / deviation;
      }
    }
  }

  Reals y, dx, running_mean, running_var, grad_weight, grad_bias;
};

void expect_batch_norm(const Tensor& input, bool training, bool create_graph = false) {
  SCOPED_TRACE(str(input.sizes(), " with strides ", input.strides(), training ? " in training" : ""));
  const ScalarType dtype = input.scalar_type();
  const auto per_channel = [&](uint64_t seed) { return noise({input.size(1)}, seed, dtype); };
  const Tensor x = input.detach().requires_grad_();
  const Tensor weight = per_channel(1).requires_grad_();
  const Tensor bias = per_channel(2).requires_grad_();
  const Tensor mean = per_channel(3);
  const Tensor variance = per_channel(4) + 2;
  const Tensor grad = noise(x.sizes(), 5, dtype) + 0.5;
  const BatchNormReference expected(x, grad, values_of(weight), values_of(bias), values_of(mean), values_of(variance),
                                    training);

  const Tensor y = batch_norm(x, weight, bias, mean, variance, training, kMomentum, kEps, false);
  y.backward(grad, false, create_graph);
  const double tolerance = 32 * epsilon_of(dtype);
  // The gradient of a weight is a sum of terms of either sign, so its error grows as a random walk does.
  const double walk = std::sqrt(x.numel() / x.size(1));
  EXPECT_EQ(y.suggest_memory_format(), x.suggest_memory_format());
  EXPECT_TRUE(holds(y, expected.y, tolerance));
  EXPECT_TRUE(holds(mean, expected.running_mean, tolerance));
  EXPECT_TRUE(holds(variance, expected.running_var, tolerance));
  EXPECT_TRUE(holds(x.grad(), expected.dx, tolerance));
  EXPECT_TRUE(holds(weight.grad(), expected.grad_weight, tolerance * walk));
  EXPECT_TRUE(holds(bias.grad(), expected.grad_bias, tolerance));
  // A gradient made with create_graph refers back to its leaf. Resetting it breaks that cycle, which would leak.
  for (const Tensor& leaf : {x, weight, bias}) leaf.mutable_grad().reset();
}

Tensor channels_last(const Tensor& x) { return x.contiguous(MemoryFormat::ChannelsLast); }

Tensor normalised(const Tensor& x, const Tensor& mean = {}, const Tensor& variance = {}, double eps = kEps) {
  return batch_norm(x, nullopt, nullopt, mean, variance, true, 1, eps, false);
}

TEST(BatchNorm, PlanesAndColumnsOfEverySize) {
  for (const bool training : {true, false}) {
    for (const Ints& sizes : {Ints{5, 3, 7, 7}, {2, 16, 4, 4}, {37, 5, 2, 3}, {3, 150, 1, 2}, {1, 2, 40, 33}}) {
      expect_batch_norm(noise(sizes), training);
      expect_batch_norm(channels_last(noise(sizes)), training);
    }
    expect_batch_norm(noise({77, 10}), training);
    expect_batch_norm(noise({4, 30, 3}).transpose(1, 2), training);
    expect_batch_norm(noise({5, 3, 7, 7}, 0, kDouble), training);
    expect_batch_norm(noise({77, 10}, 0, kDouble), training);
  }
}

TEST(BatchNorm, ChoosesItsLoopsByLayout) {
  const Tensor x = noise({2, 3, 8, 8});
  EXPECT_TRUE(mentions(trace_of([&] { normalised(x); }), {"planes"}));
  EXPECT_TRUE(mentions(trace_of([&] { normalised(channels_last(x)); }), {"columns"}));
}

TEST(BatchNorm, TheDifferentiableGradientIsTheSame) {
  for (const bool training : {true, false}) expect_batch_norm(noise({5, 3, 4}), training, true);
}

TEST(BatchNorm, ALargeMeanDoesNotCancelTheVariance) {
  for (const double unit : {1.0, 0x1p50}) {
    const Tensor x = (make({-3, -1, 1, 3}).expand({25, 2, 8, 4}) + make({0, 30'000}, {2, 1, 1})) * unit;
    for (const Tensor& input : {x.contiguous(), channels_last(x)}) {
      const Tensor variance = zeros({2});
      EXPECT_TRUE(holds(normalised(input, zeros({2}), variance, 0)[0][1][0] * std::sqrt(5), {-3, -1, 1, 3}, 1e-6));
      EXPECT_TRUE(holds(variance, Reals(2, 5.0 * 800 / 799 * unit * unit), 1e-6));
    }
  }
}

TEST(BatchNorm, LongChannelsStayAccurate) {
  const Tensor x = make({0.1, 1.3}).expand({100, 2, 5000, 2});
  for (const Tensor& input : {x.contiguous(), channels_last(x)}) {
    const Tensor mean = zeros({2});
    const Tensor variance = zeros({2});
    normalised(input, mean, variance);
    EXPECT_TRUE(holds(mean, {0.7, 0.7}, 1e-6));
    EXPECT_TRUE(holds(variance, {0.36, 0.36}, 2e-6));
  }
}

TEST(BatchNorm, ANanSpoilsItsOwnChannelAlone) {
  EXPECT_TRUE(holds(normalised(make({kNan, 1, 5, 0, 3, 5}, {2, 3}), {}, {}, 0), {kNan, -1, 0, kNan, 1, 0}));
}

TEST(BatchNorm, UpdatesStridedStatisticsOfAWiderDtype) {
  const Tensor statistics = zeros({2, 2});
  const Tensor y =
      normalised(make({1, 10, 3, 20}, {2, 2}, kBFloat16), statistics.select(1, 0), statistics.select(1, 1));
  EXPECT_TRUE(matches(y, make({-1, -1, 1, 1}, {2, 2}, kBFloat16)));
  EXPECT_TRUE(holds(statistics, {2, 2, 15, 50}));
}

TEST(BatchNorm, AnEmptyBatchLeavesTheStatisticsAlone) {
  const Tensor mean = ones({2});
  EXPECT_EQ(normalised(empty({0, 2}), mean, ones({2})).numel(), 0);
  EXPECT_TRUE(holds(mean, {1, 1}));
}

TEST(BatchNorm, RejectsBadInput) {
  const Tensor x = ones({4, 3});
  EXPECT_TRUE(throws([] { normalised(ones({3})); }, {"batch_norm: ", "[3]"}));
  EXPECT_TRUE(throws([] { normalised(ones({1, 3})); }, {"batch_norm: ", "one value"}));
  EXPECT_TRUE(throws([&] { normalised(x.to(kInt)); }, {"batch_norm: ", "int32"}));
  EXPECT_TRUE(throws([&] { normalised(x, ones({2}), ones({3})); }, {"running_mean", "[2]", "3 channels"}));
  EXPECT_TRUE(throws([&] { normalised(x, ones({3}), ones({3}, kDouble)); }, {"running_var", "float64"}));
  EXPECT_TRUE(throws([&] { normalised(x, ones({3})); }, {"both or neither"}));
  EXPECT_TRUE(throws([&] { normalised(x, {}, {}, -1); }, {"eps"}));
  EXPECT_TRUE(throws([&] { batch_norm(x, {}, {}, {}, {}, false, 0.1, kEps, false); }, {"running_mean"}));
}

TEST(BatchNormThreads, EverySplitGivesTheSameResult) {
  const ThreadCount threads(3);
  expect_batch_norm(noise({10, 13, 20, 20}), true);
  expect_batch_norm(noise({50, 1, 32, 32}), true);
  expect_batch_norm(channels_last(noise({11, 5, 31, 31})), true);
}

}  // namespace
}  // namespace wick::test
