// Tests Winograd's algorithm on values for which the rounding error of one output could swamp its neighbours.

#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>
#include <wick/wick.h>

#include <cmath>

#include "tests/kernels/conv_reference.h"

namespace wick::test {
namespace {

/// About the smallest convolution for which Winograd's algorithm is chosen. Depending on the values, the output or a
/// gradient may still fall back to direct sums.
Convolution small_convolution(int64_t groups = 1) {
  Convolution c = by_winograd({2, 41 * groups, 15, 16}, 35 * groups, {1, 1, 1, 1}, groups);
  c.algorithm = "Winograd";
  return c;
}

/// Gives random tensors uneven magnitudes, in ways that depend only on the seed.
class Distorter {
 public:
  explicit Distorter(uint64_t seed) : seed_(seed) {}

  Tensor images(const Tensor& x) {
    switch (pick(10)) {
      case 0:
        return x.relu();
      case 1:
        return x * chosen(x.sizes(), std::pow(10, -1 - (2 * uniform())));
      case 2:
        return x * scales({x.size(0), 1, x.size(2), x.size(3)});
      case 3:
        return x * scales({x.size(1), 1, 1});
      case 4:
        return x * scales(x.sizes());
      case 5:
        return x * (1 + (chosen({x.size(0), 1, x.size(2), x.size(3)}, 0.02) * large()));
      case 6:
        return x * (1 + (chosen(x.sizes(), 0.001) * large()));
      case 7:
        return (x.abs() + 3) * (chosen({x.size(2), x.size(3)}, 0.2) + (1 / large()));
      case 8:
        return x * (chosen({x.size(1), 1, 1}, 0.04) + (1 / large()));
      default:
        return x * (chosen({x.size(3)}, 0.3) + (1 / large()));
    }
  }

  Tensor filters(const Tensor& w) {
    switch (pick(9)) {
      case 0:
        return w * scales({w.size(0), 1, 1, 1});
      case 1:
        return w * scales({w.size(1), 1, 1}).pow(0.2);
      case 2:
        return w * (1 + (chosen({w.size(1), 1, 1}, 0.04) * 100 * uniform()));
      case 3:
        return w * (chosen({3, 3}, 0.7) + (1 / large()));
      case 4:
        return w * chosen(w.sizes(), 0.8);
      case 5:
        return w + (0.9 * uniform());
      case 6:
        return w * chosen({w.size(0), 1, 1, 1}, 0.8);
      default:
        return w;
    }
  }

 private:
  double uniform() { return scatter(seed_, position_++); }
  int pick(int count) { return static_cast<int>(uniform() * count); }
  double large() { return std::pow(10, 1 + (6 * uniform())); }
  Tensor fresh_noise(IntArrayRef sizes) { return noise(sizes, (1000 * seed_) + position_++); }
  /// A mask in which about `share` of the elements are 1 and the rest are 0.
  Tensor chosen(IntArrayRef sizes, double share) { return (fresh_noise(sizes).abs() < share).to(kFloat); }
  Tensor scales(IntArrayRef sizes) { return (fresh_noise(sizes) * (1 + (11 * uniform()))).exp(); }

  uint64_t seed_;
  uint64_t position_ = 0;
};

Operands distorted_operands(const Convolution& c, uint64_t seed) {
  const Operands even = noisy_operands(c);
  Distorter distort(seed);
  return {distort.images(even.input), distort.filters(even.weight), even.bias * (seed % 4 == 0 ? 1 : 0),
          distort.images(even.grad)};
}

TEST(WinogradBound, HoldsOnUnevenOperands) {
  const Convolution c = small_convolution();
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    expect_within_bound(c, distorted_operands(c, seed));
  }
}

TEST(WinogradBound, HoldsForGroupsAnyPaddingAndBFloat16) {
  for (uint64_t seed = 100; seed < 104; ++seed) {
    SCOPED_TRACE(seed);
    Convolution c = small_convolution(1 + (seed % 2));
    c.padding = {2, 5, 1, 1};
    const auto [input, weight, bias, grad] = distorted_operands(c, seed);
    const ScalarType type = seed < 102 ? kFloat : kBFloat16;
    expect_within_bound(c, {input.to(type), weight.to(type), bias.to(type), grad.to(type)});
  }
}

TEST(WinogradBound, RectifiedNoiseALargeValueAndAHoleKeepTheAlgorithm) {
  const Convolution c = by_winograd({2, 41, 15, 16}, 35);
  Operands operands = noisy_operands(c);
  operands.input.relu_();
  operands.input[1][4][0][5] = 1e7;
  operands.grad.slice(2, 5, 10).slice(3, 2, 7).zero_();
  expect_within_bound(c, operands);
}

TEST(WinogradBound, HoldsForTheWeightGradientOfASparseInput) {
  // The cases have several images in one region; several regions in one row, with groups; output channels that are
  // divided among threads; and more nonzeros than are listed at a time.
  const ThreadCount threads(2);
  for (const Convolution& c :
       {by_winograd({7, 41, 7, 8}, 35, {2, 0, 1, 2}), by_winograd({1, 80, 9, 70}, 70, {1, 1, 0, 1}, 2),
        by_winograd({3, 24, 8, 8}, 260), by_winograd({2, 33, 130, 126}, 33)}) {
    Operands operands = noisy_operands(c);
    operands.input = (operands.input - 0.6).relu();
    const auto gradient = [&](const Tensor& grad, const Tensor& input) {
      return ops::conv2d_backward_weight(grad, input, c.weight, kPlanar, c.stride, c.padding, c.dilation, c.groups);
    };
    Tensor actual;
    EXPECT_TRUE(mentions(trace_of([&] { actual = gradient(operands.grad, operands.input); }), {"nonzero inputs"})) << c;
    const Tensor grad = operands.grad.to(kDouble);
    const Tensor input = operands.input.to(kDouble);
    EXPECT_TRUE(is_within_bound(actual, values_of(gradient(grad, input)), values_of(gradient(grad.abs(), input)))) << c;
  }

  const Convolution c = small_convolution();
  for (Tensor Operands::* const operand : {&Operands::input, &Operands::grad}) {
    Operands operands = noisy_operands(c);
    operands.input = (operands.input - 0.6).relu();
    (operands.*operand)[1][7][0][0] = kInf;
    expect_within_bound(c, operands);
  }
}

TEST(WinogradBound, HoldsAtBothEndsOfTheRange) {
  const Convolution c = small_convolution();
  const Operands even = noisy_operands(c);
  const Tensor mask = noise({15, 16}, 5) > 0.6;
  // At these scales, in order: the transforms would overflow, the squares would overflow, the squares would underflow,
  // and the images are subnormal.
  for (const auto& [images, others] : {std::pair{2e38, 1e-4}, {1e21, 1e3}, {1e-24, 1}, {1e-41, 1e12}}) {
    SCOPED_TRACE(images);
    expect_within_bound(c,
                        {even.input * images * mask, even.weight * others, even.bias * 0, even.grad * others * mask});
    expect_within_bound(c, {even.input * others, even.weight * images, even.bias * 0, even.grad * others * mask});
  }
}

TEST(WinogradBound, NonFiniteValuesReachExactlyTheirReaders) {
  const Convolution c = small_convolution();
  for (Tensor Operands::* const operand : {&Operands::input, &Operands::weight, &Operands::grad}) {
    Operands operands = noisy_operands(c);
    (operands.*operand)[0][0][0][0] = kInf;
    (operands.*operand)[1][-1][-1][-2] = kNan;
    (operands.*operand)[1][7][2][1] = -kInf;
    expect_within_bound(c, operands);
  }
}

TEST(WinogradBound, WholeNumbersAreExact) {
  const Convolution c = small_convolution();
  const auto [input, weight, bias, grad] = noisy_operands(c);
  const Reference expected(c, {(input * 9).round(), (weight * 9).round(), bias.round(), (grad * 9).round()});
  const Tensor x = expected.operands.input.clone().requires_grad_();
  const Tensor w = expected.operands.weight.clone().requires_grad_();
  const Tensor y = conv2d(x, w, expected.operands.bias, 1, 1);
  y.backward(expected.operands.grad);
  EXPECT_TRUE(holds(y, expected.output));
  EXPECT_TRUE(holds(x.grad(), expected.input_grad));
  EXPECT_TRUE(holds(w.grad(), expected.weight_grad));
}

TEST(WinogradBound, AnAverageOfEqualPixelsIsEven) {
  const Tensor means = conv2d(full({2, 40, 18, 18}, 0.3), full({40, 40, 3, 3}, 1.0 / 360));
  EXPECT_EQ(means.min().item<float>(), means.max().item<float>());
}

TEST(WinogradBound, NoBitDependsOnAMaskedTapOrOnAnotherImage) {
  const Operands operands = noisy_operands(small_convolution());
  Tensor changed = operands.input.clone();
  changed[1].slice(2, 6).add_(0.5);
  const Tensor masked = operands.weight * make({1, 1, 0});
  EXPECT_TRUE(matches(conv2d(changed, masked, {}, 1, 1).slice(3, 0, 6),
                      conv2d(operands.input, masked, {}, 1, 1).slice(3, 0, 6)));
  changed[1] = kNan;
  EXPECT_TRUE(
      matches(conv2d(changed, operands.weight, {}, 1, 1)[0], conv2d(operands.input, operands.weight, {}, 1, 1)[0]));
}

TEST(WinogradBound, HoldsWithPackedWeightsAndAnEpilogue) {
  const NoGradGuard no_grad;
  const Convolution c = small_convolution();
  const Operands even = noisy_operands(c);
  const Tensor weight = even.weight.clone();
  const auto fast = compile([&](const Tensor& x) { return conv2d(x, weight, even.bias * 0, 1, 1).neg(); });
  fast(even.input);
  const Tensor uneven = even.input * (noise({15, 16}, 5) > 0.7);
  uneven[0][3][9][9] = kNan;
  const Tensor infinite = even.weight.clone();
  infinite[2][3][0][0] = kInf;
  // Packing a weight also decides whether it suits Winograd's algorithm. Each new weight must get its own decision.
  for (const Tensor& filters : {even.weight, even.weight * make({1, 1e-6, 1}), infinite, even.weight * 3}) {
    weight.copy_(filters);
    const Operands operands{uneven, weight, even.bias * 0, even.grad};
    const int64_t replays = fast.stats().replays;
    EXPECT_TRUE(is_within_bound(-fast(uneven), Reference(c, operands).output, sizes_of_terms(c, operands).output));
    EXPECT_EQ(fast.stats().replays, replays + 1);
  }
  EXPECT_TRUE(mentions(fast.explain(), {"Winograd F(4x4, 3x3), packed", "fused[neg]"}));
}

TEST(WinogradBound, HoldsForWhicheverMethodAutotuningPicks) {
  const NoGradGuard no_grad;
  const Convolution c = small_convolution();
  Operands operands = noisy_operands(c);
  operands.input[0].select(1, 9).select(1, 5).fill_(1e7);
  const auto fast = compile([&](const Tensor& x) { return conv2d(x, operands.weight, operands.bias, 1, 1); },
                            CompileOptions().mode("max-autotune"));
  fast(operands.input);
  EXPECT_TRUE(is_within_bound(fast(operands.input), Reference(c, operands).output, sizes_of_terms(c, operands).output));
  EXPECT_TRUE(mentions(fast.explain(), {"best of"}));
}

TEST(WinogradBoundThreads, HoldsHoweverTheWorkIsShared) {
  for (const auto& [count, images] : {std::pair{1, Ints{1, 33, 4, 600}}, {3, {5, 33, 12, 12}}, {7, {1, 70, 12, 12}}}) {
    const ThreadCount threads(count);
    const Convolution c = by_winograd(images, count == 7 ? 131 : 36);
    Operands operands = noisy_operands(c);
    operands.input.slice(3, 5, 10).slice(2, 0, 3).zero_();
    operands.input[0][1].slice(0, 1).mul_(1e-9);
    operands.input[0][2][0][2] = 1e7;
    operands.bias.zero_();
    expect_within_bound(c, operands);
  }
}

}  // namespace
}  // namespace wick::test
