#include <wick/ops.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

/// For each output of a reduction over `dims`, the input elements that go into it, in order.
std::vector<Reals> terms_of(const Tensor& x, const Ints& dims) {
  Ints strides(x.dim(), 0);
  int64_t outputs = 1;
  for (int64_t dim = x.dim() - 1; dim >= 0; --dim) {
    if (std::ranges::count(dims, dim) > 0) continue;
    strides[dim] = outputs;
    outputs *= x.size(dim);
  }
  const Reals values = values_of(x);
  const Ints targets = offsets_of(x.sizes(), strides);
  std::vector<Reals> terms(outputs);
  for (size_t i = 0; i < values.size(); ++i) terms[targets[i]].push_back(values[i]);
  return terms;
}

/// The position of the first NaN, or else of the first largest `sign * term`.
size_t first_extreme(const Reals& terms, double sign) {
  size_t best = 0;
  for (size_t i = 1; i < terms.size() && !std::isnan(terms[best]); ++i) {
    if (std::isnan(terms[i]) || sign * terms[i] > sign * terms[best]) best = i;
  }
  return best;
}

void expect_extremes(const Tensor& x, const Ints& dims, const std::vector<Reals>& terms, bool largest) {
  Reals values;
  Reals indices;
  for (const Reals& line : terms) {
    const size_t best = first_extreme(line, largest ? 1 : -1);
    values.push_back(line[best]);
    indices.push_back(static_cast<double>(best));
  }
  EXPECT_TRUE(holds(largest ? x.amax(dims) : x.amin(dims), values));
  if (dims.size() > 1) return;
  const auto [found, at] = largest ? x.max(dims[0]) : x.min(dims[0]);
  EXPECT_TRUE(holds(found, values));
  EXPECT_TRUE(holds(at, indices));
}

/// The values must be whole numbers, whose sums are exact in any order.
void expect_reductions(const Tensor& x, const Ints& dims) {
  SCOPED_TRACE(str(x.scalar_type(), x.sizes(), " with strides ", x.strides(), " over ", IntArrayRef(dims)));
  const std::vector<Reals> terms = terms_of(x, dims);
  Reals sums;
  for (const Reals& line : terms) sums.push_back(std::accumulate(line.begin(), line.end(), 0.0));
  EXPECT_TRUE(holds(x.sum(dims, false, isReducedFloatingType(x.scalar_type()) ? optional(kFloat) : nullopt), sums));
  expect_extremes(x, dims, terms, true);
  expect_extremes(x, dims, terms, false);
}

/// Whole numbers below 100 in magnitude, so that long rows and columns have ties.
Tensor whole_numbers(const Ints& sizes, ScalarType dtype = kFloat) {
  Reals values = values_of(noise(sizes));
  for (double& value : values) value = std::round(dtype == kByte || dtype == kBool ? 99 * std::abs(value) : 99 * value);
  if (dtype == kBool) std::ranges::replace_if(values, [](double value) { return value < 50; }, 0);
  return make(values, sizes, dtype);
}

TEST(Reduce, RowsAndColumnsOfEveryDtypeAndLength) {
  for (const ScalarType dtype : kEveryDtype) {
    for (const int64_t length : {1, 3, 7, 16, 37, 64, 300}) {
      for (const int64_t dim : {0, 1}) expect_reductions(whole_numbers({19, length}, dtype), {dim});
    }
  }
}

TEST(Reduce, VectorsRunAlongMemory) {
  const Tensor x = noise({40, 50});
  EXPECT_TRUE(mentions(trace_of([&] { x.sum(1); }), {"rows"}));
  EXPECT_TRUE(mentions(trace_of([&] { x.sum(0); }), {"columns"}));
  EXPECT_TRUE(mentions(trace_of([&] { x.t().sum(0); }), {"rows"}));
}

TEST(Reduce, EverySetOfDimensionsInEveryLayout) {
  const Tensor x = whole_numbers({3, 9, 4, 21});
  for (const Tensor& view : {x, x.permute({0, 3, 1, 2}), x.permute({3, 2, 1, 0}), x.slice(3, 1, 20, 2).narrow(1, 2, 6),
                             x.narrow(3, 5, 1).expand({3, 9, 4, 8}), x.narrow(0, 1, 1).expand({5, 9, 4, 21})}) {
    for (int set = 1; set < 16; ++set) {
      Ints dims;
      for (int64_t dim = 0; dim < 4; ++dim) {
        if ((set >> dim) % 2 == 1) dims.push_back(dim);
      }
      expect_reductions(view, dims);
    }
  }
}

TEST(Reduce, LinesLongerThanATileOrABuffer) {
  for (const ScalarType dtype : {kFloat, kShort}) {
    for (const int64_t dim : {0, 1}) {
      expect_reductions(whole_numbers({3, 9001}, dtype), {dim});
      expect_reductions(whole_numbers({9001, 3}, dtype), {dim});
    }
  }
}

TEST(Reduce, TheFirstNanWinsWhereverItLies) {
  for (const int64_t at : {0, 5, 16, 63, 64, 2047, 2048, 2098}) {
    Tensor x = whole_numbers({2, 2100});
    x[0][at] = kNan;
    x[0][2099] = kNan;
    x[1][at] = kInf;
    expect_reductions(x, {1});
    expect_reductions(x.t().contiguous(), {0});
  }
}

TEST(Reduce, ALineOfTheWorstValueGivesIndexZero) {
  EXPECT_TRUE(holds(full({20, 3}, -kInf).argmax(0), {0, 0, 0}));
  EXPECT_TRUE(holds(full({2, 20}, 255, kByte).argmin(1), {0, 0}));
}

TEST(Reduce, LongSumsStayAccurateInEveryLayout) {
  constexpr int64_t kLength = 1'500'000;
  const double sum = kLength * static_cast<double>(0.7F);
  const Tensor x = full({kLength, 3}, 0.7);
  EXPECT_TRUE(holds(x.sum(), {3 * sum}, 1e-6));
  EXPECT_TRUE(holds(x.sum(0), Reals(3, sum), 1e-6));
  EXPECT_TRUE(holds(x.view({3, kLength}).sum(1), Reals(3, sum), 1e-6));
  EXPECT_TRUE(holds(x.narrow(1, 0, 2).sum(0), Reals(2, sum), 1e-6));
  EXPECT_TRUE(holds(x.select(1, 1).sum(), {sum}, 1e-6));
  EXPECT_TRUE(holds(x.view({kLength / 10, 3, 10}).sum({0, 2}), Reals(3, sum), 1e-6));
  EXPECT_TRUE(holds(x[0][0].expand({kLength}).sum(), {sum}, 1e-6));
  EXPECT_TRUE(holds(ones({kLength, 2}, kHalf).mean(0), {1, 1}));
}

TEST(Reduce, IntegersAreExactAndWrapAround) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  EXPECT_EQ(full({101}, kLargest).sum().item<int64_t>(), kLargest - 100);
  EXPECT_EQ(tensor({kLargest - 1, kLargest, kLargest - 2}).argmax().item<int64_t>(), 1);
  EXPECT_TRUE(holds(full({3}, 100, kByte).sum(kByte), {44}));
}

TEST(Reduce, ElementsAreConvertedBeforeTheyAreAdded) {
  EXPECT_TRUE(holds(make({0.9, 0.9, 1.9}).sum(kLong), {1}));
  EXPECT_TRUE(holds(make({1, -1}, kInt).sum(kBool), {1}));
  EXPECT_TRUE(holds(make({0x1p30, 1, -0x1p30}).sum(kDouble), {1}));
}

TEST(Reduce, OneElementDecidesAllAndAny) {
  for (const int64_t at : {0, 70, 332}) {
    Tensor x = zeros({2, 333});
    x[1][at] = 0.25;
    EXPECT_TRUE(holds(x.any(1), {0, 1}));
    EXPECT_TRUE(holds((x == 0).all(1), {1, 0}));
    EXPECT_TRUE(holds((x == 0).t().contiguous().all(0), {1, 0}));
  }
  EXPECT_TRUE(holds(empty({2, 0}).all(1), {1, 1}));
  EXPECT_TRUE(holds(empty({2, 0}).any(1), {0, 0}));
}

TEST(Reduce, SumToSizeUndoesBroadcasting) {
  const Tensor x = ones({2, 3, 4});
  EXPECT_TRUE(matches(x.sum_to_size({4}), full({4}, 6.0)));
  EXPECT_TRUE(matches(x.sum_to_size({3, 1}), full({3, 1}, 8.0)));
  EXPECT_TRUE(matches(x.sum_to_size({}), full({}, 24.0)));
  EXPECT_TRUE(matches(empty({0, 3}).sum_to_size({1, 3}), zeros({1, 3})));
  EXPECT_TRUE(throws([&] { x.sum_to_size({2, 4}); }, {"sum_to_size", "[2, 4]", "[2, 3, 4]"}));
  EXPECT_TRUE(throws([&] { x.sum_to_size({1, 2, 3, 4}); }, {"sum_to_size"}));
}

TEST(Reduce, RejectsBadInput) {
  const Tensor x = ones({2, 3});
  Tensor narrow = empty({0}, kChar);
  EXPECT_TRUE(throws([&] { x.sum(2); }, {"sum: ", "dimension 2"}));
  EXPECT_TRUE(throws([&] { x.sum({1, -1}); }, {"sum: ", "repeated"}));
  EXPECT_TRUE(throws([&] { x.to(kLong).mean(); }, {"mean: ", "int64"}));
  EXPECT_TRUE(throws([&] { argmax_out(narrow, x); }, {"argmax_out: ", "int64"}));
  EXPECT_TRUE(throws([] { empty({0, 3}).max(); }, {"max: ", "[0, 3]"}));
  EXPECT_TRUE(throws([] { empty({0, 3}).min(0); }, {"min: ", "[0, 3]"}));
  EXPECT_TRUE(throws([] { empty({0}).argmax(); }, {"argmax: "}));
  EXPECT_TRUE(throws([] { Tensor().sum(); }, {"sum: ", "undefined"}));
}

TEST(ReduceThreads, EverySplitGivesTheSameResult) {
  const ThreadCount threads(3);
  const Tensor x = whole_numbers({102'000});
  expect_reductions(x, {0});
  for (const int64_t rows : {2, 60, 34'000}) {
    for (const int64_t dim : {0, 1}) expect_reductions(x.view({rows, -1}), {dim});
  }
  expect_reductions(x.view({100, 4, 255}), {0, 2});
}

TEST(ReduceThreads, TheLastPartCanHoldTheExtreme) {
  const ThreadCount threads(3);
  const Tensor x = arange(120'000, kFloat);
  EXPECT_TRUE(holds(x.argmax(), {119'999}));
  EXPECT_TRUE(holds(x.view({-1, 2}).argmax(0), {59'999, 59'999}));
}

}  // namespace
}  // namespace wick::test
