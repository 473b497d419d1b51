#include "tests/cuda/on_both.h"

#include <gtest/gtest.h>

#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

// cuDNN compiles a kernel for most cases here, so they are few, and each combines several features.

namespace wick::test {
namespace {

using Attend = std::function<Tensor(TensorList)>;

struct HeadSizes {
  int64_t queries;
  int64_t keys;
  int64_t features = 16;
  int64_t shared_heads = 4;
  int64_t value_features = features;
  int64_t samples = 2;
};

/// A query, a key and a value with four heads, as views of [B, L, H, E]. Any floating dtype holds them
/// exactly.
std::vector<Tensor> heads_of(const HeadSizes& sizes) {
  const auto heads = [&sizes](int64_t length, int64_t count, int64_t features, uint64_t seed) {
    return (noise({sizes.samples, length, count, features}, seed) * 64).round().div(32).transpose(1, 2);
  };
  return {heads(sizes.queries, 4, sizes.features, 1), heads(sizes.keys, sizes.shared_heads, sizes.features, 2),
          heads(sizes.keys, sizes.shared_heads, sizes.value_features, 3)};
}

/// The result and the three gradients, in float64 on the CPU. With `twice`, the gradients are those of the squared
/// gradients.
std::vector<Tensor> result_and_gradients(TensorList operands, TensorOptions options, const Attend& attend,
                                         bool twice = false) {
  std::vector<Tensor> leaves;
  for (const Tensor& operand : operands) leaves.push_back(operand.to(options).detach().requires_grad_());
  const Tensor result = attend(leaves);
  const Tensor grad = noise(result.sizes(), 9, kBFloat16).to(options);
  std::vector<Tensor> all = autograd::grad({result}, leaves, {grad}, twice, /*create_graph=*/twice);
  if (twice) all = autograd::grad({all[0].square().sum() + all[1].square().sum() + all[2].square().sum()}, leaves);
  all.push_back(result.detach());
  for (Tensor& each : all) each = each.to(kCPU, kDouble);
  return all;
}

/// Tensor cores round the weights and their gradients to 16 bits, so an error is measured against the largest element.
testing::AssertionResult are_close(TensorList actual, TensorList expected, ScalarType dtype) {
  const double epsilon = dtype == kBFloat16 ? 0x1p-7 : dtype == kHalf ? 0x1p-10 : 0x1p-19;
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto error = (actual[i] - expected[i]).abs().max().item<double>();
    const auto largest = expected[i].abs().max().item<double>();
    if (!(error <= 2 * epsilon * largest))
      return testing::AssertionFailure() << "output " << i << " is off by " << error << " of " << largest;
  }
  return testing::AssertionSuccess();
}

Attend attention_with(const Tensor& mask, bool causal, double dropout = 0) {
  return [=](TensorList x) {
    const bool widens = mask.defined() && mask.is_floating_point() && x[0].scalar_type() == kDouble;
    const Tensor own = mask.defined() ? mask.to(x[0].device(), widens ? kDouble : mask.scalar_type()) : mask;
    manual_seed(5);
    return scaled_dot_product_attention(x[0], x[1], x[2], own, dropout, causal, nullopt, /*enable_gqa=*/true);
  };
}

/// How many calls of attention's primitives took that algorithm.
int calls_by(const std::string& trace, const std::string& algorithm) {
  std::istringstream lines(trace);
  int count = 0;
  for (std::string line; std::getline(lines, line);)
    count += line.find("attention") != std::string::npos && line.find(algorithm) != std::string::npos ? 1 : 0;
  return count;
}

/// Whether both passes take the algorithm, and agree with `reference` on the CPU.
testing::AssertionResult runs_by(const std::string& algorithm, TensorList operands, ScalarType dtype,
                                 const Attend& attend, const Attend& reference = {}) {
  std::vector<Tensor> actual;
  const std::string trace =
      trace_of([&] { actual = result_and_gradients(operands, TensorOptions(dtype).device(kCUDA), attend); });
  if (calls_by(trace, algorithm) != 2) return testing::AssertionFailure() << "not by " << algorithm << ":\n" << trace;
  return are_close(actual, result_and_gradients(operands, kDouble, reference ? reference : attend), dtype);
}

/// It tests the default, which the other tests turn off.
class CudaAttention : public testing::Test {
  Switch any_order_{cuda::set_deterministic, false};
};

constexpr const char* kFused = "cuDNN engine";
constexpr const char* kComposed = "matrix products";

TEST_F(CudaAttention, CausalHeadsOfWholeTilesAreFused) {
  EXPECT_TRUE(runs_by(kFused, heads_of({128, 128, 8}), kBFloat16, attention_with({}, true)));
}

TEST_F(CudaAttention, GroupedQueriesAndUnequalSizesAreFused) {
  EXPECT_TRUE(runs_by(kFused, heads_of({.queries = 21, .keys = 37, .shared_heads = 2, .value_features = 24}), kHalf,
                      attention_with({}, true)));
}

TEST_F(CudaAttention, AQueryThatAMaskBlocksGivesZerosAndNoGradient) {
  // Left padding hides every key that the second sample's first queries may see.
  const Tensor unpadded = arange(19) >= make({0, 6}, {2, 1, 1, 1});
  EXPECT_TRUE(runs_by(kFused, heads_of({19, 19}), kBFloat16, attention_with(unpadded, true)));
  EXPECT_TRUE(runs_by(kFused, heads_of({19, 19}), kBFloat16, attention_with(unpadded.to(kBFloat16).log(), true)));
  EXPECT_TRUE(
      runs_by(kFused, heads_of({7, 19}), kBFloat16, attention_with(arange(19) >= make({3, 19}, {2, 1, 1, 1}), false)));
}

TEST_F(CudaAttention, AFloat32BiasKeepsItsPrecisionAndMayBeHuge) {
  const Tensor bias = (noise({4, 9, 13}, 4) * 4) + 300;
  bias.select(1, 2).fill_(-1e9);
  bias.select(2, 0).fill_(std::numeric_limits<float>::lowest());
  EXPECT_TRUE(runs_by(kFused, heads_of({9, 13}), kHalf, attention_with(bias, false)));
}

TEST_F(CudaAttention, OperandsThatCudnnCannotReadAreCopied) {
  const Attend plain = attention_with({}, false);
  const Attend awkward = [&plain](TensorList x) {
    const Tensor unaligned = constant_pad_nd(x[0], {1, 2}).narrow(3, 1, 16);
    return plain({unaligned, x[1].mT().contiguous().mT(), x[2].narrow(0, 0, 1).expand(x[2].sizes())});
  };
  EXPECT_TRUE(runs_by(kFused, heads_of({5, 11}), kBFloat16, awkward));
}

TEST_F(CudaAttention, LengthsThatKeepChangingShareAPlan) {
  // The first three get their own. The others are padded, with their bias.
  for (const auto& [queries, keys] : {std::pair{1, 9}, {3, 3}, {4, 2}, {17, 20}, {32, 27}, {25, 32}}) {
    const Tensor mask = noise({queries, keys}, 4) > -0.8;
    EXPECT_TRUE(runs_by(kFused, heads_of({queries, keys, 8}), kHalf, attention_with(mask, false)))
        << queries << ", " << keys;
  }
}

TEST_F(CudaAttention, APaddedBatchHasTheSameResults) {
  const Switch always_padded(cuda::set_deterministic, true);
  const Tensor mask = noise({9, 1, 1, 7}, 4) > -0.8;
  EXPECT_TRUE(runs_by(kFused, heads_of({.queries = 5, .keys = 7, .features = 8, .samples = 9}), kHalf,
                      attention_with(mask, false)));
}

TEST_F(CudaAttention, ALearnedBiasGetsItsGradient) {
  std::vector<Tensor> operands = heads_of({9, 14});
  operands.push_back(noise({4, 9, 14}, 4, kBFloat16));
  for (const double dropout : {0.0, 0.25}) {
    const Attend attend = [dropout](TensorList x) { return attention_with(x[3], true, dropout)(x); };
    std::vector<Tensor> actual;
    const std::string trace =
        trace_of([&] { actual = result_and_gradients(operands, TensorOptions(kHalf).device(kCUDA), attend); });
    EXPECT_EQ(calls_by(trace, kFused), dropout == 0 ? 2 : 0);
    EXPECT_EQ(trace.find("] matmul("), std::string::npos);
    EXPECT_TRUE(are_close(actual, result_and_gradients(operands, kDouble, attend), kHalf));
  }
}

TEST_F(CudaAttention, DecodingReadsOnlyThePartOfACacheThatIsInUse) {
  const Tensor cache = full({2, 1, 2, 40, 32}, kNan, TensorOptions(kBFloat16).device(kCUDA));
  const Tensor query = noise({1, 6, 1, 32}, 1, kBFloat16);
  // Lengths that keep coming get no plans.
  for (const int64_t length : {1, 2, 17, 33, 34, 35}) {
    const Tensor used = cache.narrow(3, 0, length).copy_(noise({2, 1, 2, length, 32}, 2));
    Tensor actual;
    const std::string trace = trace_of([&] { actual = attention_with({}, false)({query.cuda(), used[0], used[1]}); });
    EXPECT_EQ(calls_by(trace, length == 1 || length > 33 ? kComposed : kFused), 1) << trace;
    const Tensor exact = used.to(kCPU, kDouble);
    EXPECT_TRUE(are_close(actual.to(kCPU, kDouble), attention_with({}, false)({query.to(kDouble), exact[0], exact[1]}),
                          kBFloat16));
  }
}

TEST_F(CudaAttention, DropoutHasOneMaskInTheResultAndInEachDerivative) {
  constexpr double kDropout = 0.25;
  const std::vector<Tensor> operands = heads_of({.queries = 27, .keys = 24, .features = 24, .shared_heads = 2});
  const Tensor bias = noise({27, 24}, 4, kHalf);
  const Attend attend = attention_with(bias, true, kDropout);
  const auto options = TensorOptions(kHalf).device(kCUDA);

  // With the identity for its values, attention gives its weights.
  const Tensor kept = attend({zeros_like(operands[0], options), zeros_like(operands[1], options),
                              eye(24, options).expand({2, 2, 24, 24})})
                          .cpu() > 0;
  const Tensor visible = ones({27, 24}, kBool).tril().expand_as(kept);
  EXPECT_NEAR(kept.sum().item<double>() / visible.sum().item<double>(), 1 - kDropout, 0.04);
  EXPECT_FALSE(kept[0][0].equal(kept[0][1]) || kept[0].equal(kept[1]));

  const Attend formula = [&](TensorList x) {
    const Tensor scores = (matmul(x[0], x[1].repeat_interleave(2, 1).mT()) / std::sqrt(24.0)) + bias;
    const Tensor weights = scores.masked_fill(~visible, -kInf).softmax(-1);
    return matmul(weights * kept / (1 - kDropout), x[2].repeat_interleave(2, 1));
  };
  EXPECT_TRUE(runs_by(kFused, operands, kHalf, attend, formula));
  EXPECT_TRUE(are_close(result_and_gradients(operands, options, attend, /*twice=*/true),
                        result_and_gradients(operands, kDouble, formula, /*twice=*/true), kHalf));
}

TEST_F(CudaAttention, WhatCudnnRefusesIsComposedWithTheCpusDropout) {
  const Tensor mask = noise({2, 1, 9, 14}, 4) > -0.5;
  const Attend attend = attention_with(mask, true, 0.3);
  EXPECT_TRUE(runs_by(kComposed, heads_of({9, 14, 16, 2}), kFloat, attend));
  EXPECT_TRUE(runs_by(kComposed, heads_of({9, 14, 12, 2}), kBFloat16, attend));
  // Only cuDNN knows that its backward pass has no heads this large, and the forward pass must then keep away too.
  const std::vector<Tensor> large = heads_of({9, 14, 264, 2});
  EXPECT_TRUE(are_close(result_and_gradients(large, TensorOptions(kHalf).device(kCUDA), attend),
                        result_and_gradients(large, kDouble, attend), kHalf));
}

TEST_F(CudaAttention, CudnnCanBeTurnedOff) {
  const Switch off(cuda::set_cudnn_enabled, false);
  EXPECT_TRUE(runs_by(kComposed, heads_of({9, 14}), kHalf, attention_with({}, false)));
}

TEST_F(CudaAttention, GradientsAreSummedInAFixedOrderOnRequest) {
  const Switch fixed(cuda::set_deterministic, true);
  const std::vector<Tensor> operands = heads_of({.queries = 9, .keys = 300, .features = 8, .shared_heads = 1});
  const Attend attend = attention_with({}, false);
  const auto compute = [&] { return result_and_gradients(operands, TensorOptions(kHalf).device(kCUDA), attend); };
  const std::vector<Tensor> first = compute();
  EXPECT_TRUE(are_close(first, result_and_gradients(operands, kDouble, attend), kHalf));
  for (int run = 0; run < 3; ++run) EXPECT_TRUE(matches(compute()[0], first[0]));
}

TEST_F(CudaAttention, CompiledAndCheckpointedCallsAgreeWithEagerOnes) {
  const auto options = TensorOptions(kHalf).device(kCUDA);
  const Tensor mask = (noise({20, 20}, 4) > -0.8).cuda();
  for (const double dropout : {0.0, 0.25}) {
    const auto attend = [&](const Tensor& query, const Tensor& key, const Tensor& value) {
      return scaled_dot_product_attention(query * 2, key, value, mask, dropout) + 1;
    };
    auto compiled = compile(attend, CompileOptions().mode("reduce-overhead"));
    for (int call = 1; call < 6; ++call) {
      std::vector<Tensor> operands = heads_of({20, 20, 8});
      operands[2] = operands[2] * call;
      const auto outputs_of = [&](const Attend& function) {
        manual_seed(call);
        return result_and_gradients(operands, options, function);
      };
      const std::vector<Tensor> eager = outputs_of([&](TensorList x) { return attend(x[0], x[1], x[2]); });
      EXPECT_TRUE(are_close(outputs_of([&](TensorList x) { return compiled(x[0], x[1], x[2]); }), eager, kHalf));
      EXPECT_TRUE(
          are_close(outputs_of([&](TensorList x) { return checkpoint(attend, x[0], x[1], x[2]); }), eager, kHalf));
    }
  }
}

TEST_F(CudaAttention, ComposedBlocksOfQueriesAddUp) {
  // So many keys leave room for only some of the queries at a time. The causal mask keeps the blocks small.
  const std::vector<Tensor> operands{noise({1, 2, 200, 2}, 1), noise({1, 1, 180000, 2}, 2),
                                     noise({1, 1, 180000, 1}, 3)};
  const auto in_float32 = [&](Device device) {
    return result_and_gradients(operands, TensorOptions(kFloat).device(device), attention_with({}, true, 0.2));
  };
  EXPECT_TRUE(are_close(in_float32(kCUDA), in_float32(kCPU), kFloat));
}

}  // namespace
}  // namespace wick::test
