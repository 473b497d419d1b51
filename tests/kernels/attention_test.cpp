#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

namespace wick::test {
namespace {

TEST(Attention, AQueryThatMayAttendToNothingGivesZerosAndNoNan) {
  const Tensor allowed = make({1, 1, 0, 0}, {2, 2}, kBool);
  const Tensor additive = allowed.to(kFloat).log();
  for (const Tensor& mask : {allowed, additive, additive.clone().requires_grad_()}) {
    const Tensor x = noise({2, 3}).requires_grad_();
    const Tensor y = scaled_dot_product_attention(x, x, x, mask);
    EXPECT_TRUE(holds(y[1], {0, 0, 0}));
    y.sum().backward();
    EXPECT_TRUE(x.grad().isfinite().all().item<bool>());
  }
}

/// The result and the three gradients.
std::vector<Tensor> with_gradients(TensorList operands, ScalarType dtype, FunctionRef<Tensor(TensorList)> attend) {
  std::vector<Tensor> leaves;
  for (const Tensor& operand : operands) leaves.push_back(operand.detach().to(dtype).requires_grad_());
  const Tensor result = attend(leaves);
  std::vector<Tensor> all = autograd::grad({result}, leaves, {noise(result.sizes(), 9, kBFloat16).to(dtype)});
  all.push_back(result.detach());
  return all;
}

/// Compares attention under a mask with the formula in float64. The heads are views of [B, L, H, E].
void expect_attention(int64_t queries, int64_t keys, const Tensor& allowed, bool causal = false) {
  SCOPED_TRACE(testing::Message() << queries << " queries, " << keys << " keys, mask " << allowed.sizes());
  const auto heads = [](int64_t length, int64_t features, uint64_t seed) {
    return noise({2, length, 3, features}, seed, kBFloat16).transpose(1, 2);
  };
  const std::vector<Tensor> operands{heads(queries, 20, 1), heads(keys, 20, 2), heads(keys, 19, 3)};
  const Tensor visible = causal ? allowed & ones({queries, keys}, kBool).tril() : allowed;
  const std::vector<Tensor> expected = with_gradients(operands, kDouble, [&](TensorList x) {
    const Tensor powers = (matmul(x[0], x[1].mT()) * 0.4).exp() * visible;
    return matmul(powers / powers.sum(-1, true).clamp_min(1e-30), x[2]);
  });
  for (const auto& [dtype, tolerance] : {std::pair{kDouble, 1e-13}, {kFloat, 1e-5}, {kBFloat16, 1e-2}}) {
    for (const Tensor& mask : {allowed, allowed.to(dtype).log()}) {
      const std::vector<Tensor> actual = with_gradients(operands, dtype, [&](TensorList x) {
        return scaled_dot_product_attention(x[0], x[1], x[2], mask, 0, causal, 0.4);
      });
      for (size_t i = 0; i < actual.size(); ++i)
        EXPECT_TRUE(holds(actual[i], values_of(expected[i]), tolerance)) << dtype << ", result " << i;
    }
  }
}

TEST(Attention, SkipsTheKeysThatABlockCannotSee) {
  const Tensor key = arange(150);
  const Tensor query = arange(110).unsqueeze(1);
  expect_attention(110, 150, (key - query - 30).abs() < 9);
  expect_attention(110, 150, (key >= 70) & (key < 131));
  expect_attention(110, 150, key >= 70, /*causal=*/true);
  expect_attention(110, 150, key < make({3, 140}, {2, 1, 1, 1}));
  expect_attention(110, 150, (query >= 60).expand({110, 150}));
  expect_attention(110, 150, (noise({150, 110}) > 0).t());
}

TEST(Attention, OfAFewQueriesOrVeryManyKeys) {
  expect_attention(1, 401, arange(401) >= 37);
  expect_attention(5, 33, ones({33}, kBool), /*causal=*/true);
  expect_attention(13, 1700, arange(1700) % 7 != 0);
}

TEST(Attention, AMaskedScoreMayBeAnything) {
  const Tensor keys = make({1, kNan, kInf, 1}, {4, 1});
  const Tensor values = make({2, 5, 7, 4}, {4, 1});
  EXPECT_TRUE(holds(scaled_dot_product_attention(ones({1, 1}), keys, values, make({1, 0, 0, 1}, kBool)), {3}));
  EXPECT_TRUE(holds(scaled_dot_product_attention(ones({1, 1}), keys, values, make({0, -kInf, -kInf, 0})), {3}));
  EXPECT_TRUE(holds(scaled_dot_product_attention(ones({1, 1}), keys, values), {kNan}));
}

TEST(Attention, OneQueryReadsEachSharedHeadInPlace) {
  const Tensor query = noise({2, 6, 1, 16}, 1);
  const Tensor key = noise({2, 2, 30, 16}, 2);
  const Tensor value = noise({2, 2, 30, 16}, 3);
  for (const Tensor& mask : {Tensor(), noise({2, 6, 1, 30}, 4), noise({30}, 4) > 0}) {
    EXPECT_TRUE(matches(
        scaled_dot_product_attention(query, key, value, mask, 0, false, nullopt, true),
        scaled_dot_product_attention(query, key.repeat_interleave(3, 1), value.repeat_interleave(3, 1), mask), 1e-6));
  }
}

TEST(Attention, GroupsOfHeadsShareKeysAndValuesWithoutACopy) {
  for (const int64_t queries : {1, 3, 20}) {
    const std::vector<Tensor> operands{noise({2, 6, queries, 16}, 1), noise({2, 2, 30, 16}, 2),
                                       noise({2, 3, 30, 16}, 3)};
    const auto grouped = [](TensorList x) {
      return scaled_dot_product_attention(x[0], x[1], x[2], {}, 0, true, {}, true);
    };
    const std::vector<Tensor> expected = with_gradients(operands, kDouble, [](TensorList x) {
      return scaled_dot_product_attention(x[0], x[1].repeat_interleave(3, 1), x[2].repeat_interleave(2, 1), {}, 0,
                                          true);
    });
    const std::vector<Tensor> actual = with_gradients(operands, kFloat, grouped);
    for (size_t i = 0; i < actual.size(); ++i) EXPECT_TRUE(holds(actual[i], values_of(expected[i]), 1e-5)) << i;
    const std::string trace = trace_of([&] { grouped(operands); });
    EXPECT_TRUE(mentions(trace, {"key: float32[2, 2, 30, 16]", "value: float32[2, 3, 30, 16]"}));
  }
}

TEST(AttentionThreads, ShareTheKeysOfASliceOfACache) {
  for (const auto& [dtype, tolerance] : {std::pair{kDouble, 1e-13}, {kFloat, 1e-5}, {kHalf, 1e-3}, {kBFloat16, 1e-2}}) {
    // What lies beyond the slice must not be read. The first share of the last mask has no visible key.
    const Tensor cache = full({2, 1, 900, 3, 40}, kNan, dtype).transpose(2, 3).slice(3, 0, 803);
    cache.copy_(noise(cache.sizes(), 1) * 3);
    const Tensor query = noise({1, 6, 1, 40}, 2, dtype);
    const Tensor keys = cache[0].to(kDouble).repeat_interleave(2, 1);
    const Tensor values = cache[1].to(kDouble).repeat_interleave(2, 1);
    for (const Tensor& mask : {arange(803) >= 0, arange(803) < 0, arange(803) > 500}) {
      const Tensor powers = matmul(query.to(kDouble), keys.mT()).exp() * mask;
      const Reals expected = values_of(matmul(powers / powers.sum(-1, true).clamp_min(1e-30), values));
      for (const int count : {1, 2, 4}) {
        const ThreadCount threads(count);
        EXPECT_TRUE(holds(scaled_dot_product_attention(query, cache[0], cache[1], mask, 0, false, 1, true), expected,
                          tolerance))
            << dtype << ", " << count << " threads";
      }
    }
  }
}

TEST(Attention, HeadsThatWereSplitFromTokensJoinWithoutACopy) {
  const Tensor heads = noise({2, 5, 3, 4}).transpose(1, 2);
  EXPECT_TRUE(scaled_dot_product_attention(heads, heads, heads).transpose(1, 2).is_contiguous());
  EXPECT_TRUE(scaled_dot_product_attention(heads[0], heads[0], heads[0]).is_contiguous());
}

TEST(Attention, DropoutDoesNotDependOnWhatIsSkipped) {
  const auto weights = [](const Tensor& mask) {
    manual_seed(2);
    return scaled_dot_product_attention(zeros({9, 2}), zeros({200, 2}), eye(200), mask, 0.5).narrow(1, 131, 69) > 0;
  };
  EXPECT_TRUE(matches(weights(arange(200) >= 131), weights(Tensor())));
}

TEST(Attention, NeverHoldsAllTheWeights) {
  constexpr int64_t kLength = 6000;
  const Tensor x = noise({1, 1, kLength, 4}).requires_grad_();
  cpu::empty_cache();
  const size_t before = cpu::memory_allocated() + cpu::memory_cached();
  scaled_dot_product_attention(x, x, x, ones({kLength}, kBool), 0.1, false).sum().backward();
  // Freed large blocks stay in the cache, so allocated plus cached memory shows the peak.
  EXPECT_LT(cpu::memory_allocated() + cpu::memory_cached() - before, kLength * kLength * sizeof(float) / 8);
}

TEST(AttentionThreads, DropsTheSameWeightsBackwardAsForwardHoweverItIsSplit) {
  constexpr int64_t kKeys = 301;
  // If the values are the identity matrix, the result is the matrix of attention weights.
  const auto run = [](int threads) {
    const ThreadCount count(threads);
    manual_seed(3);
    const Tensor value = eye(kKeys).repeat({3, 1, 1}).requires_grad_();
    const Tensor weights = scaled_dot_product_attention(zeros({3, 250, 2}), zeros({3, kKeys, 2}), value, nullopt, 0.25);
    weights.sum().backward();
    EXPECT_TRUE(matches(value.grad().select(2, 0), weights.detach().sum(1), 1e-5));
    return weights.detach();
  };
  const Tensor weights = run(1);
  EXPECT_TRUE(matches(run(3), weights));
  EXPECT_TRUE(holds((weights == 0).mean(kFloat), {0.25}, 0.005));
  EXPECT_TRUE(holds(weights.max() * kKeys, {4.0 / 3}, 1e-6));
  EXPECT_FALSE(weights[0].equal(weights[1]) || weights[0][0].equal(weights[0][108]));
}

TEST(Attention, DropoutHasTheGradientOfWhatItKept) {
  const auto dropping = [](const std::vector<Tensor>& in) {
    manual_seed(1);
    return scaled_dot_product_attention(in[0], in[1], in[2], nullopt, 0.4, true);
  };
  const auto operand = [](uint64_t seed) { return noise({2, 5, 2}, seed, kDouble).requires_grad_(); };
  EXPECT_TRUE(autograd::gradcheck(dropping, {operand(1), operand(2), operand(3)}));
}

}  // namespace
}  // namespace wick::test
