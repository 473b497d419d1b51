#include "tests/support/scopes.h"

#include <wick/core/parallel.h>
#include <wick/core/trace.h>

#include <cstdlib>
#include <sstream>

namespace wick::test {

std::string trace_of(FunctionRef<void()> body) {
  std::ostringstream lines;
  const TraceGuard guard(lines);
  body();
  return lines.str();
}

bool is_testing_cuda() {
  const char* device = std::getenv("WICK_TEST_DEVICE");
  return device != nullptr && std::string_view(device) == "cuda";
}

ThreadCount::ThreadCount(int count) : previous_(get_num_threads()) { set_num_threads(count); }

ThreadCount::~ThreadCount() { set_num_threads(previous_); }

}  // namespace wick::test
