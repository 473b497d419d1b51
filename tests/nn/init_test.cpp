#include <wick/nn.h>
#include <wick/ops.h>

#include "tests/support/assertions.h"

#include <cmath>

namespace wick::test {
namespace {

namespace init = nn::init;

enum class Shape : int8_t { Uniform, Normal };

/// Uniform numbers stay within sqrt(3) deviations, and thousands of normal ones do not.
testing::AssertionResult is_spread(const Tensor& tensor, Shape shape, double deviation) {
  double squares = 0;
  double largest = 0;
  for (const double value : values_of(tensor)) {
    squares += value * value;
    largest = std::fmax(largest, std::abs(value));
  }
  const auto count = static_cast<double>(tensor.numel());
  const double found = std::sqrt(squares / count);
  const double five_standard_errors = 5 / std::sqrt(2 * count);
  const bool is_bounded = largest <= std::sqrt(3.0) * deviation * (1 + 1e-6);
  if (std::abs((found / deviation) - 1) < five_standard_errors && is_bounded == (shape == Shape::Uniform)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the deviation is " << found << " and the largest value " << largest;
}

TEST(Init, ScalesByTheFans) {
  manual_seed(0);
  const Tensor weight = empty({100, 20, 2, 3}, requires_grad());
  const double in = 120;
  const double out = 600;
  EXPECT_TRUE(is_spread(init::xavier_uniform_(weight), Shape::Uniform, std::sqrt(2 / (in + out))));
  EXPECT_TRUE(is_spread(init::xavier_normal_(weight, 3), Shape::Normal, 3 * std::sqrt(2 / (in + out))));
  EXPECT_TRUE(is_spread(init::kaiming_uniform_(weight), Shape::Uniform, std::sqrt(2 / in)));
  EXPECT_TRUE(is_spread(init::kaiming_uniform_(weight, 1, kFanOut), Shape::Uniform, std::sqrt(1 / out)));
  EXPECT_TRUE(is_spread(init::kaiming_normal_(weight, 2), Shape::Normal, std::sqrt(0.4 / in)));
  EXPECT_TRUE(is_spread(init::kaiming_normal_(weight, 2, kFanOut, kReLU), Shape::Normal, std::sqrt(2 / out)));
  EXPECT_TRUE(weight.is_leaf());
}

TEST(Init, LayersStartWithinOneOverTheRootOfTheFanIn) {
  manual_seed(0);
  const nn::Linear linear(16, 2000);
  const nn::Conv2d convolution(nn::Conv2dOptions(8, 2000, 2).groups(2));
  for (const Tensor& tensor : {linear->weight, linear->bias, convolution->weight, convolution->bias}) {
    EXPECT_TRUE(is_spread(tensor, Shape::Uniform, 0.25 / std::sqrt(3.0)));
  }
}

TEST(Init, Gains) {
  EXPECT_DOUBLE_EQ(init::calculate_gain(kSigmoid), 1);
  EXPECT_DOUBLE_EQ(init::calculate_gain(kTanh), 5.0 / 3);
  EXPECT_DOUBLE_EQ(init::calculate_gain(kLeakyReLU), 1.4141428569978354);
}

TEST(Init, FansNeedTwoDimensionsButNoElements) {
  EXPECT_TRUE(throws([] { init::xavier_normal_(empty({3})); }, {"xavier_normal_", "[3]"}));
  EXPECT_EQ(init::kaiming_uniform_(empty({3, 0})).sizes(), IntArrayRef({3, 0}));
}

}  // namespace
}  // namespace wick::test
