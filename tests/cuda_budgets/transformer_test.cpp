#include <gtest/gtest.h>

#include "bench/gpu/models.h"
#include "tests/cuda/on_both.h"
#include "tests/cuda_budgets/counts.h"

namespace wick::test {
namespace {

/// A training step of GPT-2 in bfloat16 autocast.
class Gpt2Step {
 public:
  explicit Gpt2Step(const bench::Gpt2Config& config) : model_(on_gpu(config)), optimizer_(model_->parameters()) {}

  Counts count(int64_t batch, int64_t length) {
    const Tensor tokens = zeros({batch, length}, TensorOptions(kLong).device(kCUDA));
    return counts_of([&] {
      optimizer_.zero_grad();
      Tensor loss;
      {
        const autocast::Scope lower(kCUDA, kBFloat16);
        loss = bench::next_token_loss(model_->forward(tokens), tokens);
      }
      loss.backward();
      optimizer_.step();
    });
  }

 private:
  static bench::Gpt2 on_gpu(const bench::Gpt2Config& config) {
    const DefaultDeviceGuard device(kCUDA);
    return bench::Gpt2(config);
  }

  bench::Gpt2 model_;
  optim::AdamW optimizer_;
};

TEST(TransformerBudget, AStepOfGpt2TakesAtMost700LaunchesAndNoWait) {
  Gpt2Step step({});
  for (const bool deterministic : {false, true}) {
    cuda::set_deterministic(deterministic);
    step.count(8, 1024);
    const Counts counts = step.count(8, 1024);
    RecordProperty("launches", static_cast<int>(counts.launches));
    EXPECT_LE(counts.launches, 700);
    EXPECT_EQ(counts.waits, 0);
  }
}

TEST(TransformerBudget, DeterministicAttentionNeverHoldsAllTheWeightsOfALongSequence) {
  constexpr int64_t kLength = 1 << 15;
  const Tensor x = zeros({1, 2, kLength, 64}, TensorOptions(kHalf).device(kCUDA)).requires_grad_();
  ASSERT_TRUE(cuda::deterministic());
  cuda::reset_peak_memory_stats();
  scaled_dot_product_attention(x, x, x).sum().backward();
  EXPECT_LT(cuda::max_memory_allocated() - cuda::memory_allocated(), kLength * kLength / 2);
}

TEST(TransformerBudget, VaryingLengthsCompileAFewPlans) {
  // With dropout there are two buckets, and a forward kernel for padded lengths and for others. Without it there is one
  // forward kernel, and three lengths have backward plans of their own.
  const Switch any_order(cuda::set_deterministic, false);
  for (const auto& [dropout, most] : {std::pair{0.1, 5}, {0.0, 7}}) {
    Gpt2Step step({.vocabulary = 64, .layers = 1, .heads = 2, .width = 128, .dropout = dropout});
    int64_t compilations = 0;
    for (int64_t length = 200; length < 300; length += 2) {
      const Counts counts = step.count(4, length);
      compilations += counts.plan_compilations;
      EXPECT_EQ(counts.waits, 0);
    }
    EXPECT_GE(compilations, 2);
    EXPECT_LE(compilations, most) << dropout;
  }
}

TEST(TransformerBudget, BatchesOfAFixedNumberOfTokensCompileAFewPlans) {
  const Switch any_order(cuda::set_deterministic, false);
  Gpt2Step step({.vocabulary = 64, .layers = 1, .heads = 2, .width = 128});
  int64_t compilations = 0;
  for (int64_t length = 130; length < 250; length += 5)
    compilations += step.count(8192 / length, length).plan_compilations;
  // The batch sizes, from 33 to 63, fall in four buckets.
  EXPECT_LE(compilations, 5);
}

TEST(TransformerBudget, DecodingCompilesAFewKernelsAndCopiesNoCache) {
  const Tensor cache = zeros({2, 4, 300, 64}, TensorOptions(kHalf).device(kCUDA));
  for (const bool deterministic : {false, true}) {
    cuda::set_deterministic(deterministic);
    const Counts counts = counts_of([&] {
      for (int64_t length = 100; length < 300; ++length)
        scaled_dot_product_attention(cache.narrow(2, 0, 1), cache.narrow(2, 0, length), cache.narrow(2, 0, length));
    });
    // cuDNN changes its choice of tiles as the cache grows. Without it, a token takes two products and a softmax.
    EXPECT_LE(counts.plan_compilations, 3);
    EXPECT_LE(counts.launches, 200 * (deterministic ? 1 : 3));
  }
}

TEST(TransformerBudget, ComposedAttentionWithDropoutNeverWaits) {
  for (const auto& [dtype, features] : {std::pair{kFloat, 64}, {kBFloat16, 36}}) {
    const Tensor x = zeros({8, 12, 1024, features}, TensorOptions(dtype).device(kCUDA)).requires_grad_();
    const Counts counts = counts_of([&] { scaled_dot_product_attention(x, x, x, {}, 0.1, true).sum().backward(); });
    // Each sample is a block, with three launches forward and six backward, and a copy of the broadcast gradient.
    EXPECT_LE(counts.launches, (8 * 12) + 10);
    EXPECT_EQ(counts.waits, 0);
  }
}

}  // namespace
}  // namespace wick::test
