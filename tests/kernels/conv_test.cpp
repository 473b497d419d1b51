#include <wick/primitives/convolution.h>
#include <wick/wick.h>

#include <algorithm>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

constexpr MemoryFormat kPlanar = MemoryFormat::Contiguous;
constexpr MemoryFormat kChannelsLast = MemoryFormat::ChannelsLast;

constexpr std::string_view kWinograd = "Winograd";
constexpr std::string_view kDepthwise = "depthwise";

struct WinogradSetting {
  explicit WinogradSetting(bool allowed) { cpu::set_allow_winograd(allowed); }
  WinogradSetting(const WinogradSetting&) = delete;
  WinogradSetting& operator=(const WinogradSetting&) = delete;
  ~WinogradSetting() { cpu::set_allow_winograd(true); }
};

struct Convolution {
  Ints input;
  Ints weight;
  Ints stride{1, 1};
  /// Top, left, bottom, right.
  Ints padding{0, 0, 0, 0};
  Ints dilation{1, 1};
  int64_t groups = 1;
  /// What the trace must mention. Winograd's algorithm is switched off unless it is named.
  std::string_view algorithm = "conv2d";

  Ints output() const {
    const auto along = [this](size_t axis) {
      const int64_t window = ((weight[2 + axis] - 1) * dilation[axis]) + 1;
      return ((input[2 + axis] + padding[axis] + padding[2 + axis] - window) / stride[axis]) + 1;
    };
    return {input[0], weight[0], along(0), along(1)};
  }
};

std::ostream& operator<<(std::ostream& out, const Convolution& c) {
  return out << "input " << IntArrayRef(c.input) << ", weight " << IntArrayRef(c.weight) << ", stride "
             << IntArrayRef(c.stride) << ", padding " << IntArrayRef(c.padding) << ", dilation "
             << IntArrayRef(c.dilation) << ", groups " << c.groups;
}

/// For each product in one plane of input by one of weight: where its input, its weight and its output are.
std::vector<std::array<int64_t, 3>> products_in_plane(const Convolution& c) {
  const Ints output = c.output();
  std::vector<std::array<int64_t, 3>> products;
  for (int64_t pixel = 0; pixel < output[2] * output[3]; ++pixel) {
    for (int64_t tap = 0; tap < c.weight[2] * c.weight[3]; ++tap) {
      const int64_t y = (pixel / output[3] * c.stride[0]) + (tap / c.weight[3] * c.dilation[0]) - c.padding[0];
      const int64_t x = (pixel % output[3] * c.stride[1]) + (tap % c.weight[3] * c.dilation[1]) - c.padding[1];
      if (y >= 0 && y < c.input[2] && x >= 0 && x < c.input[3]) products.push_back({(y * c.input[3]) + x, tap, pixel});
    }
  }
  return products;
}

/// Operands of noise, and what loops in double make of them.
struct Reference {
  Reference(const Convolution& c, ScalarType dtype)
      : input(noise(c.input, 1, dtype)),
        weight(noise(c.weight, 2, dtype)),
        bias(noise({c.weight[0]}, 3, dtype)),
        grad(noise(c.output(), 4, dtype)),
        output(values_of(bias.view({-1, 1, 1}).expand(grad.sizes()))),
        input_grad(input.numel()),
        weight_grad(weight.numel()) {
    const Reals inputs = values_of(input);
    const Reals weights = values_of(weight);
    const Reals grads = values_of(grad);
    const auto products = products_in_plane(c);
    for (int64_t plane = 0; plane < c.input[0] * c.weight[0]; ++plane) {
      const int64_t k = plane % c.weight[0];
      const int64_t first_channel = (plane / c.weight[0] * c.input[1]) + (k / (c.weight[0] / c.groups) * c.weight[1]);
      for (int64_t channel = 0; channel < c.weight[1]; ++channel) {
        const int64_t x = (first_channel + channel) * c.input[2] * c.input[3];
        const int64_t w = ((k * c.weight[1]) + channel) * c.weight[2] * c.weight[3];
        const int64_t y = plane * grad.size(2) * grad.size(3);
        for (const auto& [i, j, o] : products) {
          output[y + o] += inputs[x + i] * weights[w + j];
          input_grad[x + i] += grads[y + o] * weights[w + j];
          weight_grad[w + j] += grads[y + o] * inputs[x + i];
        }
      }
    }
  }

  Tensor input;
  Tensor weight;
  Tensor bias;
  Tensor grad;
  Reals output;
  Reals input_grad;
  Reals weight_grad;
};

/// Winograd's algorithm rounds at the size of its tile's largest sums, and not at that of each result.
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

/// Checks the output and both gradients, with the images in one format and the weight in another.
void expect_in_formats(const Convolution& c, const Reference& expected, MemoryFormat images, MemoryFormat filters) {
  SCOPED_TRACE(testing::Message() << c << (images == kPlanar ? "" : ", images channels last")
                                  << (filters == kPlanar ? "" : ", weight channels last"));
  const Tensor input = expected.input.contiguous(images);
  const Tensor weight = expected.weight.contiguous(filters);
  const Tensor grad = expected.grad.contiguous(images);
  const auto expect = [&](const Reals& values, int64_t terms, FunctionRef<Tensor()> compute) {
    Tensor actual;
    const std::string trace = trace_of([&] { actual = compute(); });
    EXPECT_TRUE(mentions(trace, {c.algorithm}));
    EXPECT_TRUE(c.algorithm == kWinograd ? holds_by_tiles(actual, values)
                                         : holds(actual, values, tolerance_for(input.scalar_type(), terms)));
  };
  const WinogradSetting setting(c.algorithm == kWinograd);
  expect(expected.output, weight.numel() / c.weight[0],
         [&] { return ops::conv2d(input, weight, expected.bias, c.stride, c.padding, c.dilation, c.groups); });
  expect(expected.input_grad, weight.numel() / c.input[1], [&] {
    return ops::conv2d_backward_input(grad, weight, c.input, filters, c.stride, c.padding, c.dilation, c.groups);
  });
  expect(expected.weight_grad, grad.numel() / c.weight[0], [&] {
    return ops::conv2d_backward_weight(grad, input, c.weight, filters, c.stride, c.padding, c.dilation, c.groups);
  });
}

void expect_right(const Convolution& c, ScalarType dtype = kFloat) {
  const Reference expected(c, dtype);
  for (const MemoryFormat images : {kPlanar, kChannelsLast}) {
    for (const MemoryFormat filters : {kPlanar, kChannelsLast}) expect_in_formats(c, expected, images, filters);
  }
}

/// A convolution of that many channels in each group, whose other sizes depend on `seed` alone.
Convolution drawn(uint64_t seed, int64_t sources, int64_t targets) {
  uint64_t position = 0;
  const auto pick = [&](int64_t least, int64_t most) {
    return least + static_cast<int64_t>(scatter(seed, position++) * static_cast<double>(most - least + 1));
  };
  const int64_t groups = pick(1, 2);
  Convolution c{.input = {pick(1, 3), groups * sources, pick(1, 9), pick(1, 12)},
                .weight = {groups * targets, sources, pick(1, 3), pick(1, 4)},
                .stride = {pick(1, 3), pick(1, 3)},
                .padding = {pick(0, 2), pick(0, 3), pick(0, 2), pick(0, 3)},
                .dilation = {pick(1, 3), pick(1, 2)},
                .groups = groups};
  for (const size_t axis : {0, 1}) {
    c.input[2 + axis] += std::max<int64_t>(((c.weight[2 + axis] - 1) * c.dilation[axis]) - c.padding[axis], 0);
  }
  return c;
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

/// A 3 x 3 window with no stride.
Convolution by_winograd(const Ints& input, int64_t targets, const Ints& padding = {1, 1, 1, 1}, int64_t groups = 1) {
  return {input, {targets, input[1] / groups, 3, 3}, {1, 1}, padding, {1, 1}, groups, kWinograd};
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

TEST(Winograd, CanBeSwitchedOffForExactSumsOfIntegers) {
  const Tensor input = (noise({2, 32, 18, 18}, 1) * 9).round();
  const Tensor weight = (noise({32, 32, 3, 3}, 2) * 9).round();
  const Tensor exact = conv2d(input.to(kLong), weight.to(kLong)).to(kFloat);
  EXPECT_FALSE(matches(conv2d(input, weight), exact));
  const WinogradSetting off(false);
  EXPECT_TRUE(matches(conv2d(input, weight), exact));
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
    const Tensor weight = ones(filters);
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
    const Reference expected(c, kFloat);
    for (const int count : {2, 3, 7}) {
      const ThreadCount threads(count);
      for (const MemoryFormat format : {kPlanar, kChannelsLast}) expect_in_formats(c, expected, format, format);
    }
  }
}

}  // namespace
}  // namespace wick::test
