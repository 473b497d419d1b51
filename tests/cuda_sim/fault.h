#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace wick::sim {

/// Aborts with a message, for a mistake that a real GPU would not report, or would report too late to be of use.
template <class... Args>
[[noreturn]] void fault(fmt::format_string<Args...> message, Args&&... args) {
  std::fprintf(stderr, "CUDA simulation: %s\n", fmt::format(message, std::forward<Args>(args)...).c_str());
  std::abort();
}

}  // namespace wick::sim
