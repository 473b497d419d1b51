#include "tests/ops/harness/checks.h"
#include "tests/ops/harness/table.h"

#include <gtest/gtest.h>

// Each test plants a fault in an operator that should double its input, and expects the matching check to catch it.

namespace wick::test {
namespace {

using Doubler = Tensor (*)(const Tensor&);

bool passes(Check check, Doubler doubler) {
  Table table;
  Row& row = table.add(Forms("doubler", [](Doubler call, const Tensor& x) { return call(x); }), doubler, kX);
  try {
    check(row.takes(kFloats).maps([](double x) { return 2 * x; }), {kCPU});
  } catch (const Mismatch&) {
    return false;
  }
  return true;
}

Tensor right(const Tensor& x) { return x * 2; }

TEST(Harness, CatchesAWrongValueDtypeOrLayout) {
  EXPECT_TRUE(passes(check_values, right));
  EXPECT_FALSE(passes(check_values, [](const Tensor& x) { return x * (2 + 0x1p-50); }));
  EXPECT_FALSE(passes(check_values, [](const Tensor& x) { return x.to(kDouble) * 2; }));
  EXPECT_FALSE(passes(check_values, [](const Tensor& x) { return x.contiguous() * 2; }));
  EXPECT_FALSE(passes(check_values, [](const Tensor& x) { return x.is_contiguous() ? x * 2 : x * 3; }));
}

TEST(Harness, CatchesAChangedInput) {
  EXPECT_FALSE(passes(check_values, [](const Tensor& x) { return x.is_contiguous() ? x.mul_(2).clone() : x * 2; }));
}

TEST(Harness, CatchesALostNanOrSignOfZero) {
  EXPECT_TRUE(passes(check_special_values, right));
  EXPECT_FALSE(passes(check_special_values, [](const Tensor& x) { return where(x.isnan(), 0, x * 2); }));
  EXPECT_FALSE(passes(check_special_values, [](const Tensor& x) { return (x * 2) + 0; }));
}

TEST(Harness, CatchesADtypeThatShouldBeRefused) { EXPECT_FALSE(passes(check_refusals, right)); }

TEST(Harness, CatchesAWrongFirstOrSecondDerivative) {
  EXPECT_TRUE(passes(check_derivatives, right));
  EXPECT_FALSE(passes(check_derivatives, [](const Tensor& x) { return x + x.detach(); }));
  EXPECT_FALSE(passes(check_derivatives, [](const Tensor& x) { return (x * 2) + (x - x.detach()).square(); }));
}

/// For an operator whose results are a mask, the input, and what should be its double.
bool third_result_passes(Check check, Doubler doubler, bool is_detached = false) {
  const auto three = [](Doubler call, const Tensor& x) { return std::tuple(x.eq(x), x.clone(), call(x)); };
  Table table;
  Row& row = table.add(Forms("three", three), doubler, kX).takes(kFloats).gives(kBool).on({3});
  row.expect_all([](const Arrays& in) {
    Arrays results{Array(in[0].sizes), in[0], in[0]};
    for (Real& value : results[0].values) value = 1;
    for (Real& value : results[2].values) value *= 2;
    return results;
  });
  try {
    check(is_detached ? row.detaches(2) : row, {kCPU});
  } catch (const Mismatch&) {
    return false;
  }
  return true;
}

TEST(Harness, ChecksTheDerivativesOfEveryResult) {
  const Doubler detached = [](const Tensor& x) { return x.detach() * 2; };
  const Doubler wrong_in_half = [](const Tensor& x) { return x + (x.dtype() == kHalf ? x.detach() : x); };
  EXPECT_TRUE(third_result_passes(check_derivatives, right));
  EXPECT_FALSE(third_result_passes(check_derivatives, [](const Tensor& x) { return x + x.detach(); }));
  EXPECT_FALSE(third_result_passes(check_derivatives, detached));
  EXPECT_TRUE(third_result_passes(check_derivatives, detached, /*is_detached=*/true));
  EXPECT_FALSE(third_result_passes(check_derivatives, right, /*is_detached=*/true));
  EXPECT_TRUE(third_result_passes(check_gradient_kernels, right));
  EXPECT_FALSE(third_result_passes(check_gradient_kernels, wrong_in_half));
}

TEST(Harness, CatchesAGradientThatIsWrongInOneDtype) {
  EXPECT_TRUE(passes(check_gradient_kernels, right));
  EXPECT_FALSE(
      passes(check_gradient_kernels, [](const Tensor& x) { return x + (x.dtype() == kHalf ? x.detach() : x); }));
}

TEST(Harness, CountsOnlyTheOperatorsThatARowReaches) {
  Table table;
  EXPECT_EQ(dispatched_by(table.add(FORMS(isnan), kX).gives(kBool).on({2}), {kCPU}), std::set<std::string>{"isnan"});
  EXPECT_TRUE(dispatched_by(table.add(FORMS(relu), kX).on({2}), {kCPU}).contains("relu_backward"));
}

}  // namespace
}  // namespace wick::test
