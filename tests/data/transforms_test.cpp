#include <wick/data.h>
#include <wick/ops.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

using namespace data;
using datasets::TensorDataset;

TEST(Transforms, ApplyInTheOrderOfTheirMaps) {
  auto dataset = TensorDataset(make({1, 2, 3, 4, 5, 6}, {3, 2}))
                     .map(transforms::TensorLambda<example::NoTarget>([](const Tensor& x) { return x + 1; }))
                     .map(transforms::Lambda<TensorExample>([](const TensorExample& x) { return x.data * 2; }))
                     .map(transforms::Stack<TensorExample>());
  EXPECT_EQ(dataset.size(), 3U);
  EXPECT_TRUE(matches(dataset.get_batch({2, 0}).data, make({12, 14, 4, 6}, {2, 2})));
}

TEST(Transforms, CollateMergesABatchIntoAnyType) {
  const transforms::Collate<double, std::vector<TensorExample>> last(
      [](const std::vector<TensorExample>& batch) { return batch.back().data.item<double>(); });
  EXPECT_EQ(datasets::map(TensorDataset({make({4}), make({5})}), last).get_batch({0, 1}), 5);
}

TEST(Transforms, NormalizeWorksOnEachChannelOfACopy) {
  const Tensor image = make({1, 3, 10, 30}, {2, 1, 2});
  const Example<> result = transforms::Normalize<>({1, 10}, {2, 5}).apply({image, make({7})});
  EXPECT_TRUE(matches(result.data, make({0, 1, 0, 4}, {2, 1, 2})));
  EXPECT_TRUE(holds(result.target, {7}));
  EXPECT_TRUE(holds(transforms::Normalize<>(1, 2)(image), {0, 1, 4.5, 14.5}));
  EXPECT_TRUE(holds(image, {1, 3, 10, 30}));
  EXPECT_TRUE(throws([] { transforms::Normalize<>(1, 0); }, {"Normalize", "stddev is 0"}));
  EXPECT_TRUE(throws([&] { transforms::Normalize<>({1, 2, 3}, 1)(image); }, {"Normalize", "[3, 1, 1]"}));
}

TEST(Transforms, StackKeepsTargetsBesideTheirData) {
  const Example<> batch = transforms::Stack<>().apply_batch({{make({1, 2}), tensor(5)}, {make({3, 4}), tensor(6)}});
  EXPECT_TRUE(matches(batch.data, make({1, 2, 3, 4}, {2, 2})));
  EXPECT_TRUE(matches(batch.target, make({5, 6}, kLong)));
}

TEST(TensorDataset, RefusesWhatHasNoExamples) {
  EXPECT_TRUE(throws([] { TensorDataset(scalar_tensor(1)); }, {"TensorDataset", "no dimensions"}));
  EXPECT_TRUE(throws([] { TensorDataset(ones({2})).get(2); }, {"TensorDataset", "no example 2"}));
}

}  // namespace
}  // namespace wick::test
