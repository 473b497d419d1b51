#include <wick/wick.h>

#include "tests/cuda_budgets/counts.h"
#include "tests/support/assertions.h"

namespace wick::test {
namespace {

TEST(ResizeBudget, NoModeWaitsForTheHost) {
  const std::vector<std::function<Tensor(const Tensor&)>> modes{
      [](const Tensor& x) { return upsample_nearest2d(x, {100, 30}); },
      [](const Tensor& x) { return _upsample_nearest_exact2d(x, {100, 30}); },
      [](const Tensor& x) { return upsample_bilinear2d(x, {100, 30}, false); },
      [](const Tensor& x) { return upsample_bicubic2d(x, {100, 30}, true); },
      [](const Tensor& x) { return _upsample_bilinear2d_aa(x, {100, 30}, false); },
      [](const Tensor& x) { return _upsample_bicubic2d_aa(x, {100, 30}, false); },
      [](const Tensor& x) { return upsample_trilinear3d(x.unsqueeze(0), {3, 100, 30}, false); }};
  for (size_t mode = 0; mode < modes.size(); ++mode) {
    const Tensor x = empty({8, 16, 64, 64}, kCUDA).requires_grad_();
    const Tensor bytes = empty_like(x, kByte);
    const Counts counts = counts_of([&] {
      const Tensor result = modes[mode](x);
      result.backward(empty_like(result));
      modes[mode](bytes);
    });
    EXPECT_EQ(counts.waits, 0) << mode;
  }
}

TEST(ResizeBudget, AnAxisTakesTwoLaunchesEachWay) {
  const Tensor x = empty({8, 16, 64, 64}, kCUDA).requires_grad_();
  const Tensor grad = empty({8, 16, 128, 128}, kCUDA);
  EXPECT_EQ(counts_of([&] { upsample_bilinear2d(x, {128, 128}, false).backward(grad); }).launches, 8);
}

}  // namespace
}  // namespace wick::test
