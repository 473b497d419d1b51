#pragma once

#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

#include <wick/core/function_ref.h>

#include <gtest/gtest.h>

#include <string>
#include <string_view>

// Use these inside EXPECT_TRUE, which then prints what differed.

namespace wick::test {

/// Whether the elements, in row-major order, are `expected`, each within tolerance * max(1, |expected|).
/// NaN and the infinities match only themselves.
testing::AssertionResult holds(const Tensor& actual, const Reals& expected, double tolerance = 0);

/// `holds` for the elements of `expected`, whose sizes and dtype must be those of `actual` too.
testing::AssertionResult matches(const Tensor& actual, const Tensor& expected, double tolerance = 0);

/// Whether `text` has each of `parts` in it.
testing::AssertionResult mentions(const std::string& text, std::initializer_list<std::string_view> parts);

/// Whether `body` throws a `wick::Error` whose message has each of `parts` in it.
testing::AssertionResult throws(FunctionRef<void()> body, std::initializer_list<std::string_view> parts = {});

}  // namespace wick::test
