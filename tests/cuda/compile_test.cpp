// Generated kernels and CUDA graphs.

#include "tests/compile/models.h"

namespace wick::test {
namespace {

TEST(CudaCompile, GeneratesEachFormulaForEachFloatingDtype) {
  const auto function = [](const Tensor& x, const Tensor& y, const Tensor& count) {
    const Tensor p = x.sigmoid();
    return Tensors{
        x.abs().sqrt().rsqrt().log().exp2().expm1().log1p().sin().asin().cos().acos().tan().atan(),
        (x.sinh().cosh().log2() + p.log10()).erf().tanh().reciprocal().square().neg().sign(),
        (x * 5).floor() + (y * 5).ceil() + (x * 7).round() + (y * 7).trunc() + count,
        x.atan2(y).maximum(p).minimum(y.exp()).pow(2).fmod(0.7).remainder(0.3).lerp(y, p),
        where(logical_xor(x > y, x.isfinite()), gelu(x), silu(y)).clamp(-0.1, 0.4).addcmul(x, y).addcdiv(x, p)};
  };
  for (const ScalarType dtype : {kFloat, kDouble, kHalf, kBFloat16}) {
    const Tensor x = noise({9, 70}, 1, dtype).cuda();
    const Tensor y = noise({9, 1}, 2, dtype).cuda().expand({9, 70});
    const Tensor count = arange(70, kShort).cuda();
    const auto fast = compile(function);
    const Tensors actual = replayed(fast, x, y, count);
    const Tensors expected = function(x, y, count);
    EXPECT_TRUE(mentions(fast.explain(), {"fused[", "asin, cos"}));
    for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(matches(actual[i], expected[i])) << dtype << ' ' << i;
  }
}

TEST(CudaCompile, FusesIntoSumsOverAnyDimensions) {
  const Tensor x = noise({7, 40, 33}).cuda().permute({2, 0, 1});
  for (const Ints& dims : {Ints{0}, Ints{2}, Ints{0, 1}, Ints{0, 1, 2}}) {
    const auto function = [&dims](const Tensor& input) { return (input.square() + 1).mean(dims); };
    const auto fast = compile(function, CompileOptions().mode("max-autotune"));
    EXPECT_TRUE(matches(replayed(fast, x), function(x), 1e-6));
    EXPECT_TRUE(mentions(fast.explain(), {"mean(_) + fused[square, add]"}));
  }
}

TEST(CudaCompile, ReadsAHostScalarAtEachLaunch) {
  const Tensor scale = scalar_tensor(2.0);
  const auto fast = compile([&](const Tensor& x) { return ((x.exp().log() * scale) + 1).cumsum(0).cumsum(0); },
                            CompileOptions().mode("reduce-overhead"));
  for (int i = 0; i < 5; ++i) {
    scale.fill_(i);
    EXPECT_TRUE(holds(fast(ones({2}, kCUDA)), {i + 1.0, 3 * (i + 1.0)}, 1e-6));
  }
}

TEST(CudaCompile, TrainsThroughGraphsAsEagerModeDoes) {
  const auto train = [](auto&& model) {
    model->to(kCUDA);
    optim::SGD optimizer(model->parameters(), 0.05);
    manual_seed(7);
    Tensors results;
    for (int step = 0; step < 5; ++step) {
      optimizer.zero_grad();
      results.push_back(model->forward(noise({2, 3, 6, 6}, step).cuda()));
      results.back().square().sum().backward();
      optimizer.step();
    }
    return results;
  };
  const auto fast = compile(make_cnn(), CompileOptions().mode("reduce-overhead").fullgraph(true));
  const Tensors actual = train(fast);
  const Tensors expected = train(make_cnn());
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(matches(actual[i], expected[i], 1e-4)) << i;
  // Forward, the argument, dropout's mask and the result are copied. Backward, the result's gradient and the first two
  // again. All else that autograd saves stays where it is.
  const std::string plan = fast.explain();
  EXPECT_EQ(count_of(plan, "1 CUDA graphs"), 2) << plan;
  EXPECT_EQ(count_of(plan, "copy(x"), 2 + 3) << plan;
}

TEST(CudaCompile, RecordsAgainForNewConstantsAndLeavesOutWhatWaits) {
  const Tensor weight = make({1, 2}).cuda();
  const auto function = [&](const Tensor& x, const Tensor& divisor) {
    const Tensor scaled = (x * weight.square()).cumsum(0).cumsum(0);
    return scaled.to(kLong).floor_divide(divisor).cumsum(0).cumsum(0);
  };
  const auto fast = compile(function, CompileOptions().mode("reduce-overhead"));
  const Tensor divisor = make({2, 3}, kLong).cuda();
  for (int i = 0; i < 8; ++i) {
    if (i == 4) weight.add_(1);
    const Tensor x = full({2}, i + 1.0, kCUDA);
    EXPECT_TRUE(matches(fast(x, divisor), function(x, divisor)));
  }
  EXPECT_EQ(count_of(fast.explain(), "1 CUDA graphs"), 2);
  EXPECT_TRUE(throws([&] { fast(ones({2}, kCUDA), zeros_like(divisor)); }, {"division by zero"}));
}

TEST(CudaCompile, HasAGraphForEachStream) {
  const auto fast =
      compile([](const Tensor& x) { return x.cumsum(0).cumsum(0); }, CompileOptions().mode("reduce-overhead"));
  for (const cuda::Stream stream : {cuda::default_stream(), cuda::Stream()}) {
    const cuda::StreamGuard guard(stream);
    for (int i = 1; i < 5; ++i) EXPECT_TRUE(holds(fast(full({2}, 1.0 * i, kCUDA)), {1.0 * i, 3.0 * i}));
  }
  EXPECT_EQ(fast.stats().compilations, 2);
}

}  // namespace
}  // namespace wick::test
