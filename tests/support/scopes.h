#pragma once

#include <wick/core/function_ref.h>

#include <string>

// Settings that a test changes temporarily.

namespace wick::test {

/// What a `TraceGuard` prints while `body` runs.
std::string trace_of(FunctionRef<void()> body);

/// Whether WICK_TEST_DEVICE=cuda asks for the tests of the CUDA backend, on a GPU or on the simulation.
bool is_testing_cuda();

/// Sets the number of threads for a scope.
class ThreadCount {
 public:
  explicit ThreadCount(int count);
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount();

 private:
  int previous_;
};

}  // namespace wick::test
