#include <wick/wick.h>

#include "tests/cuda_budgets/counts.h"
#include "tests/support/assertions.h"

namespace wick::test {
namespace {

TEST(LinearBudget, ALayerWithABiasIsOneLaunch) {
  for (const ScalarType type : {kHalf, kBFloat16, kFloat, kDouble}) {
    const TensorOptions options = dtype(type).device(kCUDA);
    const Tensor input = empty({8, 1024, 768}, options);
    const Tensor weight = empty({3072, 768}, options);
    const Tensor bias = empty({3072}, options);
    const Counts counts = counts_of([&] {
      linear(input, weight, bias);
      linear(input.transpose(0, 1), weight, bias);
      linear(input[0][0], weight, bias);
      addmm(bias, input[0], weight.t());
    });
    EXPECT_EQ(counts.launches, 4) << type;
    EXPECT_EQ(counts.waits, 0) << type;
  }
}

TEST(LinearBudget, ProductsReuseOneWorkspace) {
  const Tensor x = empty({256, 256}, kCUDA);
  const auto multiply = [&] { linear(x.mm(x), x, x[0]); };
  multiply();
  EXPECT_EQ(counts_of(multiply).device_mallocs, 0);
}

}  // namespace
}  // namespace wick::test
