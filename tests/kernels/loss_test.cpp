#include <wick/ops.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

/// Checks the weighted loss of [batch, 5, inner] scores, in which class 3 is ignored, and its gradient.
void expect_nll(int64_t batch, int64_t inner) {
  constexpr int64_t kClasses = 5;
  constexpr int64_t kIgnored = 3;
  const Tensor scores = noise({batch, kClasses, inner}).requires_grad_();
  const Tensor target = (noise({batch, inner}, 1).abs() * 4.99).to(kLong);
  const Reals weight{0.5, 1, 2, 4, 8};
  const Reals in = values_of(scores);
  const Reals classes = values_of(target);
  Reals losses(classes.size());
  Reals dx(in.size());
  double total = 0;
  double total_weight = 0;
  for (int64_t sample = 0; sample < batch * inner; ++sample) {
    const auto label = static_cast<int64_t>(classes[sample]);
    if (label == kIgnored) continue;
    const int64_t at = (((sample / inner * kClasses) + label) * inner) + (sample % inner);
    losses[sample] = -in[at] * weight[label];
    dx[at] = -weight[label];
    total += losses[sample];
    total_weight += weight[label];
  }
  const auto loss = [&](int64_t reduction) { return nll_loss(scores, target, make(weight), reduction, kIgnored); };
  EXPECT_TRUE(holds(loss(Reduction::None), losses));
  EXPECT_TRUE(holds(loss(Reduction::Sum), {total}, 1e-6));
  EXPECT_TRUE(holds(loss(Reduction::Mean), {total / total_weight}, 1e-6));
  (loss(Reduction::Mean) * total_weight).backward();
  EXPECT_TRUE(holds(scores.grad(), dx, 1e-6));
}

TEST(Loss, NllPicksEachSamplesScore) {
  expect_nll(20, 1);
  expect_nll(3, 7);
}

TEST(Loss, IgnoringEverySampleGivesNanButNoGradient) {
  const Tensor scores = noise({2, 3}).requires_grad_();
  const Tensor loss = cross_entropy_loss(scores, full({2}, -100));
  loss.backward();
  EXPECT_TRUE(holds(loss, {kNan}));
  EXPECT_TRUE(holds(scores.grad(), Reals(6, 0)));
}

TEST(Loss, AnImpossibleClassThatIsNotTheTargetDoesNoHarm) {
  const Tensor scores = make({0, -kInf}, {1, 2}).requires_grad_();
  const Tensor loss = cross_entropy_loss(scores, zeros({1}, kByte));
  loss.backward();
  EXPECT_TRUE(holds(loss, {0}));
  EXPECT_TRUE(holds(scores.grad(), {0, 0}));
}

TEST(Loss, LongMeansStayAccurate) {
  constexpr int64_t kSamples = 2'000'000;
  const Tensor x = full({kSamples, 1}, 0.7);
  EXPECT_TRUE(holds(mse_loss(x, zeros_like(x)), {0.49}, 1e-6));
  EXPECT_TRUE(holds(nll_loss(x, zeros({kSamples}, kLong), full({1}, 0.3)), {-0.7}, 1e-6));
  EXPECT_TRUE(holds(nll_loss(ones({kSamples, 1}, kHalf), zeros({kSamples}, kLong)), {-1}));
}

TEST(Loss, MsePairsElementsAcrossLayouts) {
  const Tensor x = noise({2, 3, 4, 5});
  EXPECT_TRUE(holds(mse_loss(x.contiguous(MemoryFormat::ChannelsLast), x + 2), {4}, 1e-6));
  EXPECT_TRUE(holds(mse_loss(make({1, 2}, {2, 1}), make({1, 4}), Reduction::Sum), {14}));
}

TEST(Loss, RejectsBadInput) {
  const Tensor scores = zeros({2, 3});
  const Tensor classes = zeros({2}, kLong);
  EXPECT_TRUE(
      throws([&] { cross_entropy_loss(scores, classes + 3); }, {"cross_entropy_loss: ", "target 3", "3 classes"}));
  EXPECT_TRUE(throws([&] { nll_loss(scores, classes - 1); }, {"nll_loss: ", "target -1"}));
  EXPECT_TRUE(throws([&] { nll_loss(scores, classes.to(kInt)); }, {"int32", "int64"}));
  EXPECT_TRUE(throws([&] { nll_loss(scores, classes.unsqueeze(1)); }, {"[2, 1]", "needs [2]"}));
  EXPECT_TRUE(throws([&] { nll_loss(scores, classes, ones({2})); }, {"weight", "3 classes"}));
  EXPECT_TRUE(throws([&] { nll_loss(scores, classes, nullopt, 7); }, {"reduction 7"}));
  EXPECT_TRUE(throws([&] { cross_entropy_loss(scores, classes.to(kFloat)); }, {"probabilities", ".to(kLong)"}));
  EXPECT_TRUE(
      throws([&] { cross_entropy_loss(scores, classes, nullopt, Reduction::Mean, -100, 2); }, {"label_smoothing"}));
  EXPECT_TRUE(throws([&] { mse_loss(scores, ones({2})); }, {"mse_loss: ", "broadcast"}));
  EXPECT_TRUE(throws([&] { mse_loss(classes, classes); }, {"mse_loss: ", "int64"}));
}

TEST(LossThreads, EverySplitGivesTheSameResult) {
  const ThreadCount threads(3);
  expect_nll(5, 2801);
}

TEST(LossThreads, ABadTargetOnAnotherThreadThrows) {
  const ThreadCount threads(3);
  Tensor target = zeros({20'000}, kLong);
  target[-1] = 9;
  EXPECT_TRUE(throws([&] { nll_loss(zeros({20'000, 2}), target); }, {"nll_loss: ", "target 9"}));
}

}  // namespace
}  // namespace wick::test
