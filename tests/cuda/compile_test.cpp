// Generated kernels and CUDA graphs.

#include "tests/compile/models.h"
#include "tests/cuda/on_both.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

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

TEST(CudaCompile, OneKernelServesEveryAlignment) {
  // A row of 37 ends in a partial pack, and the next one starts at an odd address.
  const auto function = [](const Tensor& x, const Tensor& row, const Tensor& transposed) {
    return (x * row + transposed).relu();
  };
  for (const auto& [type, mode] : {std::pair(kBFloat16, "default"), std::pair(kFloat, "reduce-overhead")}) {
    const auto fast = compile(function, CompileOptions().mode(mode));
    const Tensor memory = noise({200}, 1, type).cuda();
    const Tensor transposed = noise({37, 5}, 2, type).cuda().t();
    for (const int64_t shift : {0, 0, 0, 1, 2, 4, 8, 0}) {
      const Tensor x = memory.narrow(0, shift, 185).view({5, 37});
      const Tensor row = memory.narrow(0, shift / 2, 37);
      EXPECT_TRUE(matches(fast(x, row, transposed).cpu(), function(x.cpu(), row.cpu(), transposed.cpu()))) << shift;
    }
  }
}

TEST(CudaCompile, SumsPacksAlongRowsAndColumns) {
  // Small integers, whose sums are exact.
  const Tensor x = (noise({3, 70, 46}) * 2).round().to(kHalf).cuda().slice(2, 1);
  for (const Ints& dims : {Ints{1}, Ints{0, 2}}) {
    const auto function = [&dims](const Tensor& input) { return (input.abs() - 1).sum(dims); };
    const auto fast = compile(function);
    EXPECT_TRUE(matches(replayed(fast, x).cpu(), function(x.cpu())));
    EXPECT_TRUE(mentions(fast.explain(), {"sum(_) + fused["}));
  }
}

TEST(CudaCompile, ReachesOffsetsPast32Bits) {
  const Tensor values = noise({3, 20}, 0, kHalf);
  const Tensor x = empty_strided({3, 20}, {(int64_t{1} << 31) + 4, 1}, dtype(kHalf).device(kCUDA)).copy_(values);
  const auto function = [](const Tensor& input) { return input.square() + 1; };
  const auto fast = compile(function);
  EXPECT_TRUE(matches(replayed(fast, x).cpu(), function(values)));
  EXPECT_TRUE(mentions(fast.explain(), {"fused["}));
}

TEST(CudaCompile, GeneratesVectorLoadsAndTheGpusConversions) {
  if (!is_simulated()) GTEST_SKIP() << "only the simulation keeps the PTX";
  const auto path = std::filesystem::temp_directory_path() / str("wick-", getpid(), ".ptx");
  ASSERT_EQ(setenv("WICK_SIM_PTX", path.c_str(), 1), 0);
  for (const auto& [type, conversion] :
       {std::pair(kHalf, "cvt.rn.f16x2.f32"), std::pair(kBFloat16, "cvt.rn.bf16x2.f32")}) {
    const auto fast = compile([](const Tensor& x, const Tensor& row) { return (x - row).neg().abs(); });
    replayed(fast, noise({6, 64}, 0, type).cuda(), noise({64}, 1, type).cuda());
    std::string ptx;
    std::getline(std::ifstream(path), ptx, '\0');
    EXPECT_EQ(count_of(ptx, "ld.global.v4."), 2);
    EXPECT_EQ(count_of(ptx, "st.global.v4."), 1);
    EXPECT_TRUE(mentions(ptx, {conversion}));
    for (const char* slow : {"div.", "rem.", ".local"}) EXPECT_EQ(count_of(ptx, slow), 0) << slow;
    // The only 64-bit product is the one that stands for the division by a row's length.
    EXPECT_LE(count_of(ptx, "mul.lo.s64") + count_of(ptx, "mad.lo.s64"), 1);
  }
  unsetenv("WICK_SIM_PTX");
  std::filesystem::remove(path);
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
