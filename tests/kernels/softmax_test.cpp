#include <wick/autograd.h>
#include <wick/ops.h>

#include <cmath>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

/// Checks the values and the gradient along the middle dimension of [outer, length, inner].
void expect_softmax(int64_t outer, int64_t length, int64_t inner, bool logarithm, ScalarType dtype = kFloat) {
  SCOPED_TRACE(str(outer, " x ", length, " x ", inner, logarithm ? ", log" : ""));
  const Tensor x = (noise({outer, length, inner}, 1, dtype) * 5).requires_grad_();
  const Tensor grad = noise(x.sizes(), 2, dtype);
  const Reals in = values_of(x);
  const Reals dy = values_of(grad);
  Reals y(in.size());
  Reals dx(in.size());
  for (const int64_t first : offsets_of({outer, inner}, {length * inner, 1})) {
    const Ints line = offsets_of({length}, {inner}, first);
    double sum = 0;
    double pull = 0;
    for (const int64_t i : line) sum += std::exp(in[i]);
    for (const int64_t i : line) pull += logarithm ? dy[i] : dy[i] * std::exp(in[i]) / sum;
    for (const int64_t i : line) {
      const double share = std::exp(in[i]) / sum;
      y[i] = logarithm ? std::log(share) : share;
      dx[i] = logarithm ? dy[i] - (share * pull) : share * (dy[i] - pull);
    }
  }
  const Tensor result = logarithm ? x.log_softmax(1) : x.softmax(1);
  result.backward(grad);
  EXPECT_TRUE(holds(result, y, 16 * epsilon_of(dtype)));
  EXPECT_TRUE(holds(x.grad(), dx, 16 * epsilon_of(dtype)));
}

TEST(Softmax, RowsOfEveryLength) {
  for (const bool logarithm : {false, true}) {
    for (const int64_t length : {1, 2, 10, 16, 17, 64, 100, 1100}) expect_softmax(3, length, 1, logarithm);
    expect_softmax(3, 37, 1, logarithm, kDouble);
  }
}

TEST(Softmax, ManyShortRowsMatchEachAlone) {
  for (const int64_t length : {1, 2, 10, 23}) {
    const Tensor x = noise({301, length}, 1).requires_grad_();
    const Tensor grad = noise({301, length}, 2);
    std::vector<Tensor> rows = x.unbind();
    for (Tensor& row : rows) row = row.softmax(0);
    EXPECT_TRUE(matches(x.softmax(1), stack(rows), 1e-6));
    EXPECT_TRUE(
        matches(autograd::grad({x.softmax(1)}, {x}, {grad})[0], autograd::grad({stack(rows)}, {x}, {grad})[0], 1e-6));
  }
}

TEST(Softmax, ColumnsOfEveryWidth) {
  for (const bool logarithm : {false, true}) {
    for (const int64_t width : {2, 16, 21, 600}) expect_softmax(2, 11, width, logarithm);
    expect_softmax(1, 11, 21, logarithm, kDouble);
  }
}

TEST(Softmax, ExtremeScoresNeitherOverflowNorVanish) {
  const Tensor x = make({1e30, 1e30, -1e30, -kInf, -500, -700, -kInf, -500}, {2, 4});
  for (const Tensor& rows : {x, x.t().contiguous()}) {
    const int64_t dim = rows.size(0) == 2 ? 1 : 0;
    EXPECT_TRUE(holds(rows.softmax(dim).movedim(dim, 1), {0.5, 0.5, 0, 0, 0.5, 0, 0, 0.5}, 1e-7));
    const double half = std::log(0.5);
    EXPECT_TRUE(
        holds(rows.log_softmax(dim).movedim(dim, 1), {half, half, -2e30, -kInf, half, half - 200, -kInf, half}, 1e-6));
  }
}

TEST(Softmax, ANanSpoilsItsOwnLineAlone) {
  const Tensor x = make({1, kNan, 3, 3, -kInf, -kInf, kInf, 0}, {4, 2});
  const Reals expected{kNan, kNan, 0.5, 0.5, kNan, kNan, kNan, kNan};
  EXPECT_TRUE(holds(x.softmax(1), expected));
  EXPECT_TRUE(holds(x.t().softmax(0).t(), expected));
}

TEST(Softmax, LongLinesStayAccurate) {
  constexpr int64_t kLength = 1'000'000;
  Tensor x = full({2, kLength}, -0.5);
  x.select(1, 0) = 0;
  const Reals expected(2, -std::log(1 + ((kLength - 1) * std::exp(-0.5))));
  EXPECT_TRUE(holds(x.log_softmax(1).select(1, 0), expected, 3e-7));
  EXPECT_TRUE(holds(x.t().log_softmax(0)[0], expected, 3e-7));
}

TEST(Softmax, RejectsBadInput) {
  EXPECT_TRUE(throws([] { ones({3}, kLong).softmax(0); }, {"softmax: ", "int64"}));
  EXPECT_TRUE(throws([] { ones({3}).log_softmax(1); }, {"log_softmax: ", "dimension 1"}));
}

TEST(SoftmaxThreads, EverySplitGivesTheSameResult) {
  const ThreadCount threads(3);
  for (const bool logarithm : {false, true}) {
    expect_softmax(301, 100, 1, logarithm);
    expect_softmax(1, 300, 101, logarithm);
  }
}

}  // namespace
}  // namespace wick::test
