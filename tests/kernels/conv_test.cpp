#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>
#include <wick/wick.h>

#include <algorithm>

#include "tests/kernels/conv_reference.h"

namespace wick::test {
namespace {

constexpr std::string_view kDepthwise = "depthwise";

struct WinogradSetting {
  explicit WinogradSetting(bool allowed) { cpu::set_allow_winograd(allowed); }
  WinogradSetting(const WinogradSetting&) = delete;
  WinogradSetting& operator=(const WinogradSetting&) = delete;
  ~WinogradSetting() { cpu::set_allow_winograd(true); }
};

/// Measures the error relative to the largest result, as Winograd's algorithm rounds at that magnitude. On random data
/// this is far stricter than the general error bound.
testing::AssertionResult holds_by_tiles(const Tensor& actual, const Reals& expected) {
  const double largest = std::abs(std::ranges::max(expected, {}, [](double value) { return std::abs(value); }));
  Reals scaled = expected;
  for (double& value : scaled) value /= largest;
  return holds(actual.to(kDouble) / largest, scaled,
               1e-5 + (actual.element_size() < 4 ? epsilon_of(actual.scalar_type()) : 0));
}

/// Rounding the result costs half an epsilon of its dtype, and the sum's own error grows with its length.
double tolerance_for(ScalarType dtype, int64_t terms) {
  return epsilon_of(dtype) + (epsilon_of(dtype == kDouble ? kDouble : kFloat) * (4 + (static_cast<double>(terms) / 4)));
}

/// Checks the output and both gradients, with the given memory formats for the images and the weight.
void expect_in_formats(const Convolution& c, const Reference& expected, MemoryFormat images, MemoryFormat filters) {
  SCOPED_TRACE(testing::Message() << c << (images == kPlanar ? "" : ", images channels last")
                                  << (filters == kPlanar ? "" : ", weight channels last"));
  const Tensor input = expected.operands.input.contiguous(images);
  const Tensor weight = expected.operands.weight.contiguous(filters);
  const Tensor grad = expected.operands.grad.contiguous(images);
  const auto expect = [&](const Reals& values, int64_t terms, FunctionRef<Tensor()> compute) {
    Tensor actual;
    const std::string trace = trace_of([&] { actual = compute(); });
    EXPECT_TRUE(mentions(trace, {c.algorithm}));
    EXPECT_TRUE(c.algorithm == kWinograd ? holds_by_tiles(actual, values)
                                         : holds(actual, values, tolerance_for(input.scalar_type(), terms)));
  };
  const WinogradSetting setting(c.algorithm == kWinograd);
  expect(expected.output, weight.numel() / c.weight[0],
         [&] { return ops::conv2d(input, weight, expected.operands.bias, c.stride, c.padding, c.dilation, c.groups); });
  expect(expected.input_grad, weight.numel() / c.input[1], [&] {
    return ops::conv2d_backward_input(grad, weight, c.input, filters, c.stride, c.padding, c.dilation, c.groups);
  });
  expect(expected.weight_grad, grad.numel() / c.weight[0], [&] {
    return ops::conv2d_backward_weight(grad, input, c.weight, filters, c.stride, c.padding, c.dilation, c.groups);
  });
}

void expect_right(const Convolution& c, ScalarType dtype = kFloat) {
  const Reference expected(c, noisy_operands(c, dtype));
  for (const MemoryFormat images : {kPlanar, kChannelsLast}) {
    for (const MemoryFormat filters : {kPlanar, kChannelsLast}) expect_in_formats(c, expected, images, filters);
  }
}

TEST(Conv, AnyGeometryWithFewChannels) {
  for (uint64_t seed = 0; seed < 60; ++seed) expect_right(drawn(seed, 1 + (seed % 3), 1 + (seed % 7)));
}

TEST(Conv, AnyGeometryWithManyChannels) {
  for (uint64_t seed = 100; seed < 130; ++seed) expect_right(drawn(seed, 14 + (seed % 5), 15 + (seed % 4)));
}

TEST(Conv, EveryFloatingDtype) {
  for (const ScalarType dtype : {kDouble, kHalf, kBFloat16}) {
    expect_right({{2, 2, 9, 10}, {3, 2, 3, 3}, {1, 2}, {1, 1, 1, 1}}, dtype);
    expect_right({{2, 16, 4, 3}, {15, 16, 3, 2}, {2, 1}, {1, 1, 1, 1}}, dtype);
  }
}

TEST(Conv, ChoosesTheAlgorithmByShape) {
  const auto trace = [](const Ints& input, const Ints& weight, int64_t stride = 1) {
    return trace_of([&] { conv2d(noise(input), noise(weight), {}, stride, 0, 1, input[1] / weight[1]); });
  };
  EXPECT_TRUE(mentions(trace({1, 1, 18, 18}, {3, 1, 3, 3}), {"pixels in lanes"}));
  EXPECT_TRUE(mentions(trace({1, 64, 5, 5}, {64, 64, 3, 3}), {"channels in lanes"}));
  EXPECT_TRUE(mentions(trace({1, 64, 18, 18}, {64, 64, 3, 3}), {kWinograd}));
  EXPECT_TRUE(mentions(trace({1, 64, 18, 18}, {64, 64, 3, 3}, 2), {"implicit GEMM"}));
  EXPECT_TRUE(mentions(trace({1, 24, 18, 18}, {24, 1, 3, 3}), {kDepthwise}));
}

TEST(Winograd, AnyEdgeAndPadding) {
  for (int64_t i = 0; i < 4; ++i) expect_right(by_winograd({3, 47 + i, 14 + i, 19 - i}, 51 - i, {i, 1, i % 2, 3 - i}));
  expect_right(by_winograd({2, 48, 12, 12}, 48, {10, 0, 0, 14}));
}

TEST(Winograd, GroupsAndReducedFloats) {
  expect_right(by_winograd({1, 99, 20, 20}, 105, {1, 1, 1, 1}, 3));
  for (const ScalarType dtype : {kHalf, kBFloat16}) expect_right(by_winograd({1, 40, 20, 20}, 33), dtype);
}

TEST(Winograd, ChannelsAndImagesThatSpanSeveralBlocks) {
  const ThreadCount one(1);
  expect_right(by_winograd({1, 70, 12, 12}, 131));
  expect_right(by_winograd({1, 261, 4, 530}, 17));
  expect_right(by_winograd({9, 21, 23, 24}, 67));
  expect_right(by_winograd({1, 32, 70, 50}, 32));
}

TEST(Winograd, StridedOperandsThatAreAllPositive) {
  const auto results = [](ScalarType dtype) {
    const Tensor input = (noise({6, 22, 80, 22}, 1).abs() + 3).to(dtype).transpose(1, 2).slice(1, 0, nullopt, 2);
    const Tensor weight = noise({40, 40, 3, 3}, 2).abs().to(dtype).requires_grad_();
    const Tensor output = conv2d(input.requires_grad_(), weight);
    output.sum().backward();
    return std::array{output.detach(), input.grad(), weight.grad()};
  };
  const auto expected = results(kDouble);
  std::array<Tensor, 3> actual;
  EXPECT_TRUE(mentions(trace_of([&] { actual = results(kFloat); }), {kWinograd}));
  for (size_t i = 0; i < actual.size(); ++i) EXPECT_TRUE(holds(actual[i], values_of(expected[i]), 1e-4));
}

TEST(Winograd, CanBeSwitchedOff) {
  const WinogradSetting off(false);
  const std::string trace = trace_of([] { conv2d(noise({1, 64, 18, 18}), noise({64, 64, 3, 3})); });
  EXPECT_TRUE(mentions(trace, {"implicit GEMM"}));
  EXPECT_EQ(trace.find("Winograd"), std::string::npos);
}

TEST(Conv, ChannelsThatSpanSeveralBlocks) {
  const ThreadCount one(1);
  expect_right({{1, 70, 3, 3}, {67, 70, 3, 3}, {1, 1}, {1, 1, 1, 1}});
  expect_right({{1, 16, 4, 4}, {270, 16, 3, 3}, {2, 2}, {1, 1, 1, 1}});
  expect_right({{1, 70, 10, 10}, {1, 70, 3, 3}});
  expect_right({{1, 1, 8, 8}, {70, 1, 3, 3}, {1, 1}, {1, 1, 1, 1}});
  expect_right({{1, 2, 26, 26}, {16, 2, 25, 25}});
}

TEST(Conv, ImagesThatSpanSeveralRegions) {
  const ThreadCount one(1);
  expect_right({{1, 16, 49, 47}, {16, 16, 2, 1}, {2, 2}, {1, 0, 0, 0}});
  expect_right({{1, 16, 2, 1100}, {16, 16, 1, 2}, {1, 1}, {0, 1, 0, 1}});
  expect_right({{1, 16, 1, 1101}, {16, 16, 1, 3}, {1, 2}, {0, 1, 0, 1}});
  expect_right({{47, 16, 5, 5}, {16, 16, 1, 2}, {1, 1}, {0, 1, 0, 0}});
  expect_right({{1, 16, 60, 50}, {16, 1, 3, 3}, {1, 1}, {1, 1, 1, 1}, {1, 1}, 16});
  expect_right({{1, 16, 1, 9001}, {16, 1, 1, 3}, {1, 2}, {0, 1, 0, 1}, {1, 1}, 16});
  expect_right({{1, 32, 60, 50}, {32, 2, 3, 3}, {1, 1}, {1, 1, 1, 1}, {1, 1}, 16});
  expect_right({{1, 32, 1, 9001}, {32, 2, 1, 3}, {1, 2}, {0, 1, 0, 1}, {1, 1}, 16});
  expect_right({{600, 1, 4, 4}, {2, 1, 1, 1}});
}

constexpr std::string_view kOverlapAdd = "overlap-add";

TEST(Conv, OneByOneOfContiguousImagesIsAProductOfPlanes) {
  for (const ScalarType dtype : {kFloat, kDouble}) {
    for (const Convolution& c :
         {Convolution{{3, 9, 15, 14}, {37, 9, 1, 1}}, Convolution{{1, 400, 14, 15}, {11, 400, 1, 1}},
          Convolution{{1, 8, 2, 4100}, {8, 8, 1, 1}}}) {
      const Operands operands = noisy_operands(c, dtype);
      EXPECT_TRUE(mentions(trace_of([&] { conv2d(operands.input, operands.weight); }), {"products of planes"}));
      expect_right(c, dtype);
    }
  }
}

TEST(Conv, TransposedWithLongStridesAddsWindows) {
  for (const Convolution& c : {Convolution{{3, 1, 1, 2100}, {21, 1, 1, 50}, {1, 20}, {0, 30, 0, 7}},
                               Convolution{{2, 3, 19, 23}, {18, 3, 5, 4}, {5, 4}},
                               Convolution{{1, 2, 17, 16}, {5, 2, 7, 3}, {4, 6}, {9, 1, 2, 5}}}) {
    const Operands operands = noisy_operands(c);
    const auto transposed = [&] {
      ops::conv2d_backward_input(operands.grad, operands.weight, c.input, kPlanar, c.stride, c.padding, c.dilation, 1);
    };
    EXPECT_TRUE(mentions(trace_of(transposed), {kOverlapAdd}));
    expect_right(c);
  }
}

TEST(Conv, DepthwiseOfImagesLargerThanTheCache) {
  expect_right({{1, 35, 130, 131}, {35, 1, 3, 3}, {2, 2}, {1, 1, 1, 1}, {1, 1}, 35, kDepthwise});
}

TEST(Conv, Depthwise) {
  expect_right({{2, 37, 7, 6}, {37, 1, 3, 3}, {1, 1}, {1, 1, 1, 1}, {1, 1}, 37, kDepthwise});
  expect_right({{2, 80, 9, 15}, {80, 1, 5, 3}, {2, 2}, {2, 1, 2, 1}, {1, 1}, 80, kDepthwise});
  expect_right({{1, 16, 8, 9}, {16, 1, 2, 1}, {3, 2}, {0, 1, 2, 0}, {2, 1}, 16, kDepthwise}, kDouble);
  expect_right({{2, 19, 9, 8}, {38, 1, 3, 3}, {2, 1}, {1, 1, 1, 1}, {1, 2}, 19, "implicit GEMM"});
  for (uint64_t seed = 200; seed < 240; ++seed) {
    Convolution c = drawn(seed, 1, 1);
    c.input[1] = c.weight[0] = c.groups = 8 + (seed % 13);
    c.algorithm = kDepthwise;
    expect_right(c);
  }
}

TEST(Conv, HugeStepsNeedNoHugeBuffer) {
  constexpr int64_t kHuge = 1'000'000'000;
  for (const int64_t channels : {1, 16}) {
    const Ints input{1, channels, 3, 4};
    const Ints weight{channels, channels, 3, 3};
    expect_right({input, weight, {1, 1}, {kHuge, kHuge, kHuge, kHuge}, {kHuge, kHuge}});
    expect_right({input, weight, {kHuge, kHuge}, {kHuge, kHuge, kHuge, kHuge}});
  }
}

TEST(Conv, ReadsOperandsWithAnyStrides) {
  for (const int64_t channels : {2, 16}) {
    const Tensor input = noise({2, 11, 2 * channels, 7}, 1).permute({0, 2, 3, 1}).slice(1, 1, nullopt, 2);
    const Tensor weight = noise({3, channels, 1, channels}, 2).transpose(0, 3).expand({channels, channels, 2, 3});
    const Tensor bias = noise({channels, 2}, 3).select(1, 1);
    EXPECT_TRUE(matches(conv2d(input, weight, bias).contiguous(),
                        conv2d(input.contiguous(), weight.contiguous(), bias.contiguous()), 1e-5));
  }
}

TEST(Conv, IntegersAreExact) {
  const Tensor input = (noise({2, 4, 6, 7}, 1, kDouble) * 1000).round();
  const Tensor weight = (noise({6, 2, 3, 2}, 2, kDouble) * 1000).round();
  const Tensor bias = make({1, 2, 3, 4, 5, 6}, kDouble);
  EXPECT_TRUE(holds(conv2d(input.to(kInt), weight.to(kInt), bias.to(kInt), {2, 1}, {1, 2}, {1, 3}, 2),
                    values_of(conv2d(input, weight, bias, {2, 1}, {1, 2}, {1, 3}, 2))));
}

TEST(Conv, NanReachesOnlyTheWindowsThatHoldIt) {
  for (const int64_t channels : {1, 32}) {
    const Tensor input = ones({1, channels, 3, 4});
    input[0][0][0][3] = kNan;
    const Tensor output = conv2d(input, ones({channels, channels, 2, 2}));
    const double sum = 4.0 * static_cast<double>(channels);
    EXPECT_TRUE(holds(output[0][channels - 1], {sum, sum, kNan, sum, sum, sum}));
  }
}

/// Puts NaN and both infinities in one operand at a time.
void expect_non_finite_values_to_stay(const Convolution& c, uint64_t seed) {
  for (Tensor Operands::* const operand : {&Operands::input, &Operands::weight, &Operands::grad}) {
    Operands operands = noisy_operands(c);
    const Tensor flat = (operands.*operand).view(-1);
    for (const double value : {kNan, kInf, -kInf})
      flat[static_cast<int64_t>(scatter(++seed, 0) * static_cast<double>(flat.numel()))] = value;
    expect_within_bound(c, operands);
  }
}

TEST(Conv, NonFiniteValuesReachExactlyTheirReadersInEveryAlgorithm) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    expect_non_finite_values_to_stay(drawn(seed, 1 + (seed % 3), 1 + (seed % 7)), seed);
    expect_non_finite_values_to_stay(drawn(100 + seed, 2 + (seed % 5), 15 + (seed % 4)), seed);
    expect_non_finite_values_to_stay(drawn(150 + seed, 15 + (seed % 4), 2 + (seed % 5)), seed);
    Convolution depthwise = drawn(200 + seed, 1, 1);
    depthwise.input[1] = depthwise.weight[0] = depthwise.groups = 8 + (seed % 13);
    expect_non_finite_values_to_stay(depthwise, seed);
  }
  expect_non_finite_values_to_stay({{2, 9, 15, 14}, {20, 9, 1, 1}}, 0);
  expect_non_finite_values_to_stay({{2, 2, 17, 16}, {5, 2, 7, 3}, {4, 6}, {3, 1, 2, 5}}, 0);
  expect_non_finite_values_to_stay({{1, 140, 3, 40}, {70, 140, 3, 3}, {1, 1}, {1, 1, 1, 1}}, 0);
  expect_non_finite_values_to_stay({{1, 16, 2, 1101}, {16, 16, 1, 3}, {1, 2}, {0, 1, 0, 1}}, 0);
}

TEST(Conv, SamePaddingPutsTheOddPixelAfterTheImage) {
  EXPECT_TRUE(holds(conv2d(make({1, 2, 3}, {1, 1, 3}), make({1, 10}, {1, 1, 1, 2}), {}, 1, "same"), {21, 32, 3}));
}

TEST(Conv, WeightGradientOfALargeBatchStaysAccurate) {
  for (const int64_t channels : {1, 16}) {
    const Tensor input = full({1}, 0.1).expand({256, 2, 32, 32});
    const Tensor gradient = ops::conv2d_backward_weight(ones({256, channels, 32, 32}), input, {channels, 2, 1, 1},
                                                        kPlanar, {1, 1}, {0, 0, 0, 0}, {1, 1}, 1);
    EXPECT_TRUE(holds(gradient, Reals(2 * channels, 256 * 32 * 32 * double{0.1F}), 1e-5));
  }
}

TEST(Conv, DepthwiseWeightGradientOfALargeImageStaysAccurate) {
  const Tensor gradient = ops::conv2d_backward_weight(ones({1, 8, 300, 600}), full({1, 8, 306, 606}, 0.1), {8, 1, 7, 7},
                                                      kPlanar, {1, 1}, {0, 0, 0, 0}, {1, 1}, 8);
  EXPECT_TRUE(holds(gradient, Reals(gradient.numel(), 300 * 600 * double{0.1F}), 1e-5));
}

TEST(Conv, WorkingMemoryDoesNotGrowWithTheImages) {
  const ThreadCount one(1);
  const auto scratch_bytes = [](int64_t rows, int64_t columns, const Ints& filters) {
    const int64_t groups = 32 / filters[1];
    const Tensor input = ones({2, 32, rows, columns});
    const Tensor weight = noise(filters);
    cpu::empty_cache();
    const Tensor output = conv2d(input, weight, {}, 1, 0, 1, groups);
    const Tensor gradient =
        ops::conv2d_backward_weight(output, input, filters, kPlanar, {1, 1}, {0, 0, 0, 0}, {1, 1}, groups);
    return cpu::memory_cached();
  };
  for (const Ints& filters : {Ints{32, 32, 3, 3}, Ints{32, 32, 1, 1}, Ints{32, 1, 3, 3}}) {
    EXPECT_LE(scratch_bytes(640, 64, filters), 2 * scratch_bytes(64, 64, filters)) << IntArrayRef(filters);
    EXPECT_LE(scratch_bytes(6, 12000, filters), 2 * scratch_bytes(6, 1200, filters)) << IntArrayRef(filters);
  }
}

TEST(ConvThreads, AnyCountGivesTheSameResults) {
  for (const Convolution& c : {Convolution{{3, 16, 9, 9}, {32, 16, 3, 3}, {1, 1}, {1, 1, 1, 1}},
                               Convolution{{1, 48, 5, 5}, {80, 48, 3, 3}, {2, 1}, {1, 1, 1, 1}},
                               Convolution{{1, 3, 50, 50}, {6, 3, 5, 5}, {1, 1}, {2, 2, 2, 2}},
                               Convolution{{3, 40, 21, 9}, {40, 1, 3, 3}, {2, 1}, {1, 1, 1, 1}, {1, 1}, 40, kDepthwise},
                               by_winograd({3, 33, 16, 16}, 32), by_winograd({1, 40, 16, 16}, 80)}) {
    const Reference expected(c, noisy_operands(c));
    for (const int count : {2, 3, 7}) {
      const ThreadCount threads(count);
      for (const MemoryFormat format : {kPlanar, kChannelsLast}) expect_in_formats(c, expected, format, format);
    }
  }
}

}  // namespace
}  // namespace wick::test
