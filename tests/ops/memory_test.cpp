// Operators allocate little more than their result, and give the same values when they process a large tensor in
// chunks.

#include "tests/support/assertions.h"

#include <wick/autograd.h>
#include <wick/cpu.h>
#include <wick/ops.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wick::test {
namespace {

constexpr int64_t kLong1d = 8 << 20;

/// Whether `compute` allocates no more than its result, rounded up to a size class, plus the temporaries of one chunk.
testing::AssertionResult is_frugal(FunctionRef<Tensor()> compute) {
  constexpr size_t kTemporaries = 15 << 20;
  cpu::empty_cache();
  const size_t before = cpu::memory_allocated();
  const Tensor result = compute();
  // Temporaries that were freed are still in the cache, so they are counted too.
  const size_t taken = cpu::memory_allocated() + cpu::memory_cached() - before;
  if (taken <= (result.nbytes() / 8 * 9) + kTemporaries) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it took " << taken << " bytes for a result of " << result.nbytes();
}

TEST(OperatorMemory, RearrangingBytes) {
  const Tensor line = ones({kLong1d}, kByte);
  EXPECT_TRUE(is_frugal([&] { return line.flip(0); }));
  EXPECT_TRUE(is_frugal([&] { return line.view({2048, -1}).tril(); }));
  EXPECT_TRUE(is_frugal([&] { return line.view({1, -1}).triu(5); }));
  EXPECT_TRUE(is_frugal([&] { return line.view({2, -1}).expand({4, 2, -1}).roll({1, 1, 1}, {0, 1, 2}); }));
  for (const char* mode : {"constant", "reflect", "replicate", "circular"})
    EXPECT_TRUE(is_frugal([&] { return pad(line, {3, 2}, mode); })) << mode;
}

TEST(OperatorMemory, ScanningCountingAndSelecting) {
  for (const ScalarType dtype : {kByte, kBFloat16}) {
    const Tensor line = ones({kLong1d}, dtype);
    EXPECT_TRUE(is_frugal([&] { return line.cumsum(0, dtype); })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return line.cumprod(0); })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return line.prod(); })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return line.mean(kFloat); })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return std::get<1>(line.topk(3)); })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return line.slice(0, 0, kLong1d / 8).argsort(); })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return searchsorted(line, 1); })) << dtype;
  }
  const Tensor bytes = ones({kLong1d}, kByte);
  EXPECT_TRUE(is_frugal([&] { return bytes.bincount(); }));
  EXPECT_TRUE(is_frugal([&] { return bytes.slice(0, 0, kLong1d / 4).index({bytes.slice(0, 0, kLong1d / 4) > 0}); }));
}

TEST(OperatorMemory, HistcOfAnyLayout) {
  const Tensor matrix = ones({2048, 2 * kLong1d / 2048}, kBFloat16);
  EXPECT_TRUE(is_frugal([&] { return matrix.histc(); }));
  EXPECT_TRUE(is_frugal([&] { return matrix.slice(1, 1).t().histc(); }));
}

TEST(OperatorMemory, StatisticsOfSixteenBitFloats) {
  const Tensor line = ones({kLong1d}, kBFloat16);
  const Tensor matrix = line.view({2048, -1});
  EXPECT_TRUE(is_frugal([&] { return line.var(); }));
  EXPECT_TRUE(is_frugal([&] { return matrix.detach().requires_grad_().std(0); }));
  EXPECT_TRUE(is_frugal([&] { return line.view({4, -1}).var(0); }));
  EXPECT_TRUE(is_frugal([&] { return line.norm(); }));
  EXPECT_TRUE(is_frugal([&] { return matrix.logsumexp(1); }));
  EXPECT_TRUE(is_frugal([&] { return cosine_similarity(matrix, matrix); }));
  EXPECT_TRUE(is_frugal([&] { return matrix.softmax(1); }));
  EXPECT_TRUE(is_frugal([&] { return layer_norm(matrix, matrix.size(1)); }));
  EXPECT_TRUE(is_frugal([&] { return mse_loss(line, line); }));
  EXPECT_TRUE(is_frugal([&] { return l1_loss(line, line); }));
  EXPECT_TRUE(is_frugal([&] { return avg_pool2d(line.view({1, -1, 256, 256}), 2); }));
  EXPECT_TRUE(is_frugal([&] { return max_pool2d(line.view({1, -1, 256, 256}), 2); }));
}

TEST(OperatorMemory, UpdatesNeedNoCopyOfTheTable) {
  const Tensor rows = arange(20'000) * 7 % 9000;
  for (const ScalarType dtype : {kHalf, kFloat}) {
    const Tensor table = empty({2 * kLong1d}, dtype);
    table.slice(0, 0, 100'000).zero_();
    const Tensor far = rows * 1000;
    table.index_put_({far}, 0);
    const Tensor values = ones({20'000}, dtype);
    EXPECT_TRUE(is_frugal([&] { return table.index_add_(0, rows, values)[0]; })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return table.scatter_add_(0, far, values)[0]; })) << dtype;
    EXPECT_TRUE(is_frugal([&] { return table.scatter_(0, far, values, "multiply")[0]; })) << dtype;
    // The source is another column of the table.
    const Tensor pairs = table.view({-1, 2});
    EXPECT_TRUE(
        is_frugal([&] { return pairs.select(1, 0).index_add_(0, rows, pairs.select(1, 1).slice(0, 0, 20'000))[0]; }));
  }
}

// These sizes span a few chunks, and end with a partial one.

constexpr int64_t kRows = 1201;
constexpr int64_t kColumns = 1003;

TEST(Pieces, GiveTheStatisticsOfTheWhole) {
  const Tensor matrix = noise({kRows, kColumns}, 1, kDouble) + 3;
  for (const Tensor& x :
       {matrix, matrix.t(), matrix.view({1, -1}), matrix.view({-1, 1}).expand({-1, 2}) * make({1, 2}, kDouble)}) {
    for (const int64_t dim : {0, 1}) {
      const auto agree = [](const Tensor& a, const Tensor& b) {
        return a.sizes() == b.sizes() && a.allclose(b, 1e-10, 1e-12);
      };
      EXPECT_TRUE(agree(x.var(dim, false), (x - x.mean(dim, true)).square().mean(dim))) << x.sizes() << dim;
      EXPECT_TRUE(agree(x.norm(2, dim), x.square().sum(dim).sqrt())) << x.sizes() << dim;
      EXPECT_TRUE(agree(x.norm(-kInf, dim), x.amin(dim))) << x.sizes() << dim;
      EXPECT_TRUE(agree(x.logsumexp(dim), x.exp().sum(dim).log())) << x.sizes() << dim;
      EXPECT_TRUE((x > 3).count_nonzero(dim).equal((x > 3).sum(dim))) << x.sizes() << dim;
    }
  }
}

TEST(Pieces, GiveTheProductsAndGradientsOfTheWhole) {
  const Tensor x = (noise({kRows, kColumns}, 2, kDouble) * 1e-3 + 1).requires_grad_();
  EXPECT_TRUE(x.prod(0).allclose(x.log().sum(0).exp(), 1e-10));
  EXPECT_TRUE(x.prod().allclose(x.log().sum().exp(), 1e-10));
  EXPECT_TRUE(autograd::grad({x.norm()}, {x})[0].allclose(x / x.square().sum().sqrt(), 1e-10, 0));
  EXPECT_TRUE(
      autograd::grad({l1_loss(x, zeros({kColumns}, kDouble))}, {x})[0].allclose(ones_like(x) / x.numel(), 1e-10, 0));
  // A zero factor makes the product zero, even if the later factors alone would overflow.
  const Tensor twos = full({kRows * kColumns}, 2.0);
  twos[0] = 0;
  EXPECT_TRUE(holds(twos.prod(), {0}));
}

TEST(Pieces, GiveWhatFloat32Gives) {
  const Tensor x = noise({2, 5, 301, 401}, 3, kHalf);
  for (const Tensor& images : {x, x.contiguous(MemoryFormat::ChannelsLast), x.transpose(0, 1)}) {
    const auto agrees = [&images](const auto& apply) {
      return apply(images).allclose(apply(images.to(kFloat)).to(kHalf), 2e-3, 1e-6);
    };
    EXPECT_TRUE(agrees([](const Tensor& t) { return t.softmax(1); }));
    EXPECT_TRUE(agrees([](const Tensor& t) { return t.log_softmax(3); }));
    EXPECT_TRUE(agrees([](const Tensor& t) { return layer_norm(t, 401); }));
    EXPECT_TRUE(agrees([](const Tensor& t) { return group_norm(t, t.size(1)); }));
    EXPECT_TRUE(agrees([](const Tensor& t) { return avg_pool2d(t, 3); }));
    EXPECT_TRUE(agrees([](const Tensor& t) { return max_pool2d(t, 3); }));
    EXPECT_TRUE(agrees([](const Tensor& t) { return mse_loss(t, t.flip(3)); }));
    EXPECT_TRUE(std::get<1>(max_pool2d_with_indices(images, 3))
                    .equal(std::get<1>(max_pool2d_with_indices(images.to(kFloat), 3))));
  }
}

TEST(Pieces, CountAndSelectInOrder) {
  constexpr int64_t kEach = 400'001;
  const Tensor positions = arange(3 * kEach);
  const Tensor classes = (positions % 3).to(kByte);
  EXPECT_TRUE(holds(classes.bincount(), {kEach, kEach, kEach}));
  EXPECT_TRUE(holds(classes.bincount(classes.to(kHalf)), {0, kEach, 2 * kEach}));
  EXPECT_TRUE(positions.isclose(positions + classes, 0, 1).equal(classes < 2));
  EXPECT_TRUE(positions.masked_select(classes == 1).equal(arange(1, 3 * kEach, 3)));
}

TEST(Selection, OfNoneFromANumberGivesTheNumberAsPyTorchDoes) {
  const auto [value, index] = scalar_tensor(7).topk(0);
  EXPECT_TRUE(holds(value, {7}));
  EXPECT_TRUE(holds(index, {0}));
}

TEST(Selection, IsTheStartOfAStableSortForAnyCount) {
  constexpr int64_t kLength = 20'011;
  for (const ScalarType dtype : {kBool, kChar, kShort, kHalf, kBFloat16, kFloat, kLong}) {
    const Tensor line = (noise({2 * kLength}, 4) * 100).round().to(dtype).slice(0, 0, nullopt, 2);
    const Reals values = values_of(line);
    Reals order(kLength);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](double i) { return values[static_cast<size_t>(i)]; });
    for (const int64_t count : {1, 40, 700, 17'000}) {
      const auto [best, indices] = line.topk(count);
      EXPECT_TRUE(holds(indices, Reals(order.begin(), order.begin() + count))) << dtype << ' ' << count;
      EXPECT_TRUE(best.equal(line.index_select(0, indices))) << dtype << ' ' << count;
    }
  }
}

}  // namespace
}  // namespace wick::test
