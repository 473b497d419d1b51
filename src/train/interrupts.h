#pragma once

namespace wick::train {

/// While one lives, a first SIGINT or SIGTERM only sets a flag, unless the program ignores or handles it itself. When
/// the last scope ends it raises a SIGTERM again, since that signal asks to end the process and not only training.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  static bool is_raised();
};

}  // namespace wick::train
