// Tests how much memory goes to packed weights and other constants.

#include "tests/compile/models.h"

namespace wick::test {
namespace {

constexpr int64_t kWidth = 128;
constexpr int64_t kMatrixBytes = kWidth * kWidth * sizeof(float);

Tensors matrices(int64_t count, ScalarType dtype = kFloat) {
  Tensors weights;
  weights.reserve(count);
  for (int64_t i = 0; i < count; ++i) weights.push_back((noise({kWidth, kWidth}, i) / 8).to(dtype));
  return weights;
}

/// The memory that a compiled function keeps after calls with those numbers of rows, which must match eager mode.
template <class Function>
int64_t kept_bytes(const Function& function, const CompileOptions& options, const Ints& row_counts,
                   int64_t width = kWidth) {
  const NoGradGuard no_grad;
  const auto fast = compile(function, options);
  const size_t before = cpu::memory_allocated();
  for (const int64_t rows : row_counts) {
    const Tensor x = noise({rows, width});
    EXPECT_TRUE(matches(replayed(fast, x), function(x), 1e-4)) << rows;
  }
  return static_cast<int64_t>(cpu::memory_allocated() - before);
}

TEST(Constants, AreNotMadeForProductsWithFewRows) {
  const Tensors weights = matrices(2);
  const auto function = [&](const Tensor& x) { return linear(x, weights[0]).relu().matmul(weights[1]); };
  EXPECT_EQ(kept_bytes(function, {}, {1, 2, 8}), 0);
  // The dynamic graph for a few rows does not serve many.
  EXPECT_EQ(kept_bytes(function, {}, {2, 3, 4, 40}), 2 * kMatrixBytes);
}

TEST(Constants, StayWithinTheBudgetOverAllGraphs) {
  const Tensors weights = matrices(6);
  const Tensors narrow = matrices(6, kBFloat16);
  const auto packed = [&](Tensor x) {
    for (const Tensor& weight : weights) x = linear(x, weight).tanh();
    return x;
  };
  const auto converted = [&](Tensor x) {
    for (const Tensor& weight : narrow) x = linear(x, weight.to(kFloat)).tanh();
    return x;
  };
  for (const int64_t count : {0, 2, 6}) {
    const auto options = CompileOptions().max_constant_bytes(count * kMatrixBytes);
    EXPECT_EQ(kept_bytes(packed, options, {20, 1, 30, 50}), count * kMatrixBytes);
    EXPECT_EQ(kept_bytes(converted, options, {1, 2, 3}), count * kMatrixBytes);
    EXPECT_EQ(kept_bytes(converted, options, {20, 30}), count * kMatrixBytes);
    EXPECT_LE(kept_bytes(packed, CompileOptions(options).mode("max-autotune"), {20}), count * kMatrixBytes);
  }
}

TEST(Constants, AreMadeFromResultsThatHaveNoRoom) {
  const Tensor weight = matrices(1, kBFloat16)[0];
  const auto function = [&](const Tensor& x) {
    const Tensor widened = weight.to(kFloat);
    const Tensor squashed = (widened * 2).tanh();
    return (linear(x, widened) / widened.square().sum(1)) + linear(x, squashed) + squashed.mean(0);
  };
  for (const int64_t count : {0, 1, 2}) {
    EXPECT_EQ(kept_bytes(function, CompileOptions().max_constant_bytes(count * kMatrixBytes), {1, 2, 3}),
              count * kMatrixBytes);
  }
}

TEST(Constants, GoFirstToTheWeightThatIsUsedMost) {
  const NoGradGuard no_grad;
  const Tensors weights = matrices(2);
  const auto function = [&](const Tensor& x) { return linear(linear(linear(x, weights[0]), weights[1]), weights[1]); };
  const auto fast = compile(function, CompileOptions().max_constant_bytes(kMatrixBytes));
  replayed(fast, noise({20, kWidth}));
  EXPECT_TRUE(mentions(fast.explain(), {"packing 2"}));
  EXPECT_EQ(fast.stats().packings, 1);
}

TEST(Constants, AreNotFoldedWithoutRoom) {
  const NoGradGuard no_grad;
  Residual model(16, 1);
  model->eval();
  const auto fast = compile(model, CompileOptions().max_constant_bytes(0));
  const Tensor x = noise({1, 16, 9, 9});
  EXPECT_TRUE(matches(replayed(fast, x), model(x), 1e-5));
  EXPECT_EQ(count_of(fast.explain(), "batch_norm_inference("), 2);
  EXPECT_EQ(fast.stats().packings, 0);
}

TEST(Constants, TakeAFixedAmountForASmallModelAndAnEighthOfALargeOne) {
  constexpr int64_t kWide = 1024;
  constexpr int64_t kMebibyte = 1 << 20;
  Tensors weights(20);
  for (Tensor& weight : weights) weight = eye(kWide);
  const auto small = [&](Tensor x) {
    for (const Tensor& weight : weights) x = linear(x, weight);
    return x;
  };
  EXPECT_EQ(kept_bytes(small, {}, {9}, kWide), 64 * kMebibyte);
  // With this table the model has 580 MiB. Only its ends are touched, so it takes no real memory.
  const Tensor table = empty({500 * kMebibyte}, kByte);
  const Tensor first = table[0].zero_();
  const Tensor last = table[-1].zero_();
  EXPECT_EQ(kept_bytes([&](const Tensor& x) { return small(x) + first + last; }, {}, {9}, kWide), 72 * kMebibyte);
}

}  // namespace
}  // namespace wick::test
