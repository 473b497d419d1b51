#include "tests/support/assertions.h"

#include <wick/autograd.h>
#include <wick/ops.h>

#include <cmath>

// Cases that a row of the operator table cannot express. The expected values are PyTorch's.

namespace wick::test {
namespace {

constexpr int64_t kLowestLong = std::numeric_limits<int64_t>::min();

Tensor leaf(const Reals& values) { return make(values).requires_grad_(); }

Tensor slope(const Tensor& y, const Tensor& x) { return autograd::grad({y.sum()}, {x}, {}, /*retain_graph=*/true)[0]; }

TEST(Factories, InferTheDtypeFromTheirNumbers) {
  EXPECT_TRUE(matches(full({1}, 2), make({2}, kLong)));
  EXPECT_TRUE(matches(full({1}, true), make({1}, kBool)));
  EXPECT_TRUE(matches(arange(3), make({0, 1, 2}, kLong)));
  EXPECT_TRUE(matches(arange(0, 1, 0.5), make({0, 0.5})));
  EXPECT_TRUE(matches(linspace(0, 1, 3), make({0, 0.5, 1})));
  EXPECT_TRUE(matches(tensor({{1, 2}, {3, 4}}), make({1, 2, 3, 4}, {2, 2}, kLong)));
  EXPECT_TRUE(matches(tensor({0.5, 2.0}), make({0.5, 2})));
  EXPECT_TRUE(matches(tensor(true), make({1}, {}, kBool)));
  EXPECT_TRUE(matches(where(make({1, 0}, kBool), 2, 0.5), make({2, 0.5})));
  EXPECT_EQ(randint(5, {1}).scalar_type(), kLong);
  EXPECT_TRUE(ones({2}, requires_grad()).requires_grad());
}

TEST(Factories, RefuseWhatMakesNoSense) {
  EXPECT_TRUE(throws([] { tensor({{1, 2}, {3}}); }, {"tensor"}));
  EXPECT_TRUE(throws([] { full({1}, 300, kChar); }, {"300"}));
  EXPECT_TRUE(throws([] { arange(0, 5, 0); }, {"arange"}));
  EXPECT_TRUE(throws([] { arange(0, 5, -1); }, {"arange"}));
  EXPECT_TRUE(throws([] { arange(0, kInf); }, {"arange"}));
  EXPECT_TRUE(throws([] { arange(0, 1e30); }, {"arange"}));
  EXPECT_TRUE(throws([] { linspace(0, 1, -1); }, {"linspace"}));
  EXPECT_TRUE(throws([] { eye(-1); }, {"eye"}));
  EXPECT_TRUE(throws([] { randint(3, 3, {1}); }, {"randint"}));
  EXPECT_TRUE(throws([] { randint(1000, {1}, kByte); }, {"randint"}));
  EXPECT_TRUE(throws([] { ones({1}).uniform_(2, 1); }, {"uniform"}));
  EXPECT_TRUE(throws([] { ones({1}).normal_(0, -1); }, {"normal"}));
  EXPECT_TRUE(throws([] { dropout(ones({1}), 1.5, true); }, {"dropout", "1.5"}));
}

TEST(Ranges, CountExactlyAndHitTheirEnds) {
  constexpr int64_t kStep = int64_t{1} << 58;
  const Tensor wide = arange(1, (2 * kStep) + 2, kStep);
  ASSERT_EQ(wide.numel(), 3);
  EXPECT_EQ(wide[2].item<int64_t>(), (2 * kStep) + 1);
  const Tensor fine = arange(0.0, 9999.95, 0.1);
  ASSERT_EQ(fine.numel(), 100'000);
  EXPECT_EQ(fine[-1].item<float>(), 9999.9F);
  const Tensor line = linspace(-0.3, 1.7, 42, kDouble);
  EXPECT_EQ(line[0].item<double>(), -0.3);
  EXPECT_EQ(line[-1].item<double>(), 1.7);
}

TEST(Views, RefuseArgumentsThatMakeNoSense) {
  const Tensor x = noise({2, 3});
  EXPECT_TRUE(throws([&] { x.view({-1, -1}); }, {"view"}));
  EXPECT_TRUE(throws([&] { x.slice(0, 0, 2, 0); }, {"slice"}));
  EXPECT_TRUE(throws([&] { x.permute({0, 0}); }, {"permute"}));
  EXPECT_TRUE(throws([&] { x.expand({-1, 2, 3}); }, {"expand"}));
  EXPECT_TRUE(throws([&] { x.diagonal(0, 1, -1); }, {"diagonal"}));
  EXPECT_TRUE(throws([&] { x.unfold(0, 1, 0); }, {"unfold"}));
  EXPECT_TRUE(throws([&] { x.split(0); }, {"split"}));
  EXPECT_TRUE(throws([&] { x.chunk(0); }, {"chunk"}));
  EXPECT_TRUE(throws([&] { x.as_strided({2}, {-1}, 3); }, {"as_strided"}));
  EXPECT_TRUE(throws([&] { x.select(0, kLowestLong); }, {"select"}));
  EXPECT_TRUE(throws([&] { x.narrow(0, 1, -(kLowestLong + 1)); }, {"narrow"}));
  EXPECT_TRUE(throws([] { cat({}); }, {"cat"}));
  EXPECT_EQ(x.slice(1, kLowestLong, nullopt, -(kLowestLong + 1)).size(1), 1);
  EXPECT_EQ(x.diagonal(kLowestLong).numel(), 0);
}

TEST(Views, ReadTheSameBytesAsAnotherDtype) {
  const Tensor x = make({1, -2, 0.5, 0}, {2, 2});
  EXPECT_TRUE(holds(x.t().view(kInt), {0x3f800000, 0x3f000000, -0x40000000, 0}));
  EXPECT_TRUE(holds(x.slice(1, 1).view(kBFloat16), {0, -2, 0, 0}));
  EXPECT_EQ(x.view(kLong).sizes(), IntArrayRef({2, 1}));
  EXPECT_EQ(x[0][0].view({}).scalar_type(), kFloat);
  EXPECT_TRUE(throws([&] { x.t().view(kByte); }, {"view", "stride of 1"}));
  EXPECT_TRUE(throws([&] { x.flatten().slice(0, 1, 3).view(kDouble); }, {"view", "whole elements of float64"}));
  EXPECT_TRUE(throws([] { empty({0}).chunk(std::numeric_limits<int64_t>::max()); }, {"chunk", "too long"}));
}

TEST(Arguments, MayBeTensorsOrLeftOut) {
  const Tensor x = make({1, 2, 3, 6}, {2, 2});
  EXPECT_TRUE(holds(linspace(x[0][0], x[1][0], 3), {1, 2, 3}));
  EXPECT_TRUE(holds(linspace(x[0][1], 4, 2) + linspace(0, x[1][1], 2), {2, 10}));
  EXPECT_TRUE(holds(x.narrow(0, full({}, 1), 1), {3, 6}));
  EXPECT_TRUE(throws([&] { x.narrow(0, x[0][0], 1); }, {"narrow", "integer"}));
  EXPECT_TRUE(matches(sum(x, nullopt, true) + mean(x, nullopt, true), make({15}, {1, 1})));
}

TEST(ChannelsLast3d, IsKeptAndChangesNoValue) {
  const Tensor plain = noise({2, 3, 4, 5, 6});
  const Tensor volumes = plain.to(MemoryFormat::ChannelsLast3d);
  EXPECT_EQ(volumes.strides(), (Ints{360, 1, 90, 18, 3}));
  EXPECT_TRUE(volumes.to(MemoryFormat::Contiguous).is_contiguous());
  const auto layers = [](const Tensor& x) {
    const Tensor normalized = batch_norm(x, {}, {}, {}, {}, true, 0.1, 1e-5, false);
    return constant_pad_nd(upsample_trilinear3d(normalized, {5, 3, 7}, false), {1, 0});
  };
  EXPECT_EQ(layers(volumes).suggest_memory_format(), MemoryFormat::ChannelsLast3d);
  EXPECT_TRUE(matches(layers(volumes), layers(plain), 1e-5));
  EXPECT_TRUE(throws([&] { plain[0].contiguous(MemoryFormat::ChannelsLast3d); }, {"5 dimensions"}));
}

TEST(Cat, SkipsAnEmptyVectorOfAnyRank) {
  const Tensor x = noise({2, 3}).requires_grad_();
  const Tensor joined = cat({empty({0}), x}, 1);
  EXPECT_TRUE(matches(joined, x));
  EXPECT_TRUE(holds(slope(joined, x), Reals(6, 1)));
}

TEST(Numbers, KeepTheirPrecisionBesideATensor) {
  constexpr int64_t kOdd = (int64_t{1} << 60) + 1;
  EXPECT_EQ((zeros({1}, kLong) + kOdd).item<int64_t>(), kOdd);
  EXPECT_TRUE(holds(ones({1}, kDouble) * 0.1, {0.1}));
  // Neither number fits float16, but the results do.
  EXPECT_TRUE(holds(make({0x1p-10}, kHalf) * 0x1p20, {0x1p10}));
  EXPECT_TRUE(holds(make({0x1p10}, kHalf) / 0x1p20, {0x1p-10}));
}

TEST(NanToNum, DefaultsToZeroAndTheDtypesExtremes) {
  EXPECT_TRUE(holds(nan_to_num(make({kNan, kInf, -kInf, 2}, kHalf)), {0, 65504, -65504, 2}));
  EXPECT_TRUE(holds(nan_to_num(make({kInf}, kDouble)), {std::numeric_limits<double>::max()}));
}

TEST(Closeness, ScalesWithTheSecondOperandAndKnowsSpecialValues) {
  const Tensor a = make({1, 2, kInf, kInf, kNan, 5});
  const Tensor b = make({2, 1, kInf, -kInf, kNan, kInf});
  EXPECT_TRUE(matches(isclose(a, b, 0.5, 0), make({1, 0, 1, 0, 0, 0}, kBool)));
  EXPECT_TRUE(holds(isclose(a, b, 0, 1, /*equal_nan=*/true), {1, 1, 1, 0, 1, 0}));
  EXPECT_TRUE(holds(isclose(make({3, 3}, kByte), make({4, 5}, kByte), 0, 1), {1, 0}));
  EXPECT_TRUE(allclose(make({1, 1}), make({1.000001})));
  EXPECT_FALSE(allclose(make({1, 1.1}), make({1})));
  EXPECT_TRUE(equal(make({1, 2}), make({1, 2})));
  EXPECT_FALSE(equal(make({1, 1}), make({1})));
  EXPECT_FALSE(equal(a, a));
}

TEST(Gradients, AtKinksAndTiesAreThoseOfPyTorch) {
  const Tensor x = leaf({0, 2, 2});
  const Tensor exponent = leaf({2, 0, 0});
  EXPECT_TRUE(holds(slope(x.abs(), x), {0, 1, 1}));
  EXPECT_TRUE(holds(slope(x.relu(), x), {0, 1, 1}));
  EXPECT_TRUE(holds(slope(maximum(x, make({0, 1, 3})), x), {0.5, 1, 0}));
  EXPECT_TRUE(holds(slope(minimum(make({0, 1, 3}), x), x), {0.5, 0, 1}));
  EXPECT_TRUE(holds(slope(x.amax(), x), {0, 0.5, 0.5}));
  EXPECT_TRUE(holds(slope(x.max(), x), {0, 0.5, 0.5}));
  EXPECT_TRUE(holds(slope(std::get<0>(x.max(0)), x), {0, 1, 0}));
  EXPECT_TRUE(holds(slope(x.pow(0), x), {0, 0, 0}));
  EXPECT_TRUE(holds(slope(x.pow(zeros({3})), x), {0, 0, 0}));
  EXPECT_TRUE(holds(slope(x.pow(exponent), exponent), {0, std::log(2), std::log(2)}, 1e-6));
}

TEST(Gradients, StayFiniteWhereAFunctionSaturatesOrIsNotChosen) {
  const Tensor x = leaf({-700, -95, 95, 700});
  EXPECT_TRUE(holds(slope(x.sigmoid() + x.tanh(), x), {0, 0, 0, 0}, 1e-30));
  const Tensor infinite = full({4}, kInf);
  EXPECT_TRUE(holds(autograd::grad({x.relu()}, {x}, {infinite})[0], {0, 0, kInf, kInf}));
  EXPECT_TRUE(holds(autograd::grad({where(x > 0, x, 0)}, {x}, {infinite})[0], {0, 0, kInf, kInf}));
}

TEST(Dropout, OfEverythingGivesZeros) { EXPECT_TRUE(holds(dropout(make({1, -2}), 1, true), {0, 0})); }

TEST(ThreadedDivision, ThrowsOnAnIntegerZeroDeepInTheTensor) {
  const ThreadCount threads(3);
  const Tensor a = full({300'000}, 14, kInt);
  const Tensor b = full({300'000}, 4, kInt);
  b[299'990] = 0;
  EXPECT_TRUE(throws([&] { div(a, b, "trunc"); }, {"zero"}));
  EXPECT_TRUE(throws([&] { floor_divide(a, b); }, {"floor_divide", "zero"}));
  EXPECT_TRUE(throws([&] { remainder(a, b); }, {"remainder", "zero"}));
  EXPECT_TRUE(throws([&] { fmod(a, 0); }, {"fmod", "zero"}));
  EXPECT_TRUE(holds((a / b)[299'990], {kInf}));
}

TEST(Histc, RefusesBadBinsAndRanges) {
  const Tensor x = make({1, 2});
  EXPECT_TRUE(throws([&] { x.histc(0); }, {"histc", "bins is 0"}));
  EXPECT_TRUE(throws([&] { x.histc(INT64_MAX); }, {"histc"}));
  EXPECT_TRUE(throws([&] { x.histc(4, 3, 1); }, {"histc", "min is 3"}));
  EXPECT_TRUE(throws([&] { x.histc(4, 0, 1e39); }, {"histc", "not finite"}));
  EXPECT_TRUE(throws([&] { x.to(kHalf).histc(4, 0, 1e5); }, {"histc", "not finite"}));
  EXPECT_TRUE(throws([] { make({1, kInf}).histc(); }, {"histc", "not finite"}));
  EXPECT_TRUE(throws([] { make({1, std::nan("")}).histc(); }, {"histc", "not finite"}));
}

}  // namespace
}  // namespace wick::test
