// Inputs on which a careless order of operations loses precision, overflows or underflows.

#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

#include <cmath>

namespace wick::test {
namespace {

/// The same values in each memory layout that a kernel may treat differently: contiguous, transposed and strided.
std::vector<Tensor> layouts_of(const Tensor& x) {
  return {x, x.transpose(0, -1).contiguous().transpose(0, -1), x.repeat_interleave(2, -1).slice(-1, 0, nullopt, 2)};
}

TEST(Accuracy, LongReductionsDoNotStallInAnyLayout) {
  constexpr int64_t kRows = 3'000'000;
  constexpr double kTerm = 0.7F;
  for (const Tensor& x : layouts_of(full({kRows, 2}, kTerm))) {
    EXPECT_TRUE(holds(x.norm(2, 0), Reals(2, kTerm * std::sqrt(kRows)), 1e-6));
    EXPECT_TRUE(holds(x.norm(1), {2 * kRows * kTerm}, 1e-6));
    EXPECT_TRUE(holds(x.logsumexp(0), Reals(2, kTerm + std::log(kRows)), 1e-6));
    EXPECT_TRUE(holds(x.cumsum(0)[-1], Reals(2, kRows * kTerm), 1e-6));
    EXPECT_TRUE(holds(l1_loss(x, zeros_like(x)), {kTerm}, 1e-6));
  }
  const Tensor x = full({kRows}, kTerm);
  const Tensor same_bin = zeros({kRows}, kLong);
  EXPECT_TRUE(holds(zeros(1).index_add(0, same_bin, x), {kRows * kTerm}, 1e-6));
  EXPECT_TRUE(holds(zeros(1).scatter_add(0, same_bin, x), {kRows * kTerm}, 1e-6));
  EXPECT_TRUE(holds(bincount(same_bin, x), {kRows * kTerm}, 1e-6));
}

TEST(Accuracy, SumsIntoManyBinsDoNotDrift) {
  constexpr int64_t kTerms = 3 << 20;
  constexpr double kTerm = 0.7F;
  for (const int64_t bins : {32, 128, 256, 1024}) {
    const Tensor sums = zeros(bins).index_add(0, arange(kTerms) % bins, full({kTerms}, kTerm));
    EXPECT_TRUE(holds(sums, Reals(bins, kTerm * kTerms / static_cast<double>(bins)), 1e-4)) << bins;
  }
}

TEST(Accuracy, HistcCountsPastWhereItsDtypeStopsGrowing) {
  constexpr int64_t kCount = (1 << 24) + 6;
  EXPECT_TRUE(holds(ones({1}).expand({kCount}).histc(2, 0, 1), {0, kCount}));
  EXPECT_TRUE(holds(ones({5000}, kHalf).histc(1), {5000}));
  EXPECT_TRUE(holds(ones({4096}, kBFloat16).histc(1), {4096}));
}

TEST(Accuracy, HistcFindsTheBinInAnyRange) {
  EXPECT_TRUE(holds(make({-3e38, -1e38, 1e38, 3e38, 3e38}).histc(4), {1, 1, 1, 2}));
  EXPECT_TRUE(holds(make({-1.7e308, 1e307, 1.7e308}, kDouble).histc(4), {1, 0, 1, 1}));
  EXPECT_TRUE(holds(make({0, 30000, 60000}, kHalf).histc(5), {1, 0, 1, 0, 1}));
  EXPECT_TRUE(holds(make({0.1, 0.7}, kHalf).histc(2, 0.1, 0.7), {1, 1}));
  EXPECT_TRUE(holds(make({1, 1, 1.5}).histc(2, 1, 1 + 1e-10), {2, 0}));
  for (const ScalarType dtype : {kBFloat16, kFloat, kDouble}) {
    for (const double value : {2.0, -1000.0, 1e20})
      EXPECT_TRUE(holds(full({2}, value, dtype).histc(3), {0, 2, 0})) << value << " in " << dtype;
  }
}

TEST(Accuracy, SixteenBitSumsRunInFloat32) {
  const Tensor ones = full({5000}, 1, kBFloat16);
  EXPECT_TRUE(holds(ones.cumsum(0)[4095], {4096}));
  EXPECT_TRUE(holds(ones.new_zeros(1).index_add(0, zeros({4096}, kLong), ones.narrow(0, 0, 4096)), {4096}));
  EXPECT_TRUE(holds(full({100}, 300, kHalf).norm(), {3000}));
}

TEST(Accuracy, ALargeMeanDoesNotCancelTheSpread) {
  const Tensor spread = (noise({4, 6, 35}, 1, kDouble) * 64).round() / 16;
  for (const Tensor& x : layouts_of((spread + 500'000).to(kFloat))) {
    EXPECT_TRUE(holds(x.var(-1), values_of(spread.var(-1)), 1e-5));
    EXPECT_TRUE(holds(x.std({0, 1}), values_of(spread.std({0, 1})), 1e-5));
    EXPECT_TRUE(holds(layer_norm(x, 35), values_of(layer_norm(spread, 35)), 1e-5));
    EXPECT_TRUE(holds(group_norm(x, 2), values_of(group_norm(spread, 2)), 1e-5));

    const auto gradient_at = [](const Tensor& at) {
      const Tensor input = at.detach().requires_grad_();
      return autograd::grad({layer_norm(input, 35)}, {input}, {noise(at.sizes(), 2)})[0];
    };
    EXPECT_TRUE(holds(gradient_at(x), values_of(gradient_at(spread)), 1e-5));
  }
}

TEST(Accuracy, LongRowsAndManyRowsOfANormStayExact) {
  const Tensor signs = make({-1, 1}).repeat(1'000'000);
  EXPECT_TRUE(matches(layer_norm((signs * 0.7) + 3, signs.numel(), nullopt, nullopt, 0), signs, 1e-5));
  EXPECT_TRUE(matches(rms_norm(signs * 0.7, signs.numel(), nullopt, 0), signs, 1e-5));
  const Tensor bias = zeros(2).requires_grad_();
  (layer_norm(signs.view({-1, 2}), 2, nullopt, bias) * 0.7).sum().backward();
  EXPECT_TRUE(holds(bias.grad(), {700'000, 700'000}, 1e-6));
}

TEST(Accuracy, CurvesReachTheirLimitsInValueAndSlope) {
  const Tensor x = make({-1e4, -100, 100, 1e4}).requires_grad_();
  for (const Tensor& y : {softplus(x), softplus(x, 1, 1e9), silu(x), gelu(x), gelu(x, "tanh"), hardswish(x),
                          -log_sigmoid(-x), elu(x, 0)}) {
    EXPECT_TRUE(holds(y, {0, 0, 100, 1e4}, 1e-7));
    EXPECT_TRUE(holds(autograd::grad({y.sum()}, {x})[0], {0, 0, 1, 1}, 1e-7));
  }
  EXPECT_TRUE(holds(binary_cross_entropy_with_logits(x, make({1, 0, 1, 0}), nullopt, nullopt, Reduction::None),
                    {1e4, 0, 0, 1e4}, 1e-7));
  EXPECT_TRUE(holds(x.logsumexp(0), {1e4}));
}

TEST(Accuracy, AProductStaysInRangeIfItsFactorsInOrderDo) {
  for (const int64_t repeats : {107, 110, 500, 40000}) {
    for (const Reals& factors :
         {Reals{0x1p-9, 8, 8, 8}, Reals{512, 0.125, 0.125, 0.125}, Reals{0x3p-10, 8, 8, 16.0 / 3}})
      EXPECT_TRUE(holds(make(factors, kDouble).repeat({repeats}).prod(), {1}, 1e-10)) << repeats;
  }
  EXPECT_TRUE(holds(make({0x1p-10, 8, 8, 16}).repeat({110}).prod(), {1}));
}

TEST(Accuracy, TheSlopeOfAnInverseSquareDoesNotOverflow) {
  const Tensor x = make({1e13}).requires_grad_();
  EXPECT_TRUE(holds(autograd::grad({x.pow(-2)}, {x}, {make({1e20})})[0] * 1e19, {-2}, 1e-5));
}

TEST(Accuracy, ANumberKeepsItsDigitsInAFloat64Gradient) {
  const Tensor x = make({2}, kDouble).requires_grad_();
  EXPECT_TRUE(holds(autograd::grad({x.pow(1.1)}, {x})[0], {1.1 * std::pow(2, 0.1)}, 1e-15));
  EXPECT_TRUE(holds(autograd::grad({pow(1.1, x)}, {x})[0], {1.21 * std::log(1.1)}, 1e-15));
}

TEST(Accuracy, ProductsHaveTheirGradientsAtZeros) {
  const Tensor x = make({3, 0, 5, 0, 0, 2}, {2, 3}).requires_grad_();
  EXPECT_TRUE(holds(autograd::grad({x.prod(1).sum()}, {x})[0], {0, 15, 0, 0, 0, 0}));
  EXPECT_TRUE(holds(autograd::grad({x.cumprod(1).sum()}, {x})[0], {1, 18, 0, 1, 0, 0}));
  const Tensor zero = zeros(3).requires_grad_();
  EXPECT_TRUE(holds(autograd::grad({zero.norm() + zero.std() + zero.norm(3)}, {zero})[0], {0, 0, 0}));
}

}  // namespace
}  // namespace wick::test
