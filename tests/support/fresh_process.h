#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace wick::test {

/// Expects `check`, which returns an `AssertionResult`, to succeed in a child process. Use it to test something that a
/// process initialises only once.
template <class Check>
void expect_in_child(const Check& check) {
  const auto run = [&check] {
    const testing::AssertionResult result = check();
    std::cerr << result.message();
    std::_Exit(result ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

/// Whether this process has loaded a file with `name` in its path.
bool has_loaded(const std::string& name);

/// Whether, with `module` as WICK_CUDA_MODULE, CUDA is unavailable and each use of it throws an error with `cause`.
testing::AssertionResult lacks_cuda(const char* module, std::string_view cause);

}  // namespace wick::test
