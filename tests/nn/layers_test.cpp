// The operators have tests of their own. These check that each layer hands them its options and keeps its state.

#include <wick/nn.h>
#include <wick/ops.h>

#include "tests/support/assertions.h"

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

namespace F = nn::functional;

TEST(Linear, IsAnAffineMapOfTheLastDimension) {
  nn::Linear layer(2, 3);
  layer->weight.data().copy_(make({1, 2, 3, 4, 5, 6}, {3, 2}));
  layer->bias.data().copy_(make({10, 20, 30}));
  EXPECT_TRUE(matches(layer(make({1, -1}, {1, 1, 2})), make({9, 19, 29}, {1, 1, 3})));
  EXPECT_FALSE(nn::Linear(nn::LinearOptions(2, 3).bias(false))->bias.defined());
  EXPECT_TRUE(holds(nn::Linear(0, 2)(empty({1, 0})), {0, 0}));
  EXPECT_TRUE(throws([] { nn::Linear(-1, 2); }, {"Linear", "-1"}));
}

/// Checks how a layer and its clone print, and that its class is still called `name` plus "Impl".
template <class Holder>
void expect_layer(const Holder& layer, const std::string& name, const std::string& options = "") {
  EXPECT_EQ(str(layer), "torch::nn::" + name + '(' + options + ')');
  EXPECT_EQ(str(*layer->clone()), str(layer));
  EXPECT_EQ(layer->clone()->name(), "torch::nn::" + name + "Impl");
}

TEST(ParameterFreeLayers, PrintAndCloneWithTheirOptions) {
  expect_layer(nn::Identity(), "Identity");
  expect_layer(nn::ReLU(true), "ReLU", "inplace=true");
  expect_layer(nn::LeakyReLU(), "LeakyReLU", "negative_slope=0.01");
  expect_layer(nn::LogSoftmax(1), "LogSoftmax", "dim=1");
  expect_layer(nn::Flatten(), "Flatten", "start_dim=1, end_dim=-1");
  expect_layer(nn::Dropout2d(0.25), "Dropout2d", "p=0.25, inplace=false");
  expect_layer(nn::MaxPool2d(2), "MaxPool2d",
               "kernel_size=[2, 2], stride=[2, 2], padding=[0, 0], dilation=[1, 1], ceil_mode=false");
  expect_layer(nn::AvgPool2d(nn::AvgPool2dOptions(3).stride(1)), "AvgPool2d",
               "kernel_size=[3, 3], stride=[1, 1], padding=[0, 0]");
  expect_layer(nn::AdaptiveAvgPool2d(nn::AdaptiveAvgPool2dOptions({3, nullopt})), "AdaptiveAvgPool2d",
               "output_size=[3, None]");
  expect_layer(nn::Upsample(nn::UpsampleOptions().size(std::vector<int64_t>{4, 5}).mode(kBilinear)), "Upsample",
               "size=[4, 5], mode=kBilinear");
  expect_layer(nn::MSELoss(kSum), "MSELoss");
  expect_layer(nn::NLLLoss(nn::NLLLossOptions().weight(ones(3))), "NLLLoss");
  EXPECT_TRUE(throws([] { nn::Dropout2d(1.5); }, {"Dropout2d: p is 1.5"}));
}

TEST(Conv2d, PassesEachOption) {
  nn::Conv2d layer(nn::Conv2dOptions(4, 6, {3, 2}).stride({2, 1}).padding({1, 2}).dilation({1, 3}).groups(2));
  const Tensor x = noise({2, 4, 9, 8});
  EXPECT_EQ(layer->weight.sizes(), IntArrayRef({6, 2, 3, 2}));
  const Tensor expected = conv2d(x, layer->weight, layer->bias, {2, 1}, {1, 2}, {1, 3}, 2);
  EXPECT_TRUE(matches(layer(x), expected));
  const auto options =
      F::Conv2dFuncOptions().stride({2, 1}).padding({1, 2}).dilation({1, 3}).groups(2).bias(layer->bias);
  EXPECT_TRUE(matches(F::conv2d(x, layer->weight, options), expected));
  EXPECT_EQ(str(layer),
            "torch::nn::Conv2d(4, 6, kernel_size=[3, 2], stride=[2, 1], padding=[1, 2], dilation=[1, 3], groups=2)");
}

TEST(Conv2d, PadsByName) {
  const Tensor x = noise({1, 6, 6});
  EXPECT_EQ(nn::Conv2d(nn::Conv2dOptions(1, 2, 4).padding(kSame))(x).sizes(), IntArrayRef({2, 6, 6}));
  EXPECT_EQ(nn::Conv2d(nn::Conv2dOptions(1, 2, 4).padding(kValid))(x).sizes(), IntArrayRef({2, 3, 3}));
}

TEST(Conv2d, PadsWithTheImagesOwnPixels) {
  // With a single weight of 1, the output is the padded input.
  const auto padded = [](nn::Conv2dOptions::padding_mode_t mode, int64_t rows, int64_t columns) {
    nn::Conv2d layer(nn::Conv2dOptions(1, 1, 1).bias(false).padding({rows, columns}).padding_mode(mode));
    nn::init::ones_(layer->weight);
    return layer(make({1, 2, 3, 4, 5, 6}, {1, 2, 3}));
  };
  EXPECT_TRUE(holds(padded(kReflect, 0, 2), {3, 2, 1, 2, 3, 2, 1, 6, 5, 4, 5, 6, 5, 4}));
  EXPECT_TRUE(holds(padded(kReplicate, 0, 2), {1, 1, 1, 2, 3, 3, 3, 4, 4, 4, 5, 6, 6, 6}));
  EXPECT_TRUE(holds(padded(kCircular, 1, 1), {6, 4, 5, 6, 4, 3, 1, 2, 3, 1, 6, 4, 5, 6, 4, 3, 1, 2, 3, 1}));
  EXPECT_TRUE(holds(padded(kZeros, 0, 1), {0, 1, 2, 3, 0, 0, 4, 5, 6, 0}));
  EXPECT_TRUE(throws([&] { padded(kReflect, 2, 0); }, {"conv2d", "reflect", "cannot pad 2 elements by 2"}));
  EXPECT_TRUE(throws([&] { padded(kCircular, 0, 4); }, {"circular", "cannot pad 3 elements by 4"}));

  nn::Conv2d same(nn::Conv2dOptions(1, 1, {1, 2}).bias(false).padding(kSame).padding_mode(kCircular));
  nn::init::ones_(same->weight);
  EXPECT_TRUE(holds(same(make({1, 2, 4}, {1, 1, 3})), {3, 6, 5}));
  EXPECT_TRUE(mentions(str(same), {"bias=false, padding_mode=kCircular)"}));
}

TEST(Conv2d, RefusesImpossibleOptions) {
  EXPECT_TRUE(throws([] { nn::Conv2d(nn::Conv2dOptions(4, 6, 3).groups(0)); }, {"Conv2d", "0 groups"}));
  EXPECT_TRUE(throws([] { nn::Conv2d(nn::Conv2dOptions(4, 6, 3).groups(4)); }, {"Conv2d", "4 groups"}));
  EXPECT_TRUE(throws([] { nn::Conv2d(nn::Conv2dOptions(4, 6, 3).padding(kSame).stride(2)); }, {"kSame", "[2, 2]"}));
  EXPECT_TRUE(throws([] { nn::Conv2d(1, 1, 0); }, {"kernel_size"}));
  EXPECT_TRUE(throws([] { nn::Conv2dOptions(1, 1, {3, 3, 3}); }, {"3 values", "2 dimensions"}));
}

TEST(BatchNorm, TracksStatisticsInTrainingAndUsesThemInEvaluation) {
  nn::BatchNorm2d layer(nn::BatchNorm2dOptions(1).momentum(0.5).eps(5));
  const Tensor x = make({2, 6}, {1, 1, 1, 2});
  EXPECT_TRUE(holds(layer(x), {-2.0 / 3, 2.0 / 3}, 1e-6));
  layer->eval();
  EXPECT_TRUE(holds(layer(x), {0, 4 / std::sqrt(4.5 + 5)}, 1e-6));
  EXPECT_TRUE(holds(layer->running_mean, {2}));
  EXPECT_TRUE(holds(layer->running_var, {4.5}, 1e-6));
  EXPECT_TRUE(holds(layer->num_batches_tracked, {1}));
}

TEST(BatchNorm, WithoutMomentumAllBatchesCountEqually) {
  nn::BatchNorm1d layer(nn::BatchNorm1dOptions(1).momentum(nullopt));
  for (const double mean : {1, 2, 9}) layer(make({mean - 1, mean + 1}, {2, 1}));
  EXPECT_TRUE(holds(layer->running_mean, {4}, 1e-6));
  EXPECT_TRUE(holds(layer->running_var, {2}, 1e-6));
}

TEST(BatchNorm, WithoutStateEvaluationUsesTheBatch) {
  nn::BatchNorm1d layer(nn::BatchNorm1dOptions(1).affine(false).track_running_stats(false));
  layer->eval();
  EXPECT_TRUE(holds(layer(make({10, 30}, {1, 1, 2})), {-1, 1}, 1e-6));
  EXPECT_TRUE(layer->parameters().empty());
  EXPECT_TRUE(layer->buffers().empty());
}

TEST(BatchNorm, ARejectedBatchLeavesNoTrace) {
  nn::BatchNorm2d layer(2);
  EXPECT_TRUE(throws([&] { layer(ones({2, 2, 2})); }, {"BatchNorm2d", "[2, 2, 2]"}));
  EXPECT_TRUE(throws([&] { layer(ones({1, 2, 1, 1})); }, {"batch_norm", "one value"}));
  EXPECT_TRUE(throws([&] { layer(ones({2, 3, 2, 2})); }, {"batch_norm"}));
  EXPECT_TRUE(holds(layer->num_batches_tracked, {0}));
  EXPECT_TRUE(holds(layer->running_mean, {0, 0}));
}

TEST(Pooling, PassesEachOption) {
  const Tensor x = noise({1, 2, 8, 9});
  EXPECT_TRUE(holds(nn::MaxPool2d(2)(arange(8.0).view({1, 2, 4})), {5, 7}));
  nn::MaxPool2d max_pool(nn::MaxPool2dOptions({3, 2}).stride({2, 3}).padding({1, 0}).dilation({1, 2}).ceil_mode(true));
  const auto [values, indices] = max_pool2d_with_indices(x, {3, 2}, {2, 3}, {1, 0}, {1, 2}, true);
  EXPECT_TRUE(matches(max_pool(x), values));
  EXPECT_TRUE(matches(std::get<1>(max_pool->forward_with_indices(x)), indices));
  EXPECT_TRUE(matches(F::max_pool1d(x[0], F::MaxPool1dFuncOptions(3).stride(2)), max_pool1d(x[0], 3, 2)));

  auto average = nn::AvgPool2dOptions(3).stride(2).padding(1).ceil_mode(true).count_include_pad(false);
  EXPECT_TRUE(matches(nn::AvgPool2d(average)(x), avg_pool2d(x, 3, 2, 1, true, false)));
  EXPECT_TRUE(matches(F::avg_pool2d(x, average.divisor_override(2)), avg_pool2d(x, 3, 2, 1, true, false, 2)));
  EXPECT_TRUE(
      matches(nn::AdaptiveAvgPool2d(nn::AdaptiveAvgPool2dOptions({nullopt, 2}))(x), adaptive_avg_pool2d(x, {8, 2})));
}

TEST(Dropout, ActsInTrainingOnly) {
  manual_seed(0);
  nn::Dropout layer(0.75);
  const Tensor x = ones({4000});
  const Reals values = values_of(layer(x));
  const auto kept = std::count(values.begin(), values.end(), 4.0);
  EXPECT_NEAR(kept, 1000, 140);  // Five standard deviations.
  EXPECT_EQ(std::count(values.begin(), values.end(), 0.0), 4000 - kept);
  layer->eval();
  EXPECT_TRUE(holds(layer(x), Reals(4000, 1)));
  EXPECT_TRUE(throws([] { nn::Dropout(1.5); }, {"Dropout", "1.5"}));
}

TEST(Dropout, InTwoDimensionsDropsWholeChannels) {
  manual_seed(0);
  const Tensor x = ones({20, 20, 2, 3}, requires_grad());
  const Tensor y = nn::Dropout2d()(x);
  const Reals sums = values_of(y.sum({2, 3}));
  const auto kept = std::count(sums.begin(), sums.end(), 12.0);
  EXPECT_NEAR(kept, 200, 50);  // Five standard deviations.
  EXPECT_EQ(std::count(sums.begin(), sums.end(), 0.0), 400 - kept);
  y.sum().backward();
  EXPECT_TRUE(matches(x.grad(), y));
}

TEST(Layers, WriteOverTheirInputOnlyWhenAsked) {
  const Tensor x = make({-1, 2}, {1, 2});
  EXPECT_TRUE(holds(nn::ReLU()(x), {0, 2}));
  EXPECT_TRUE(holds(x, {-1, 2}));
  nn::ReLU(nn::ReLUOptions().inplace(true))(x);
  EXPECT_TRUE(holds(x, {0, 2}));
  nn::Dropout(nn::DropoutOptions(1).inplace(true))(x);
  EXPECT_TRUE(holds(x, {0, 0}));
}

TEST(Layers, WithoutParameters) {
  const Tensor x = make({0, std::log(3.0)}, {2, 1}, kDouble);
  EXPECT_TRUE(holds(nn::Sigmoid()(x), {0.5, 0.75}, 1e-12));
  EXPECT_TRUE(holds(nn::Tanh()(x), {0, 0.8}, 1e-12));
  EXPECT_TRUE(holds(nn::Softmax(0)(x), {0.25, 0.75}, 1e-12));
  EXPECT_TRUE(holds(nn::LogSoftmax(0)(x), {std::log(0.25), std::log(0.75)}, 1e-12));
  EXPECT_TRUE(matches(F::softmax(x, F::SoftmaxFuncOptions(1).dtype(kFloat)), ones({2, 1})));
  EXPECT_TRUE(nn::Identity()(x).is_same(x));
  EXPECT_EQ(nn::Flatten()(ones({2, 3, 4})).sizes(), IntArrayRef({2, 12}));
  EXPECT_EQ(nn::Flatten(nn::FlattenOptions().start_dim(0).end_dim(1))(ones({2, 3, 4})).sizes(), IntArrayRef({6, 4}));
}

TEST(Loss, ReducesAsItsOptionsSay) {
  const Tensor x = make({1, 4});
  const Tensor y = make({0, 1});
  EXPECT_TRUE(holds(nn::MSELoss()(x, y), {5}));
  EXPECT_TRUE(holds(nn::MSELoss(kSum)(x, y), {10}));
  EXPECT_TRUE(holds(F::mse_loss(x, y, F::MSELossFuncOptions().reduction(kNone)), {1, 9}));
}

TEST(Loss, ClassWeightsMoveWithTheModule) {
  const Tensor weight = make({1, 2, 3});
  const Tensor target = make({0, 2, 1}, kLong);
  const Tensor x = noise({3, 3}, 0, kDouble);
  nn::CrossEntropyLoss entropy(nn::CrossEntropyLossOptions().weight(weight).ignore_index(1).label_smoothing(0.2));
  nn::NLLLoss likelihood(nn::NLLLossOptions().weight(weight).ignore_index(1).reduction(kSum));
  entropy->to(kDouble);
  likelihood->to(kDouble);
  EXPECT_EQ(weight.scalar_type(), kFloat);
  EXPECT_TRUE(matches(entropy(x, target), cross_entropy_loss(x, target, weight.to(kDouble), Reduction::Mean, 1, 0.2)));
  EXPECT_TRUE(holds(likelihood(x, target), {-values_of(x)[0] - (3 * values_of(x)[5])}, 1e-12));
  EXPECT_TRUE(matches(entropy->clone()->buffers()[0], weight.to(kDouble)));
}

}  // namespace
}  // namespace wick::test
