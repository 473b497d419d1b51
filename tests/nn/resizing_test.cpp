#include "tests/support/assertions.h"

#include <wick/autograd.h>
#include <wick/nn.h>
#include <wick/ops.h>

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

using Options = nn::functional::InterpolateFuncOptions;

Tensor shrunk(const Tensor& row, int64_t width) {
  return nn::functional::interpolate(row.view({1, 1, 1, -1}),
                                     Options().size(Ints{1, width}).mode(kBilinear).antialias(true))
      .flatten();
}

TEST(Antialiasing, WeighsAWideWindowByATriangle) {
  constexpr int64_t kFrom = 1003;
  for (const int64_t to : {1, 3, 70, 400}) {
    const double step = static_cast<double>(kFrom) / to;
    const Tensor distances = (arange(kFrom, kDouble) + 0.5) / step - (arange(to, kDouble) + 0.5).unsqueeze(1);
    const Tensor triangles = (1 - distances.abs()).clamp_min(0);
    const Tensor weights = triangles / triangles.sum(1, true);
    const Tensor row = noise({kFrom}, 1, kDouble).requires_grad_();
    const Tensor result = shrunk(row, to);
    EXPECT_TRUE(matches(result, weights.mv(row), 1e-12)) << to;
    EXPECT_TRUE(matches(autograd::grad({result.sum()}, {row})[0], weights.sum(0), 1e-12)) << to;
  }
}

TEST(Antialiasing, CallsAsManyOperatorsAtAnyWidth) {
  const auto calls_for = [](int64_t width) {
    return std::ranges::count(trace_of([width] { shrunk(ones({width}).requires_grad_(), 2).sum().backward(); }), '\n');
  };
  EXPECT_EQ(calls_for(8000), calls_for(800));
}

TEST(Antialiasing, KeepsANanInItsWindows) {
  const Tensor row = ones({40});
  row[25] = kNan;
  EXPECT_TRUE(holds(shrunk(row, 4), {1, 1, kNan, kNan}, 1e-6));
}

TEST(Resizing, GivesTheSameInStretches) {
  const Tensor line = noise({1, 2, 1, 150'001});
  for (const Options& how :
       {Options().mode(kNearestExact), Options().mode(kBilinear), Options().mode(kBilinear).antialias(true)}) {
    const Options options = Options(how).size(Ints{1, 70'003});
    const Tensor whole = nn::functional::interpolate(line.detach().requires_grad_(), options);
    EXPECT_TRUE(nn::functional::interpolate(line, options).equal(whole));
  }
}

TEST(Resizing, RefusesAnImpossibleSizeBeforeAnyWork) {
  EXPECT_TRUE(throws([] { upsample_nearest2d(ones({1, 1, 2, 2}), {1 << 30, 1 << 30}); }, {"cannot allocate"}));
}

TEST(GridSampling, HasHigherDerivativesInEveryMode) {
  for (const auto& [axes, filter] : {std::pair{2, 0}, {2, 2}, {3, 0}}) {
    for (const int64_t padding : {0, 1, 2}) {
      const Tensor input = noise(axes == 2 ? Ints{1, 2, 3, 4} : Ints{1, 2, 2, 3, 2}, 1, kDouble).requires_grad_();
      const Tensor grid = noise(axes == 2 ? Ints{1, 2, 2, 2} : Ints{1, 1, 2, 1, 3}, 2, kDouble).requires_grad_();
      for (const int order : {1, 2, 3}) {
        const auto derivative = [order, padding, mode = filter](const std::vector<Tensor>& in) {
          Tensor result = grid_sampler(in[0], in[1], mode, padding, false);
          for (int i = 0; i < order; ++i)
            result = autograd::grad({result.sin().sum()}, {in[1]}, {}, true, /*create_graph=*/true)[0] / 4;
          return result;
        };
        EXPECT_TRUE(autograd::gradcheck(derivative, {input, grid})) << axes << filter << padding << order;
      }
    }
  }
}

TEST(NearestResizing, FindsPositionsThatFloat32CannotHold) {
  const Tensor line = zeros({(1 << 25) + 2}, kByte);
  line[(1 << 24) + 1] = 1;
  EXPECT_TRUE(holds(nn::functional::interpolate(line.view({1, 1, -1}), Options().size(Ints{2})), {0, 1}));
}

}  // namespace
}  // namespace wick::test
