#include "tests/support/assertions.h"

#include <wick/ops.h>

// The strides that are expected here are those that PyTorch gives.

namespace wick::test {
namespace {

Ints strides_of(const Tensor& tensor) { return tensor.strides().vec(); }

Tensor channels_last(IntArrayRef sizes) { return noise(sizes).contiguous(MemoryFormat::ChannelsLast); }

TEST(Tensor, KnowsItsFacts) {
  const Tensor x = noise({2, 3, 4}, 0, kDouble).narrow(1, 1, 2);
  EXPECT_EQ(x.sizes(), IntArrayRef({2, 2, 4}));
  EXPECT_EQ(x.size(-1), 4);
  EXPECT_EQ(x.stride(0), 12);
  EXPECT_EQ(x.storage_offset(), 4);
  EXPECT_EQ(x.nbytes(), 128U);
  EXPECT_FALSE(x.is_contiguous());
  EXPECT_TRUE(throws([&] { x.size(3); }, {"size", "[2, 2, 4]", "3"}));
  EXPECT_TRUE(throws([&] { x.data_ptr<float>(); }, {"float64", "float32"}));
}

TEST(Tensor, ThrowsWhileUndefined) {
  const Tensor none;
  EXPECT_FALSE(none.defined());
  EXPECT_FALSE(none.requires_grad());
  EXPECT_TRUE(throws([&] { none.sizes(); }, {"undefined"}));
  EXPECT_TRUE(throws([&] { none.item(); }, {"undefined"}));
  EXPECT_TRUE(throws([&] { none.backward(); }, {"backward"}));
}

TEST(Tensor, AssignmentRebindsAVariableAndWritesToATemporary) {
  const Tensor x = make({1, 2, 3, 4}, {2, 2});
  Tensor row = x[0];
  row = make({9, 9});
  x[1] = make({7, 8});
  x[0][1] = 5;
  EXPECT_TRUE(holds(x, {1, 5, 7, 8}));
}

TEST(Tensor, GivesItsElementsOneAtATime) {
  const Tensor x = make({1, 2, 3, 4, 5, 6}, {2, 3}, kInt).t();
  const auto elements = x.accessor<int32_t, 2>();
  EXPECT_EQ(elements[2][1], 6);
  EXPECT_EQ(x[1][0].item<double>(), 2);
  EXPECT_TRUE(x[1][0].item().isIntegral(false));
  EXPECT_TRUE(throws([&] { x.item(); }, {"item", "[3, 2]"}));
  EXPECT_TRUE(throws([&] { x.accessor<int32_t, 3>(); }, {"accessor"}));
}

TEST(Tensor, HasAnyNumberOfDimensions) {
  const Tensor x = noise({2, 1, 2, 1, 2, 1, 2, 1, 2, 3});
  EXPECT_TRUE(matches((x.transpose(0, 9) * 2).transpose(0, 9) - x, x));
}

TEST(Dims, MovesBetweenShortAndLongVectors) {
  for (const size_t count : {0, 6, 7, 20}) {
    for (const size_t replaced : {2, 9}) {
      Dims source(count, 5);
      Dims moved(std::move(source));
      Dims target(replaced, 1);
      target = std::move(moved);
      target.push_back(5);
      EXPECT_EQ(target, Dims(count + 1, 5));
      source = Dims(replaced, 3);
      source.push_back(3);
      EXPECT_EQ(source, Dims(replaced + 1, 3));
    }
  }
}

TEST(Tensor, RefusesSizesThatOverflow) {
  constexpr int64_t kHuge = int64_t{1} << 32;
  EXPECT_TRUE(throws([] { empty({kHuge, kHuge}); }, {"empty"}));
  EXPECT_TRUE(throws([] { empty({kHuge, kHuge / 8}, kDouble); }, {"empty"}));
  EXPECT_TRUE(throws([] { empty({-2, -3}); }, {"[-2, -3]"}));
  EXPECT_TRUE(throws([] { empty({0}).view({kHuge, kHuge}); }, {"view"}));
  EXPECT_TRUE(throws([] { empty_strided({kHuge, 2}, {kHuge, 1}); }));
  EXPECT_TRUE(throws([] { ones({4}).as_strided({2}, {std::numeric_limits<int64_t>::max()}, 1); }, {"as_strided"}));
  EXPECT_EQ(ones({1}).expand({kHuge, 3}).numel(), 3 * kHuge);
}

TEST(Strides, OfNewTensorsAreDense) {
  EXPECT_EQ(strides_of(empty({2, 3, 4})), (Ints{12, 4, 1}));
  EXPECT_EQ(strides_of(empty({2, 0, 4})), (Ints{4, 4, 1}));
  EXPECT_EQ(strides_of(empty({2, 3, 4, 5}, {}, MemoryFormat::ChannelsLast)), (Ints{60, 1, 15, 3}));
  EXPECT_EQ(strides_of(empty_strided({2, 3}, {1, 5})), (Ints{1, 5}));
}

TEST(Strides, OfLengthOneOrOfAnEmptyTensorDoNotMatter) {
  EXPECT_TRUE(empty_strided({2, 1, 3}, {3, 99, 1}).is_contiguous());
  EXPECT_TRUE(empty_strided({2, 0}, {7, 5}).is_contiguous());
  EXPECT_TRUE(empty({2, 1, 3, 4}).is_contiguous(MemoryFormat::ChannelsLast));
  EXPECT_FALSE(empty({2, 2, 3, 4}).is_contiguous(MemoryFormat::ChannelsLast));
}

TEST(Strides, KeepTheirOrderThroughCopiesAndArithmetic) {
  const Tensor x = noise({2, 3, 4}).permute({2, 0, 1});
  for (const Tensor& result : {x.clone(), x.to(kDouble), x + 1, x * noise({3}), zeros_like(x), x.exp()}) {
    EXPECT_EQ(strides_of(result), (Ints{1, 12, 4}));
  }
  EXPECT_EQ(strides_of(x.slice(0, 0, 4, 2).clone()), (Ints{1, 6, 2}));
  EXPECT_EQ(strides_of(x.clone(MemoryFormat::Contiguous)), (Ints{6, 3, 1}));
  EXPECT_EQ(strides_of(noise({3}).expand({2, 3}).clone()), (Ints{3, 1}));
}

TEST(Strides, OfAResultFollowTheFirstOperand) {
  const Tensor last = channels_last({2, 3, 4, 5});
  EXPECT_EQ(strides_of(last + noise({2, 3, 4, 5})), (Ints{60, 1, 15, 3}));
  EXPECT_EQ(strides_of(noise({2, 3, 4, 5}) + last), (Ints{60, 20, 5, 1}));
  EXPECT_EQ(strides_of(noise({3, 1, 1}) + last), (Ints{60, 1, 15, 3}));
  EXPECT_EQ(last.narrow(2, 1, 2).suggest_memory_format(), MemoryFormat::ChannelsLast);
}

TEST(Strides, DecideWhetherAReshapeCopies) {
  const Tensor x = noise({4, 6}).t();
  EXPECT_TRUE(x.reshape({2, 3, 4}).is_alias_of(x));
  EXPECT_EQ(strides_of(x.view({2, 3, 2, 2})), (Ints{3, 1, 12, 6}));
  EXPECT_FALSE(x.reshape({24}).is_alias_of(x));
  EXPECT_TRUE(throws([&] { x.view({24}); }, {"view", "reshape"}));
}

TEST(Strides, DecideWhetherContiguousAndToCopy) {
  const Tensor x = noise({2, 3});
  EXPECT_TRUE(x.contiguous().is_same(x));
  EXPECT_TRUE(x.to(kFloat).is_same(x));
  EXPECT_FALSE(x.to(kFloat, false, /*copy=*/true).is_alias_of(x));
  EXPECT_EQ(strides_of(x.t().contiguous()), (Ints{2, 1}));
}

TEST(Device, ParsesAndPrints) {
  EXPECT_EQ(Device("cpu"), Device(kCPU));
  EXPECT_EQ(Device("cuda:12"), Device(kCUDA, 12));
  EXPECT_EQ(str(Device(kCUDA), ' ', Device(kCUDA, 1)), "cuda cuda:1");
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:999"}) {
    EXPECT_TRUE(throws([name] { static_cast<void>(Device(name)); }, {"Device"})) << name;
  }
}

// The expected texts are LibTorch's.
TEST(Printing, ShowsTheElementsAndThenTheType) {
  EXPECT_EQ(str(make({1, -2, 30, 4}, {2, 2}, kLong)), "  1  -2\n 30   4\n[ CPULongType{2,2} ]");
  EXPECT_EQ(str(make({0.5, -1.25})), " 0.5000\n-1.2500\n[ CPUFloatType{2} ]");
  EXPECT_EQ(str(make({2.5}, {}, kDouble)), "2.5\n[ CPUDoubleType{} ]");
  EXPECT_EQ(str(empty({0, 3})), "[ CPUFloatType{0,3} ]");
  EXPECT_EQ(str(Tensor()), "[ Tensor (undefined) ]");
}

}  // namespace
}  // namespace wick::test
