#include "tests/cuda/on_both.h"

// What the operator table does not reach: the shapes and addresses at which the GPU's kernels change their ways.

namespace wick::test {
namespace {

/// Pairs of a number of lines and their length, from a thread for each line to many blocks for one.
constexpr std::array<std::array<int64_t, 2>, 12> kLineShapes{{{1, 1},
                                                              {700, 3},
                                                              {37, 10},
                                                              {300, 33},
                                                              {5, 130},
                                                              {150, 257},
                                                              {9, 1030},
                                                              {2, 5000},
                                                              {1, 40001},
                                                              {3, 20000},
                                                              {33, 2100},
                                                              {20000, 2}}};

TEST(CudaKernels, ReduceRowsAndColumnsOfEveryShape) {
  for (const auto& [lines, length] : kLineShapes) {
    for (const int64_t dim : {0, 1}) {
      SCOPED_TRACE(str(lines, " lines of ", length, " along ", dim));
      const Tensor x = dim == 1 ? noise({lines, length}) : noise({length, lines});
      EXPECT_TRUE(agrees(1e-5, [dim](const Tensor& t) { return t.sum(dim); }, x));
      // Rounding makes ties, of which the first must win.
      EXPECT_TRUE(agrees(0, [dim](const Tensor& t) { return t.argmax(dim); }, (x * 20).round()));
      EXPECT_TRUE(agrees(1e-6, [dim](const Tensor& t) { return t.log_softmax(dim); }, x));
    }
  }
}

TEST(CudaKernels, SumsStayAccurateOverMillionsOfTerms) {
  const Tensor tenths = full({1, 1}, 0.1, kCUDA).expand({1 << 21, 2});
  EXPECT_TRUE(holds(tenths.mean(), {0.1}, 1e-8));
  EXPECT_TRUE(holds(tenths.mean(0), {0.1, 0.1}, 1e-8));
}

TEST(CudaKernels, BatchNormKeepsASmallSpreadBesideALargeMean) {
  const auto normalised = [](const Tensor& x) { return batch_norm(x, {}, {}, {}, {}, true, 0.1, 1e-5, true); };
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
    EXPECT_TRUE(agrees(1e-4, normalised, (noise({16, 3, 30, 31}) + 1000).contiguous(format)));
  }
}

TEST(CudaKernels, PointwiseOperandsMayHaveAnyAlignment) {
  for (const ScalarType type : {kByte, kHalf, kFloat, kDouble}) {
    const Tensor x = (noise({3, 40}) * 5).abs().round().to(type);
    for (int64_t shift = 0; shift < 16; ++shift) {
      const auto shifted_sum = [shift](const Tensor& t) {
        const Tensor out = zeros_like(t);
        out.narrow(1, shift / 4, 27).copy_(t.narrow(1, shift % 4, 27)).add_(t.narrow(1, shift, 1));
        return out;
      };
      EXPECT_TRUE(agrees(0, shifted_sum, x)) << type << " shifted by " << shift;
    }
  }
}

TEST(CudaKernels, TransposeThroughTiles) {
  const Tensor x = (noise({3, 37, 5, 13}) * 100).round();
  for (const ScalarType type : {kChar, kBFloat16, kDouble}) {
    const auto interleave = [](const Tensor& t) { return t.contiguous(MemoryFormat::ChannelsLast); };
    const auto there_and_back = [&](const Tensor& t) { return interleave(t).slice(1, 2).contiguous(); };
    EXPECT_TRUE(mentions(trace_of([&] { interleave(x.to(kCUDA, type)); }), {"cuda | algorithm: square tiles"}));
    EXPECT_TRUE(agrees(0, interleave, x.to(type)));
    EXPECT_TRUE(agrees(0, there_and_back, x.to(type)));
  }
}

TEST(CudaKernels, TakeMoreDimensionsThanTheirArgumentsHold) {
  const Ints order{10, 8, 6, 4, 2, 0, 9, 7, 5, 3, 1};
  const Tensor x = noise(Ints(order.size(), 2));
  EXPECT_TRUE(agrees(1e-6, [&](const Tensor& t) { return t.add(t.permute(order), 2); }, x));
  EXPECT_TRUE(agrees(1e-6, [&](const Tensor& t) { return t.permute(order).softmax(3); }, x));
  EXPECT_TRUE(agrees(1e-5, [&](const Tensor& t) { return t.permute(order).sum({1, 4, 9}); }, x));
  EXPECT_TRUE(agrees(0, [&](const Tensor& t) { return t.permute(order).argmin(5); }, x));
}

TEST(CudaKernels, OneSeedGivesTheCpusRandomNumbers) {
  const auto draw = [](Device where, ScalarType type) {
    manual_seed(7);
    const TensorOptions options = dtype(type).device(where);
    return cat({rand({1001}, options), randint(-5, 100, {33}, options), dropout(ones({70}, options), 0.5, true),
                randn({1001}, options)})
        .cpu();
  };
  for (const ScalarType type : {kHalf, kFloat, kDouble}) {
    EXPECT_TRUE(matches(draw(kCUDA, type).slice(0, 0, 1104), draw(kCPU, type).slice(0, 0, 1104)));
    EXPECT_TRUE(
        matches(draw(kCUDA, type), draw(kCPU, type), type == kHalf ? epsilon_of(kHalf) : 32 * epsilon_of(type)));
  }
}

TEST(CudaKernels, ABadIndexThrowsAtTheNextWaitAndLeavesTheGpuUsable) {
  const Tensor scores = noise({3, 5}).cuda().requires_grad_();
  for (const int64_t bad : {int64_t{5}, int64_t{-1}, int64_t{1} << 40}) {
    const Tensor target = tensor({int64_t{0}, bad, int64_t{4}}).cuda();
    const Tensor loss = cross_entropy_loss(scores, target);
    const std::string problem = str("nll_loss on cuda:0 met target ", bad, ", which is not among the 5 classes");
    EXPECT_TRUE(throws([&] { loss.item<float>(); }, {problem}));
    EXPECT_TRUE(holds(loss, {kNan}));
    loss.backward();
    EXPECT_TRUE(throws([] { cuda::synchronize(); }, {"cuda::synchronize", problem}));
    EXPECT_TRUE(
        agrees(1e-6, [](const Tensor& x, const Tensor& y) { return nll_loss(x, y); }, noise({2, 5}), tensor({0, 4})));
  }
}

TEST(CudaKernels, ABadIndexStaysWithItsStream) {
  const cuda::Stream side;
  {
    const cuda::StreamGuard guard(side);
    nll_loss(ones({1, 2}, kCUDA), full({1}, 2, kCUDA));
  }
  EXPECT_TRUE(holds(ones({1}, kCUDA), {1}));
  EXPECT_TRUE(throws([&] { side.record_event().synchronize(); }, {"target 2"}));
}

TEST(CudaKernels, AnIntegerDivisionByZeroThrowsAndChangesNothing) {
  const Tensor x = full({3}, 7, kCUDA);
  EXPECT_TRUE(throws([&] { x.floor_divide_(arange(3, kCUDA)); }, {"floor_divide_", "division by zero"}));
  EXPECT_TRUE(holds(x, {7, 7, 7}));
}

TEST(CudaKernels, ReachOffsetsPast32Bits) {
  // Rows lie 2^31 elements apart in a storage of which little is ever touched.
  const Tensor values = (noise({2, 20}) * 8).round().to(kHalf);
  const auto spread = [](const Tensor& x) {
    return x.is_cpu() ? x : empty_strided(x.sizes(), {(int64_t{1} << 31) + 4, 1}, x.options()).copy_(x);
  };
  const auto check = [&](const auto& function) {
    return agrees(0, [&](const Tensor& x) { return function(spread(x)); }, values);
  };
  EXPECT_TRUE(check([](const Tensor& x) { return x.mul_(2) + x[0]; }));
  EXPECT_TRUE(check([](const Tensor& x) { return cat({x.sum(0), x.sum(1), x.amax(0)}); }));
  EXPECT_TRUE(check([](const Tensor& x) { return x.matmul(x.t()); }));
  EXPECT_TRUE(check([](const Tensor& x) { return max_pool2d(x.unsqueeze(0), 2); }));
  cuda::empty_cache();
}

TEST(CudaBillions, EveryElementIsVisited) {
  constexpr int64_t kCount = (int64_t{1} << 31) + 6;
  const Tensor x = zeros({kCount}, dtype(kByte).device(kCUDA));
  x[kCount - 2] = 3;
  EXPECT_EQ(x.argmax().item<int64_t>(), kCount - 2);
}

TEST(CudaBillions, AConvolutionTakesItsBatchInParts) {
  // A stride reads four pixels of each image.
  static constexpr int64_t kSide = 1 << 15;
  const Tensor images = empty({3, 1, kSide, kSide}, dtype(kHalf).device(kCUDA));
  const auto corners = [](const Tensor& x) { return x.slice(2, 0, kSide, kSide / 2).slice(3, 0, kSide, kSide / 2); };
  const Tensor values = arange(12).view({3, 1, 2, 2});
  corners(images).copy_(values);
  const Tensor weight = full({1, 1, 1, 1}, 2.0, images.options().requires_grad(true));
  const Tensor result = conv2d(images, weight, {}, kSide / 2);
  EXPECT_TRUE(holds(result, values_of(values * 2)));
  result.sum().backward();
  EXPECT_TRUE(holds(weight.grad(), {66}));
}

}  // namespace
}  // namespace wick::test
