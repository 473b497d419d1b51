#include "tests/kernels/conv_reference.h"

#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>

#include <cmath>

namespace wick::test {
namespace {

constexpr int64_t kPadding = -1;

/// For each multiplication between one input channel and one filter, the offsets of its input, weight and output.
std::vector<std::array<int64_t, 3>> products_in_plane(const Convolution& c) {
  const Ints output = c.output();
  std::vector<std::array<int64_t, 3>> products;
  for (int64_t pixel = 0; pixel < output[2] * output[3]; ++pixel) {
    for (int64_t tap = 0; tap < c.weight[2] * c.weight[3]; ++tap) {
      const int64_t y = (pixel / output[3] * c.stride[0]) + (tap / c.weight[3] * c.dilation[0]) - c.padding[0];
      const int64_t x = (pixel % output[3] * c.stride[1]) + (tap % c.weight[3] * c.dilation[1]) - c.padding[1];
      const bool is_inside = y >= 0 && y < c.input[2] && x >= 0 && x < c.input[3];
      products.push_back({is_inside ? (y * c.input[3]) + x : kPadding, tap, pixel});
    }
  }
  return products;
}

}  // namespace

Ints Convolution::output() const {
  const auto along = [this](size_t axis) {
    const int64_t window = ((weight[2 + axis] - 1) * dilation[axis]) + 1;
    return ((input[2 + axis] + padding[axis] + padding[2 + axis] - window) / stride[axis]) + 1;
  };
  return {input[0], weight[0], along(0), along(1)};
}

std::ostream& operator<<(std::ostream& out, const Convolution& c) {
  return out << "input " << IntArrayRef(c.input) << ", weight " << IntArrayRef(c.weight) << ", stride "
             << IntArrayRef(c.stride) << ", padding " << IntArrayRef(c.padding) << ", dilation "
             << IntArrayRef(c.dilation) << ", groups " << c.groups;
}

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

Convolution by_winograd(const Ints& input, int64_t targets, const Ints& padding, int64_t groups) {
  return {input, {targets, input[1] / groups, 3, 3}, {1, 1}, padding, {1, 1}, groups, kWinograd};
}

Operands noisy_operands(const Convolution& c, ScalarType dtype) {
  return {noise(c.input, 1, dtype), noise(c.weight, 2, dtype), noise({c.weight[0]}, 3, dtype),
          noise(c.output(), 4, dtype)};
}

Reference::Reference(const Convolution& c, Operands given)
    : operands(std::move(given)),
      output(values_of(operands.bias.view({-1, 1, 1}).expand(operands.grad.sizes()))),
      input_grad(operands.input.numel()),
      weight_grad(operands.weight.numel()) {
  const Reals inputs = values_of(operands.input);
  const Reals weights = values_of(operands.weight);
  const Reals grads = values_of(operands.grad);
  const auto products = products_in_plane(c);
  const int64_t pixels = operands.grad.size(2) * operands.grad.size(3);
  for (int64_t plane = 0; plane < c.input[0] * c.weight[0]; ++plane) {
    const int64_t k = plane % c.weight[0];
    const int64_t first_channel = (plane / c.weight[0] * c.input[1]) + (k / (c.weight[0] / c.groups) * c.weight[1]);
    for (int64_t channel = 0; channel < c.weight[1]; ++channel) {
      const int64_t x = (first_channel + channel) * c.input[2] * c.input[3];
      const int64_t w = ((k * c.weight[1]) + channel) * c.weight[2] * c.weight[3];
      const int64_t y = plane * pixels;
      for (const auto& [i, j, o] : products) {
        const double input = i == kPadding ? 0 : inputs[x + i];
        output[y + o] += input * weights[w + j];
        weight_grad[w + j] += grads[y + o] * input;
        if (i != kPadding) input_grad[x + i] += grads[y + o] * weights[w + j];
      }
    }
  }
}

Reference sizes_of_terms(const Convolution& c, const Operands& operands) {
  return {c, {operands.input.abs(), operands.weight.abs(), operands.bias.abs(), operands.grad.abs()}};
}

testing::AssertionResult is_within_bound(const Tensor& actual, const Reals& expected, const Reals& sizes) {
  const Reals values = values_of(actual);
  if (values.size() != expected.size()) return testing::AssertionFailure() << values.size() << " elements";
  const double rounding = actual.element_size() < 4 ? epsilon_of(actual.scalar_type()) : 0;
  // Half of the smallest float16 subnormal.
  const double underflow = actual.scalar_type() == kHalf ? 0x1p-25 : 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const double bound = (1e-4 * sizes[i]) + (rounding * std::abs(expected[i])) + underflow;
    const bool is_same = values[i] == expected[i] || (std::isnan(values[i]) && std::isnan(expected[i]));
    if (is_same || (std::isfinite(expected[i]) && std::abs(values[i] - expected[i]) <= bound)) continue;
    return testing::AssertionFailure() << "element " << i << " is " << values[i] << " instead of " << expected[i]
                                       << ", and the sizes of its terms add up to " << sizes[i];
  }
  return testing::AssertionSuccess();
}

void expect_within_bound(const Convolution& c, const Operands& operands) {
  const Reference expected(c, operands);
  const Reference sizes = sizes_of_terms(c, operands);
  for (const MemoryFormat format : {kPlanar, kChannelsLast}) {
    SCOPED_TRACE(testing::Message() << c << (format == kPlanar ? "" : ", channels last"));
    const Tensor input = operands.input.contiguous(format);
    const Tensor weight = operands.weight.contiguous(format);
    const Tensor grad = operands.grad.contiguous(format);
    const auto expect = [&](const char* name, Reals Reference::* part, FunctionRef<Tensor()> compute) {
      Tensor actual;
      EXPECT_TRUE(mentions(trace_of([&] { actual = compute(); }), {c.algorithm})) << name;
      EXPECT_TRUE(is_within_bound(actual, expected.*part, sizes.*part)) << name;
    };
    expect("the output", &Reference::output,
           [&] { return ops::conv2d(input, weight, operands.bias, c.stride, c.padding, c.dilation, c.groups); });
    expect("the input's gradient", &Reference::input_grad, [&] {
      return ops::conv2d_backward_input(grad, weight, c.input, format, c.stride, c.padding, c.dilation, c.groups);
    });
    expect("the weight's gradient", &Reference::weight_grad, [&] {
      return ops::conv2d_backward_weight(grad, input, c.weight, format, c.stride, c.padding, c.dilation, c.groups);
    });
  }
}

}  // namespace wick::test
