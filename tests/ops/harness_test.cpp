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
