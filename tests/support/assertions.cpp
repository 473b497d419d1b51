#include "tests/support/assertions.h"

#include <cmath>

namespace wick::test {
namespace {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

bool is_near(double actual, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= tolerance * std::fmax(1, std::abs(expected));
}

}  // namespace

AssertionResult holds(const Tensor& actual, const Reals& expected, double tolerance) {
  if (!actual.defined()) return AssertionFailure() << "the tensor is undefined";
  const Reals values = values_of(actual);
  if (values.size() != expected.size()) {
    return AssertionFailure() << "there are " << values.size() << " elements instead of " << expected.size();
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (is_near(values[i], expected[i], tolerance)) continue;
    return AssertionFailure() << "position " << i << " holds " << values[i] << " instead of " << expected[i];
  }
  return AssertionSuccess();
}

AssertionResult matches(const Tensor& actual, const Tensor& expected, double tolerance) {
  if (!actual.defined() || !expected.defined()) return AssertionFailure() << "a tensor is undefined";
  if (actual.sizes() != expected.sizes() || actual.scalar_type() != expected.scalar_type()) {
    return AssertionFailure() << str("the tensor is ", actual.scalar_type(), actual.sizes(), " instead of ",
                                     expected.scalar_type(), expected.sizes());
  }
  return holds(actual, values_of(expected), tolerance);
}

AssertionResult mentions(const std::string& text, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string::npos) return AssertionFailure() << '"' << part << "\" is not in: " << text;
  }
  return AssertionSuccess();
}

AssertionResult throws(FunctionRef<void()> body, std::initializer_list<std::string_view> parts) {
  try {
    body();
  } catch (const Error& error) {
    return mentions(error.msg(), parts);
  }
  return AssertionFailure() << "nothing was thrown";
}

}  // namespace wick::test
