#include <wick/wick.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

enum class Lies { ByRows, ByColumns, Scattered };

/// Random matrices of those sizes, whose last two dimensions have the memory layout `lies`.
Tensor matrices(Ints sizes, Lies lies, uint64_t seed, ScalarType dtype = kFloat) {
  int64_t& rows = sizes[sizes.size() - 2];
  int64_t& columns = sizes.back();
  if (lies == Lies::ByRows) return noise(sizes, seed, dtype);
  if (lies == Lies::ByColumns) {
    std::swap(rows, columns);
    return noise(sizes, seed, dtype).transpose(-1, -2);
  }
  rows = (2 * rows) + 1;
  columns *= 2;
  return noise(sizes, seed, dtype).slice(-2, 1, nullopt, 2).slice(-1, 1, nullopt, 2);
}

/// The matrix products of two batches of equal length, computed by plain loops in double.
Reals products_of(const Tensor& a, const Tensor& b) {
  const int64_t rows = a.size(-2);
  const int64_t depth = a.size(-1);
  const int64_t columns = b.size(-1);
  const Reals left = values_of(a);
  const Reals right = values_of(b);
  Reals sums(a.numel() / depth * columns);
  for (int64_t row = 0; row < a.numel() / depth; ++row) {
    double* const sum = &sums[row * columns];
    for (int64_t k = 0; k < depth; ++k) {
      const double factor = left[(row * depth) + k];
      const double* const others = &right[((row / rows * depth) + k) * columns];
      for (int64_t j = 0; j < columns; ++j) sum[j] += factor * others[j];
    }
  }
  return sums;
}

/// Rounding the result costs half an epsilon of its dtype, and the sum's own error grows with its length.
double product_tolerance(ScalarType dtype, int64_t depth) {
  return epsilon_of(dtype) + (epsilon_of(dtype == kDouble ? kDouble : kFloat) * (4 + (static_cast<double>(depth) / 4)));
}

void expect_product(const Tensor& a, const Tensor& b) {
  EXPECT_TRUE(holds(matmul(a, b), products_of(a, b), product_tolerance(a.scalar_type(), a.size(-1))))
      << a.sizes() << " with strides " << a.strides() << " by " << b.sizes() << " with strides " << b.strides();
}

void expect_products_in_every_layout(int64_t rows, int64_t depth, int64_t columns, ScalarType dtype) {
  for (const Lies left : {Lies::ByRows, Lies::ByColumns, Lies::Scattered}) {
    for (const Lies right : {Lies::ByRows, Lies::ByColumns, Lies::Scattered}) {
      expect_product(matrices({rows, depth}, left, 1, dtype), matrices({depth, columns}, right, 2, dtype));
    }
  }
}

TEST(Gemm, EverySizeOfTile) {
  for (const ScalarType dtype : {kFloat, kDouble}) {
    for (const int64_t rows : {1, 2, 3, 4, 5, 6, 7, 13}) {
      for (const int64_t columns : {1, 2, 3, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 49, 63, 64, 65, 81}) {
        expect_product(noise({rows, 5}, 1, dtype), noise({5, columns}, 2, dtype));
      }
    }
  }
}

TEST(Gemm, AFewRowsSpanSeveralPanels) {
  for (int64_t rows = 1; rows <= 3; ++rows) {
    for (const int64_t columns : {64, 128, 150, 333}) expect_products_in_every_layout(rows, 9, columns, kFloat);
  }
}

TEST(GemmThreads, BatchesOfSmallProducts) {
  const ThreadCount threads(3);
  for (const ScalarType dtype : {kFloat, kDouble}) {
    for (int64_t depth = 1; depth <= 7; ++depth) {
      for (const auto& [rows, columns] : {std::pair{1, 1}, {1, 3}, {3, 1}, {2, 6}, {5, 5}, {40, 3}}) {
        for (const Lies lies : {Lies::ByRows, Lies::ByColumns, Lies::Scattered}) {
          const Tensor a = matrices({7, 9, rows, depth}, Lies::ByRows, 1, dtype).transpose(0, 1);
          expect_product(a, matrices({9, 7, depth, columns}, lies, 2, dtype));
        }
      }
    }
    expect_product(noise({3000, 1, 70}, 1, dtype), noise({3000, 70, 1}, 2, dtype));
    expect_product(noise({1, 9001, 3}, 1, dtype), noise({1, 3, 3}, 2, dtype));
  }
  const Tensor addend = noise({11, 3}, 3);
  const Tensor a = noise({11, 4}, 1);
  const Tensor b = noise({4, 3}, 2);
  EXPECT_TRUE(matches(addmm(addend, a, b, 2, 3), (2 * addend) + (3 * make(products_of(a, b), {11, 3})), 1e-6));
  EXPECT_TRUE(matches(linear(a, b.t(), addend[0]), addend[0] + make(products_of(a, b), {11, 3}), 1e-6));
}

TEST(Gemm, IntegersOfEveryWidthInEveryLayout) {
  for (const ScalarType dtype : {kChar, kInt, kLong}) {
    const Tensor a = (noise({5, 9}, 1) * 3).to(dtype);
    for (const Tensor& b : {(noise({9, 141}, 2) * 3).to(dtype), (noise({141, 9}, 2) * 3).to(dtype).t()})
      EXPECT_TRUE(holds(matmul(a, b), products_of(a, b)));
  }
}

TEST(Gemm, EveryLayoutAndFloatingDtype) {
  for (const ScalarType dtype : {kFloat, kDouble, kHalf, kBFloat16}) {
    expect_products_in_every_layout(1, 1, 1, dtype);
    expect_products_in_every_layout(19, 35, 37, dtype);
    expect_products_in_every_layout(3, 70, 21, dtype);
    expect_products_in_every_layout(21, 70, 1, dtype);
    expect_products_in_every_layout(21, 1, 18, dtype);
  }
}

TEST(Gemm, SizesThatSpanSeveralBlocks) {
  const ThreadCount one(1);
  expect_products_in_every_layout(14, 530, 35, kFloat);
  expect_products_in_every_layout(101, 90, 19, kDouble);
  expect_product(matrices({200, 50}, Lies::ByColumns, 1), noise({50, 33}, 2));
  expect_product(noise({13, 500}, 1), noise({500, 330}, 2));
  expect_product(noise({5, 75}, 1), noise({75, 403}, 2));
  expect_product(noise({2, 9001}, 1), matrices({9001, 5}, Lies::ByColumns, 2));
}

TEST(Gemm, ATransposedMatrixThatSpansSeveralSlabs) {
  const ThreadCount one(1);
  for (const auto& [depth, columns] : {std::array<int64_t, 2>{390, 13}, {200, 1350}}) {
    // Small integers, whose sums are exact.
    const Tensor a = (noise({depth, 790}, 1) * 4).round().t();
    const Tensor b = (noise({depth, columns}, 2) * 4).round();
    EXPECT_TRUE(holds(matmul(a, b), products_of(a, b)));
  }
}

TEST(Gemm, ChoosesAnAlgorithmByShapeAndLayout) {
  const auto trace = [](const Tensor& a, const Tensor& b) { return trace_of([&] { matmul(a, b); }); };
  const ThreadCount one(1);
  EXPECT_TRUE(mentions(trace(noise({40, 300}), noise({300})), {"dot products"}));
  EXPECT_TRUE(mentions(trace(noise({2, 300}), noise({300, 200})), {"sums of rows"}));
  EXPECT_TRUE(mentions(trace(noise({8, 30}), noise({30, 200})), {"tiles in place"}));
  EXPECT_TRUE(mentions(trace(noise({40, 300}), noise({300, 200})), {"packed tiles"}));
  EXPECT_TRUE(mentions(trace(noise({64, 300}), noise({200, 300}).t()), {"tiles of the transpose"}));
}

TEST(Gemm, LinearOfAFewRows) {
  const ThreadCount one(1);
  for (const ScalarType dtype : {kFloat, kDouble, kHalf, kBFloat16}) {
    for (const auto& [rows, depth, columns] :
         {std::array<int64_t, 3>{1, 300, 7}, {16, 259, 37}, {15, 401, 99}, {31, 70, 65}, {63, 130, 2100}}) {
      if (dtype != kFloat && columns > 100) continue;
      const Tensor input = noise({rows, depth}, 1, dtype);
      const Tensor weight = noise({columns, depth}, 2, dtype);
      const Tensor bias = noise({columns}, 3, dtype);
      const Reals biases = values_of(bias);
      Reals expected = products_of(input, weight.t());
      for (size_t i = 0; i < expected.size(); ++i) expected[i] += biases[i % columns];
      EXPECT_TRUE(holds(linear(input, weight, bias), expected, product_tolerance(dtype, depth)))
          << input.sizes() << dtype;
    }
  }
}

TEST(Gemm, AFewRowsStreamALargeMatrixInEitherLayout) {
  const ThreadCount one(1);
  for (const ScalarType dtype : {kFloat, kDouble, kHalf, kBFloat16}) {
    for (const int64_t rows : {1, 2, 3, 4, 7}) {
      expect_products_in_every_layout(rows, 131, 83, dtype);
    }
    expect_product(noise({2, 19}, 1, dtype), noise({19, 2100}, 2, dtype));
    expect_product(noise({2, 4500}, 1, dtype), noise({5, 4500}, 2, dtype).t());
    const Tensor a = noise({3, 300}, 1, dtype);
    const Tensor b = noise({300, 70}, 2, dtype);
    for (const Tensor& addend : {noise({70}, 3, dtype), noise({3, 70}, 3, dtype)}) {
      const Tensor expected = make(products_of(a, b), {3, 70}, kDouble) * 0.5 + addend.to(kDouble);
      EXPECT_TRUE(holds(addmm(addend, a, b, 1, 0.5), values_of(expected), product_tolerance(dtype, 300)));
    }
  }
}

TEST(Gemm, BFloat16OfOddAndEvenDepthsAndAddresses) {
  const ThreadCount one(1);
  for (const int64_t depth : {64, 67}) expect_products_in_every_layout(19, depth, 70, kBFloat16);
  expect_product(noise({17, 1601}, 1, kBFloat16), noise({1601, 20}, 2, kBFloat16));
  expect_product(noise({16, 34}, 1, kBFloat16), noise({1100, 34}, 2, kBFloat16).t());
  // What follows a row of odd depth must not reach its sums.
  const Tensor padded = noise({2, 40, 36}, 1, kBFloat16);
  padded.select(2, 35).fill_(kNan);
  for (const int64_t first : {0, 1}) expect_product(padded[0].slice(1, first, 35), padded[1].slice(1, first, 35).t());
  const Tensor a = noise({17, 1600}, 1, kBFloat16);
  const Tensor b = noise({1600, 18}, 2, kBFloat16);
  for (const Tensor& addend : {noise({18}, 3, kBFloat16), noise({17, 18}, 3, kBFloat16)}) {
    const Tensor expected = make(products_of(a, b), {17, 18}, kDouble) * 0.5 + addend.to(kDouble);
    EXPECT_TRUE(holds(addmm(addend, a, b, 1, 0.5), values_of(expected), product_tolerance(kBFloat16, 1600)));
  }
}

TEST(Gemm, ReducedFloatsKeepTheirInfinities) {
  for (const ScalarType dtype : {kHalf, kBFloat16}) {
    const Tensor a = noise({20, 40}, 1, dtype);
    a[3][5] = kInf;
    a[7][38] = kNan;
    expect_product(a, matrices({40, 19}, Lies::ByColumns, 2, dtype));
  }
}

TEST(Gemm, BatchesBroadcastWithoutRegardToStrides) {
  const Tensor a = matrices({2, 1, 5, 9}, Lies::ByColumns, 1);
  const Tensor b = matrices({3, 9, 18}, Lies::Scattered, 2);
  EXPECT_TRUE(holds(matmul(a, b), products_of(a.expand({2, 3, 5, 9}), b.expand({2, 3, 9, 18})), 1e-6));
  for (const Lies lies : {Lies::ByRows, Lies::ByColumns, Lies::Scattered}) {
    const Tensor batch = matrices({2, 3, 5, 9}, lies, 3);
    EXPECT_TRUE(holds(matmul(batch, b[0]), products_of(batch, b[0].expand({2, 3, 9, 18})), 1e-6));
    const Tensor column = b[0].slice(1, 0, 1);
    EXPECT_TRUE(holds(matmul(batch, column.squeeze(1)), products_of(batch, column.expand({2, 3, 9, 1})), 1e-6));
    const Tensor row = a[0][0].slice(1, 0, 1).t();
    EXPECT_TRUE(holds(matmul(row.squeeze(0), batch), products_of(row.expand({2, 3, 1, 5}), batch), 1e-6));
  }
}

TEST(Gemm, AddmmScalesAndBroadcastsItsAddend) {
  for (const auto& [rows, depth, columns] : {std::array<int64_t, 3>{14, 600, 21}, {2, 70, 5}, {9, 70, 1}, {1, 4, 1}}) {
    for (const Lies lies : {Lies::ByRows, Lies::ByColumns}) {
      const Tensor a = noise({rows, depth}, 1);
      const Tensor b = matrices({depth, columns}, lies, 2);
      const Reals product = products_of(a, b);
      for (const Ints& sizes : {Ints{}, Ints{columns}, Ints{rows, 1}, Ints{rows, columns}}) {
        const Tensor addend = noise(sizes, 3);
        for (const double beta : {1.0, -0.5}) {
          Reals expected = values_of(addend.expand({rows, columns}));
          for (size_t i = 0; i < expected.size(); ++i) expected[i] = (beta * expected[i]) + (0.25 * product[i]);
          EXPECT_TRUE(holds(addmm(addend, a, b, beta, 0.25), expected, product_tolerance(kFloat, depth)))
              << addend.sizes() << " + " << a.sizes() << " by " << b.sizes();
        }
      }
    }
  }
}

TEST(Gemm, NanReachesOnlyItsRowAndColumn) {
  const Tensor a = noise({13, 20}, 1);
  const Tensor b = noise({20, 19}, 2);
  a[12][19] = kNan;
  b[0][18] = kInf;
  expect_product(a, b);
}

TEST(Gemm, IntegersAreExactAndWrapAround) {
  const int64_t large = (int64_t{1} << 60) + 1;
  EXPECT_EQ(dot(full({2}, large), make({1, 2}, kLong)).item<int64_t>(), 3 * large);
  EXPECT_TRUE(holds(mm(make({100, 100}, {1, 2}, kChar), make({1, 2, 1, -1}, {2, 2}, kChar).t()), {44, 0}));
}

TEST(Gemm, LongSumsStayAccurateInEveryLayout) {
  constexpr int64_t kDepth = 1 << 20;
  const double sum = kDepth * double{0.1F};
  const Tensor tenths = full({kDepth}, 0.1);
  EXPECT_TRUE(holds(dot(tenths, ones({kDepth})), {sum}, 1e-5));
  EXPECT_TRUE(holds(matmul(tenths, ones({kDepth, 2})), Reals(2, sum), 1e-4));
  EXPECT_TRUE(holds(matmul(tenths, ones({1, 160}).expand({kDepth, 160})), Reals(160, sum), 1e-4));
}

TEST(GemmThreads, AnyCountGivesTheSameProduct) {
  for (const int count : {2, 3, 4, 7}) {
    const ThreadCount threads(count);
    expect_product(noise({50, 150}, 1), noise({150, 130}, 2));
    expect_product(noise({3, 40, 90}, 1), matrices({3, 90, 70}, Lies::ByColumns, 2));
    expect_product(noise({700, 300}, 1), noise({300, 1}, 2));
    for (const Lies lies : {Lies::ByRows, Lies::ByColumns}) {
      const Tensor a = noise({7, 4001}, 1);
      const Tensor b = matrices({4001, 19}, lies, 2);
      EXPECT_TRUE(mentions(trace_of([&] { matmul(a, b); }), {"long sums shared"}));
      expect_product(a, b);
      expect_product(a, b.slice(1, 0, 1));
      EXPECT_TRUE(matches(addmm(a.slice(1, 0, 19), a, b, 3, 0.5), (3 * a.slice(1, 0, 19)) + (0.5 * a.mm(b)), 1e-5));
    }
  }
}

}  // namespace
}  // namespace wick::test
