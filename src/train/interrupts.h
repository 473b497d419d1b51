#pragma once

namespace wick::train {

/// While one lives, a first SIGINT or SIGTERM only sets a flag, unless the program ignores or handles it itself. The
/// last to die raises a SIGTERM again, as that asks for the end of the process and not only of training.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  static bool is_raised();
};

}  // namespace wick::train
