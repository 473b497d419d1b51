#include "tests/train/problem.h"

namespace wick::test {
namespace {

class Scaling : public testing::Test {
 protected:
  /// One iteration, in which the gradient is `slope`. Returns whether the step was taken.
  bool iterate(GradScaler& scaler, double slope) {
    optimizer.zero_grad();
    scaler.scale((weight * slope).sum()).backward();
    const bool has_stepped = scaler.step(optimizer);
    scaler.update();
    return has_stepped;
  }

  Tensor weight = zeros({2}, test_device()).requires_grad_();
  optim::SGD optimizer{{weight}, 1};
};

// The scales are those that PyTorch's GradScaler gives.
TEST_F(Scaling, SkipsOverflowsAndAdjustsTheScale) {
  GradScaler scaler(GradScalerOptions().init_scale(8).growth_interval(2));
  Reals scales;
  for (const double slope : {1.0, 1.0, 1.0, kInf, 1.0, kNan, 1.0, 1.0}) {
    EXPECT_EQ(iterate(scaler, slope), slope == 1);
    scales.push_back(scaler.get_scale());
  }
  EXPECT_EQ(scales, (Reals{8, 16, 16, 8, 8, 4, 4, 8}));
  EXPECT_TRUE(holds(weight, {-6, -6}));
}

TEST_F(Scaling, SavesGradientsThatFloat16WouldLose) {
  const auto gradient_with = [](const GradScalerOptions& options) {
    const Tensor matrix = ones({1, 1}, test_device()).requires_grad_();
    optim::SGD sgd({matrix}, 0);
    GradScaler scaler(options);
    const autocast::Scope scope(test_device(), kHalf);
    scaler.scale(mm(matrix, ones_like(matrix)).to(kFloat) * 0x1p-30).backward();
    scaler.unscale_(sgd);
    return matrix.grad().item<double>();
  };
  EXPECT_EQ(gradient_with(GradScalerOptions().enabled(false)), 0);
  EXPECT_EQ(gradient_with({}), 0x1p-30);
}

TEST_F(Scaling, UnscalesAndChecksBothPartsOfAComplexGradient) {
  const Tensor point = zeros({1}, dtype(kComplexFloat).device(test_device())).requires_grad_();
  optim::SGD sgd({point}, 1);
  GradScaler scaler;
  for (const double slope : {kInf, 4.0}) {
    sgd.zero_grad();
    scaler.scale(((real(point) * 3) + (imag(point) * slope)).sum()).backward();
    EXPECT_EQ(scaler.step(sgd), slope == 4);
    scaler.update();
  }
  EXPECT_TRUE(holds(view_as_real(point).flatten(), {-3, -4}));
  EXPECT_NEAR(nn::utils::clip_grad_norm_({point}, 1), 5, 1e-6);
  EXPECT_TRUE(holds(view_as_real(point.grad()).flatten(), {0.6, 0.8}, 1e-6));
}

TEST_F(Scaling, UnscalesOnceForClipping) {
  GradScaler scaler;
  EXPECT_TRUE(throws([&] { scaler.update(); }, {"GradScaler::update", "call step first"}));
  scaler.scale((weight * 3).sum()).backward();
  scaler.unscale_(optimizer);
  EXPECT_TRUE(throws([&] { scaler.unscale_(optimizer); }, {"GradScaler::unscale_", "already"}));
  nn::utils::clip_grad_value_({weight}, 2);
  scaler.step(optimizer);
  EXPECT_TRUE(throws([&] { scaler.step(optimizer); }, {"GradScaler::step", "call update first"}));
  EXPECT_TRUE(holds(weight, {-2, -2}));
}

TEST_F(Scaling, KeepsAUsableScaleThroughEndlessOverflows) {
  GradScaler scaler(GradScalerOptions().init_scale(0x1p-120));
  for (int step = 0; step < 40; ++step) iterate(scaler, kNan);
  EXPECT_TRUE(iterate(scaler, 1));
  EXPECT_TRUE(holds(weight, {-1, -1}));
}

TEST_F(Scaling, GoesOnFromASavedState) {
  GradScaler scaler(GradScalerOptions().init_scale(4).growth_interval(2));
  iterate(scaler, 1);
  std::stringstream file;
  save(scaler, file);
  GradScaler loaded;
  load(loaded, file);
  iterate(loaded, 1);
  EXPECT_EQ(loaded.get_scale(), 8);
}

TEST_F(Scaling, RefusesBadInput) {
  EXPECT_TRUE(throws([] { GradScaler(GradScalerOptions().init_scale(0)); }, {"GradScaler", "scale is 0"}));
  EXPECT_TRUE(throws([] { GradScaler(GradScalerOptions().backoff_factor(1)); }, {"backoff_factor is 1"}));
  EXPECT_TRUE(throws([] { GradScaler().scale(Tensor()); }, {"undefined"}));
  const Tensor narrow = ones({2}, dtype(kHalf).requires_grad(true));
  optim::SGD sgd({narrow}, 1);
  narrow.sum().backward();
  EXPECT_TRUE(throws([&] { GradScaler().step(sgd); }, {"float16", "keep it in float32"}));
}

}  // namespace
}  // namespace wick::test
