#include <wick/primitives/convolution.h>
#include <wick/wick.h>

#include <algorithm>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

constexpr MemoryFormat kPlanar = MemoryFormat::Contiguous;
constexpr MemoryFormat kChannelsLast = MemoryFormat::ChannelsLast;

struct Convolution {
  Ints input;
  Ints weight;
  Ints stride{1, 1};
  /// Top, left, bottom, right.
  Ints padding{0, 0, 0, 0};
  Ints dilation{1, 1};
  int64_t groups = 1;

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
  const ScalarType dtype = input.scalar_type();
  EXPECT_TRUE(holds(ops::conv2d(input, weight, expected.bias, c.stride, c.padding, c.dilation, c.groups),
                    expected.output, tolerance_for(dtype, weight.numel() / c.weight[0])));
  EXPECT_TRUE(
      holds(ops::conv2d_backward_input(grad, weight, c.input, filters, c.stride, c.padding, c.dilation, c.groups),
            expected.input_grad, tolerance_for(dtype, weight.numel() / c.input[1])));
  EXPECT_TRUE(
      holds(ops::conv2d_backward_weight(grad, input, c.weight, filters, c.stride, c.padding, c.dilation, c.groups),
            expected.weight_grad, tolerance_for(dtype, grad.numel() / c.weight[0])));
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

TEST(Conv, ChoosesLanesByShape) {
  const auto trace = [](const Ints& input, const Ints& weight) {
    return trace_of([&] { conv2d(noise(input), noise(weight)); });
  };
  EXPECT_TRUE(mentions(trace({1, 1, 18, 18}, {3, 1, 3, 3}), {"pixels in lanes"}));
  EXPECT_TRUE(mentions(trace({1, 64, 5, 5}, {64, 64, 3, 3}), {"channels in lanes"}));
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
  expect_right({{600, 1, 4, 4}, {2, 1, 1, 1}});
}

TEST(Conv, Depthwise) {
  expect_right({{2, 37, 7, 6}, {37, 1, 3, 3}, {1, 1}, {1, 1, 1, 1}, {1, 1}, 37});
  expect_right({{2, 80, 9, 15}, {80, 1, 5, 3}, {2, 2}, {2, 1, 2, 1}, {1, 1}, 80});
  expect_right({{1, 16, 8, 9}, {16, 1, 2, 1}, {3, 2}, {0, 1, 2, 0}, {2, 1}, 16}, kDouble);
  expect_right({{2, 19, 9, 8}, {38, 1, 3, 3}, {2, 1}, {1, 1, 1, 1}, {1, 2}, 19});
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

TEST(ConvThreads, AnyCountGivesTheSameResults) {
  for (const Convolution& c : {Convolution{{3, 16, 9, 9}, {32, 16, 3, 3}, {1, 1}, {1, 1, 1, 1}},
                               Convolution{{1, 48, 5, 5}, {80, 48, 3, 3}, {2, 1}, {1, 1, 1, 1}},
                               Convolution{{1, 3, 50, 50}, {6, 3, 5, 5}, {1, 1}, {2, 2, 2, 2}}}) {
    const Reference expected(c, kFloat);
    for (const int count : {2, 3, 7}) {
      const ThreadCount threads(count);
      for (const MemoryFormat format : {kPlanar, kChannelsLast}) expect_in_formats(c, expected, format, format);
    }
  }
}

}  // namespace
}  // namespace wick::test
