#include <wick/wick.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

/// The largest magnitude in each element's block of 32.
Tensor block_peaks(const Tensor& x) {
  return x.to(kDouble).abs().unflatten(-1, {-1, 32}).amax(-1).repeat_interleave(32, -1);
}

TEST(Quantized, EightBitsAreWithinHalfAStepAtAnyMagnitude) {
  const Tensor magnitudes = make({1e-30, 1e-6, 1, 0, 7e4, 1e30, 3e38}, {7, 1}).repeat({5, 1});
  const Tensor weight = noise({35, 96}) * magnitudes;
  const Tensor error = (dequantize_blocks(quantize_blocks(weight), kDouble) - weight).abs();
  // The scale is rounded to 8 significant bits.
  EXPECT_TRUE((error <= block_peaks(weight) * (0.5 / 127 * (1 + (1.0 / 256)))).all().item<bool>());
}

TEST(Quantized, TheLargestFloat16StaysFinite) {
  const Tensor weight = make({65504, -65504}, {2, 1}, kHalf).expand({2, 32});
  for (const int64_t bits : {8, 4})
    EXPECT_TRUE(matches(dequantize_blocks(quantize_blocks(weight, bits), kHalf), weight, 0.01));
}

TEST(Quantized, FourBitsBeatEvenStepsOnNormalWeights) {
  manual_seed(1);
  const Tensor weight = randn({37, 320}, kDouble);
  const Tensor blocks = weight.view({-1, 32});
  const Tensor step = blocks.gather(1, blocks.abs().argmax(1, true)) / -8;
  const auto of_even_steps = ((blocks / step).round().clamp(-8, 7) * step - blocks).square().mean().item<double>();
  for (const double magnitude : {1e-30, 1.0, 1e30}) {
    const Tensor restored = dequantize_blocks(quantize_blocks(weight * magnitude, 4), kDouble) / magnitude;
    EXPECT_LT((restored - weight).square().mean().item<double>(), 0.82 * of_even_steps);
  }
}

TEST(Quantized, TakesTheStatedBytesFromAnyDtypeAndLayout) {
  const Tensor weight = noise({64, 19}, 1, kBFloat16).t();
  for (const int64_t bits : {8, 4}) {
    const Tensor expected = quantize_blocks(weight.to(kFloat).contiguous(), bits);
    EXPECT_EQ(expected.nbytes(), weight.numel() / 32 * (2 + (4 * bits)));
    for (const ScalarType dtype : {kBFloat16, kFloat, kDouble})
      EXPECT_TRUE(matches(quantize_blocks(weight.to(dtype), bits), expected));
  }
}

TEST(Quantized, ALargeWeightIsConvertedAndDifferentiatedInParts) {
  const Tensor rows = noise({48, 2048});
  const Tensor weight = quantize_blocks(rows.repeat({45, 1}));
  const Tensor restored = dequantize_blocks(quantize_blocks(rows));
  const Tensor picked = make({0, 511, 512, 2159}, kLong);
  EXPECT_TRUE(matches(embedding(weight, picked), restored.index_select(0, picked % 48)));

  const Tensor x = noise({1, 2048}, 1, kDouble).requires_grad_();
  const Tensor grad = noise({1, 45, 48}, 2, kDouble);
  const Tensor y = linear(x, weight);
  EXPECT_TRUE(matches(y.detach(), linear(x.detach(), restored.to(kDouble)).repeat({1, 45}), 1e-12));
  y.backward(grad.flatten(1));
  EXPECT_TRUE(matches(x.grad(), matmul(grad.sum(1), restored.to(kDouble)), 1e-12));
}

/// Each block has integers up to 127 times a power of two, so the kernels' rounding of the input changes nothing.
Tensor exactly_roundable(int64_t rows, int64_t columns) {
  const Tensor codes = (noise({rows, columns / 32, 32}, 5) * 127).round();
  codes.select(2, 9).fill_(-127);
  return (codes * (noise({rows, columns / 32, 1}, 6) * 3 - 7).round().exp2()).flatten(1);
}

void expect_quantized_product(int64_t rows, int64_t in, int64_t out, ScalarType dtype = kFloat) {
  const Tensor x = exactly_roundable(rows, in);
  const Tensor bias = noise({out}, 3, dtype);
  for (const int64_t bits : {8, 4}) {
    const Tensor weight = quantize_blocks(noise({out, in}, 2), bits);
    const Tensor expected = linear(x.to(kDouble), dequantize_blocks(weight, kDouble), bias.to(kDouble));
    EXPECT_TRUE(holds(linear(x.to(dtype), weight, bias), values_of(expected),
                      epsilon_of(dtype) + (1e-6 * static_cast<double>(in))))
        << rows << " x " << in << " x " << out << ", " << bits << " bits, " << dtype;
  }
}

TEST(Quantized, EverySizeOfTile) {
  for (int64_t rows = 1; rows <= 7; ++rows) {
    for (const int64_t out : {1, 7, 16, 27, 32, 49}) expect_quantized_product(rows, 64, out);
  }
  expect_quantized_product(3, 96, 20, kHalf);
  expect_quantized_product(3, 96, 20, kBFloat16);
}

TEST(QuantizedThreads, AnyCountAndSizesThatSpanSeveralBlocks) {
  for (const int count : {1, 3, 4}) {
    const ThreadCount threads(count);
    expect_quantized_product(1, 1024, 150);
    expect_quantized_product(70, 256, 85);
  }
  const ThreadCount one(1);
  expect_quantized_product(21, 32768, 35);
}

TEST(Quantized, TheLargestCodesDoNotOverflow) {
  for (const int64_t bits : {8, 4}) {
    for (const double rest : {1.0, -1.0, -29.0 / 35}) {
      const Tensor matrix = full({16, 32}, rest);
      matrix.select(1, 31).fill_(1);
      const Tensor weight = quantize_blocks(matrix, bits);
      const Tensor x = make({127, -127}, {2, 1}).expand({2, 32});
      EXPECT_TRUE(matches(linear(x, weight), linear(x, dequantize_blocks(weight)), 1e-6));
    }
  }
}

TEST(Quantized, TheInputIsRoundedByAtMostHalfAStep) {
  const Tensor x = noise({4, 64}, 1) * make({1e-30, 1, 0, 1e30}, {4, 1});
  const Tensor weight = quantize_blocks(noise({20, 64}, 2));
  const Tensor restored = dequantize_blocks(weight, kDouble);
  const Tensor error = (linear(x, weight) - linear(x.to(kDouble), restored)).abs();
  EXPECT_TRUE((error <= linear(block_peaks(x) / 254, restored.abs())).all().item<bool>());
}

TEST(Quantized, AnInputThatIsNotFiniteGivesNanInItsRowAlone) {
  const Tensor x = noise({3, 64});
  x[0][40] = kNan;
  x[2][3] = -kInf;
  EXPECT_TRUE(holds(linear(x, quantize_blocks(noise({5, 64}, 1), 4)).isnan().sum(1), {5, 0, 5}));
}

TEST(Quantized, TheWeightMayLieAtAnOddAddress) {
  const Tensor weight = quantize_blocks(noise({40, 64}), 4);
  const Tensor shifted = empty({weight.numel() + 1}, kByte).slice(0, 1).view(weight.sizes()).copy_(weight);
  EXPECT_TRUE(matches(linear(noise({2, 64}), shifted), linear(noise({2, 64}), weight)));
}

TEST(Quantized, EmptySizes) {
  EXPECT_TRUE(holds(linear(empty({1, 0}), quantize_blocks(empty({2, 0})), make({3, 4})), {3, 4}));
  EXPECT_EQ(linear(empty({0, 32}), quantize_blocks(ones({2, 32}))).sizes(), Ints({0, 2}));
  EXPECT_EQ(linear(ones({3, 32}), quantize_blocks(ones({0, 32}))).sizes(), Ints({3, 0}));
}

TEST(Quantized, RefusesBadInput) {
  const Tensor weight = quantize_blocks(noise({40, 64}));
  EXPECT_TRUE(throws([] { quantize_blocks(ones({2, 32}), 3); }, {"quantize_blocks", "bits is 3"}));
  EXPECT_TRUE(throws([] { quantize_blocks(ones({2, 33})); }, {"[2, 33]", "multiple of 32"}));
  for (const double bad : {kNan, kInf, -kInf, 1e300}) {
    const Tensor matrix = ones({2, 32}, kDouble);
    matrix[1][5] = bad;
    EXPECT_TRUE(throws([&] { quantize_blocks(matrix); }, {"quantize_blocks", "finite"}));
  }
  EXPECT_TRUE(throws([] { dequantize_blocks(ones({2, 32})); }, {"no quantised matrix"}));
  EXPECT_TRUE(throws([&] { linear(ones({32}), weight); }, {"linear", "[40, 64]"}));
  EXPECT_TRUE(throws([&] { linear(ones({64}), weight.slice(0, 0, 5)); }, {"linear"}));
  EXPECT_TRUE(throws([&] { linear(ones({64}), weight.slice(2, 0, 5)); }, {"interleaved"}));
  for (const double index : {-1, 40})
    EXPECT_TRUE(throws([&] { embedding(weight, make({index}, kLong)); }, {"embedding"}));
}

}  // namespace
}  // namespace wick::test
