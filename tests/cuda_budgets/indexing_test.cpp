#include <wick/wick.h>

#include "tests/cuda_budgets/counts.h"
#include "tests/support/assertions.h"

namespace wick::test {
namespace {

TEST(IndexingBudget, AnEmbeddingAndItsGradientTakeAFewLaunches) {
  struct Case {
    int64_t rows, tokens, padding_idx, launches;
  };
  // GPT-2's tokens and positions, and tokens with padding, whose gradient is masked first.
  for (const Case& each : {Case{50257, 8192, -1, 6}, Case{1024, 1024, -1, 5}, Case{50257, 8192, 0, 8}}) {
    const Tensor table = empty({each.rows, 768}, kCUDA).requires_grad_();
    const Tensor tokens = empty({each.tokens}, dtype(kLong).device(kCUDA));
    const Tensor grad = empty({each.tokens, 768}, kCUDA);
    Tensor vectors;
    const Counts forward = counts_of([&] { vectors = embedding(table, tokens, each.padding_idx); });
    const Counts backward = counts_of([&] { vectors.backward(grad); });
    EXPECT_EQ(forward.launches, 1);
    EXPECT_EQ(backward.launches, each.launches);
    EXPECT_EQ(forward.waits + backward.waits, 0);
  }
}

TEST(IndexingBudget, TopKTakesAFewLaunches) {
  struct Case {
    int64_t rows, length, k;
    ScalarType type;
    int64_t launches;
  };
  for (const Case& each :
       {Case{1, 50257, 50, kFloat, 7}, Case{1, 50257, 50, kBFloat16, 6}, Case{1, 10'000'000, 100, kFloat, 7},
        Case{1, 10'000'000, 100'000, kFloat, 10}, Case{8192, 50257, 50, kBFloat16, 2}, Case{1 << 20, 64, 2, kFloat, 1},
        Case{256, 1000, 100, kFloat, 1}}) {
    const Tensor x = empty({each.rows, each.length}, dtype(each.type).device(kCUDA));
    const Counts counts = counts_of([&] { x.topk(each.k); });
    EXPECT_EQ(counts.launches, each.launches) << each.k << " of " << x.sizes();
    EXPECT_EQ(counts.waits, 0);
  }
}

}  // namespace
}  // namespace wick::test
