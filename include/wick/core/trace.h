#pragma once

#include <wick/core/export.h>

#include <iosfwd>

namespace wick {

/// For a scope, prints one line for each operator that this thread calls, as `WICK_TRACE=1` does for all threads.
class WICK_API TraceGuard {
 public:
  /// Prints to standard error.
  TraceGuard();
  explicit TraceGuard(std::ostream& out);
  TraceGuard(const TraceGuard&) = delete;
  TraceGuard& operator=(const TraceGuard&) = delete;
  ~TraceGuard();

 private:
  std::ostream* previous_;
};

}  // namespace wick
