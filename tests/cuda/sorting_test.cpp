// Sorting, top-k, and the accumulation at repeated indices that is built on sorting.

#include "tests/cuda/on_both.h"

namespace wick::test {
namespace {

/// Whether top-k gives exactly the CPU's values and indices, by the named algorithm.
testing::AssertionResult selects_as_the_cpu(const Tensor& x, int64_t k, int64_t dim, bool largest,
                                            const std::string& algorithm) {
  const Tensor on_gpu = x.cuda();
  std::tuple<Tensor, Tensor> actual;
  const std::string trace = trace_of([&] { actual = on_gpu.topk(k, dim, largest); });
  const auto [values, indices] = x.topk(k, dim, largest);
  if (auto result = mentions(trace, {algorithm}); !result) return result;
  if (auto result = matches(std::get<1>(actual).cpu(), indices, 0); !result) return result;
  return matches(std::get<0>(actual).cpu(), values, 0);
}

/// Indices below `limit`, of which most are 3, in no order.
Tensor mostly_padding(int64_t count, int64_t limit) {
  const Tensor spread = (arange(count) * 7919).remainder(limit);
  return where(noise({count}) > -0.7, 3, spread);
}

TEST(CudaKernels, TopKSelectsAtEveryLength) {
  struct Case {
    int64_t rows, length, k;
    const char* algorithm;
  };
  for (const auto& [rows, length, k, algorithm] :
       {Case{1, 2, 1, "repeated minimum"}, Case{301, 9, 2, "repeated minimum"}, Case{11, 1024, 8, "repeated minimum"},
        Case{50, 70, 9, "merge sort"}, Case{700, 3, 3, "merge sort"}, Case{2, 1025, 1025, "merge sort"},
        Case{1, 9000, 8000, "merge sort"}, Case{3, 1025, 1, "radix select"}, Case{9, 2500, 1250, "radix select"},
        Case{1, 50257, 50, "radix select"}, Case{2, 12289, 3000, "radix select"}}) {
    SCOPED_TRACE(str(k, " of ", rows, " rows of ", length));
    const Tensor x = noise({rows, length});
    EXPECT_TRUE(selects_as_the_cpu(x, k, 1, true, algorithm));
    // Rounding makes ties, of which the first must win.
    EXPECT_TRUE(selects_as_the_cpu((x * 3).round().t().contiguous(), k, 0, false, algorithm));
  }
}

TEST(CudaKernels, TopKOrdersEveryDtype) {
  for (const ScalarType type : {kBool, kByte, kChar, kShort, kInt, kLong, kHalf, kBFloat16, kFloat, kDouble}) {
    for (const int64_t length : {40, 1500, 8200}) {
      SCOPED_TRACE(str(length, " of ", type));
      const Tensor x = (noise({length}) * 100).to(isFloatingType(type) ? type : kLong).to(type);
      if (isFloatingType(type))
        x.slice(0, 20, 28).copy_(make({kNan, -0.0, 0, -kNan, HUGE_VAL, -HUGE_VAL, 0, -0.0}, kDouble));
      for (const bool largest : {false, true})
        EXPECT_TRUE(selects_as_the_cpu(x, length / 5, 0, largest, length == 40 ? "minimum" : "radix select"));
    }
  }
}

TEST(CudaKernels, TopKOfEqualValuesTakesTheFirst) {
  for (const double value : {0.0, kNan}) {
    for (const bool largest : {false, true}) {
      EXPECT_TRUE(selects_as_the_cpu(full({3, 30}, value, kDouble), 8, 1, largest, "repeated minimum"));
      EXPECT_TRUE(selects_as_the_cpu(full({13000}, value, kDouble), 5000, 0, largest, "radix select"));
    }
  }
}

TEST(CudaKernels, EmbeddingLooksUpRowsOfAnyAlignment) {
  const Tensor tokens = mostly_padding(24, 10).view({4, 6}).t();
  for (const ScalarType type : {kBFloat16, kFloat}) {
    for (const int64_t start : {0, 1, 8}) {
      const auto look_up = [start](const Tensor& table, const Tensor& at) {
        return embedding(table.narrow(1, start, 16), at);
      };
      EXPECT_TRUE(agrees(0, look_up, noise({10, 24}, 1, type), tokens));
      EXPECT_TRUE(agrees(0, look_up, noise({10, 27}, 1, type), tokens.to(kInt)));
    }
  }
  const Tensor rows = embedding(ones({2, 4}, kCUDA), tensor({1, 2}).cuda());
  EXPECT_TRUE(throws([] { cuda::synchronize(); }, {"index 2"}));
  EXPECT_TRUE(holds(rows, {1, 1, 1, 1, 0, 0, 0, 0}));
}

TEST(CudaKernels, EmbeddingsGradientSumsARepeatedTokenInSegments) {
  const auto gradient = [](const Tensor& grad, const Tensor& tokens) {
    const Tensor table = grad.new_zeros({50, grad.size(1)}).requires_grad_();
    embedding(table, tokens).backward(grad);
    return table.grad();
  };
  // No segments, one level of them, and two.
  for (const int64_t count : {200, 1500, 9000}) {
    const Tensor tokens = mostly_padding(count, 50);
    const Tensor grad = noise({count, 6}, 2);
    EXPECT_TRUE(agrees(1e-6, gradient, grad, tokens)) << count;
    // Sums in float64 show any change of order, and the simulation reverses its threads at each launch.
    const Tensor exact = (grad.to(kDouble) / 3).cuda();
    Tensor first;
    EXPECT_TRUE(mentions(trace_of([&] { first = gradient(exact, tokens.cuda()); }),
                         {count == 200 ? "sorted runs" : "sorted segments"}));
    ones({1}, kCUDA);
    EXPECT_TRUE(matches(gradient(exact, tokens.cuda()), first, 0));
  }
}

TEST(CudaKernels, EveryScatterReducesLongRuns) {
  const Tensor index = mostly_padding(1400, 7).view({700, 2});
  for (const ScalarType type : {kLong, kDouble}) {
    const Tensor values = (noise({2, 700}) * 1000).round().to(type).t();
    for (const char* how : {"sum", "prod", "amax", "amin"}) {
      const auto reduced = [how](const Tensor& terms, const Tensor& at) {
        return terms.new_ones({7, 2}).scatter_reduce(0, at, terms, how);
      };
      const bool multiplies = std::string_view(how) == "prod";
      EXPECT_TRUE(agrees(0, reduced, multiplies ? where(values < 0, -1, 1).to(type) : values, index)) << how << type;
    }
    const auto added = [](const Tensor& terms, const Tensor& at) {
      return terms.new_ones({2, 7}).index_add(1, at.select(1, 0), terms.t());
    };
    EXPECT_TRUE(agrees(0, added, values, index)) << type;
  }
}

}  // namespace
}  // namespace wick::test
