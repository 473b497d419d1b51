#pragma once

#include <wick/core/export.h>

namespace wick {

/// Whether this thread records operators for `backward`. It starts on.
struct WICK_API GradMode {
  static bool is_enabled();
  static void set_enabled(bool enabled);
};

/// Sets the thread's `GradMode` for a scope.
class AutoGradMode {
 public:
  explicit AutoGradMode(bool enabled) : previous_(GradMode::is_enabled()) { GradMode::set_enabled(enabled); }
  AutoGradMode(const AutoGradMode&) = delete;
  AutoGradMode& operator=(const AutoGradMode&) = delete;
  ~AutoGradMode() { GradMode::set_enabled(previous_); }

 private:
  bool previous_;
};

/// Stops recording for a scope.
class NoGradGuard : public AutoGradMode {
 public:
  NoGradGuard() : AutoGradMode(false) {}
};

/// `NoGradGuard` under another name. Unlike LibTorch's, the tensors made under it are ordinary ones afterwards.
class WICK_API InferenceMode {
 public:
  explicit InferenceMode(bool enabled = true);
  InferenceMode(const InferenceMode&) = delete;
  InferenceMode& operator=(const InferenceMode&) = delete;
  ~InferenceMode();

  static bool is_enabled();

 private:
  AutoGradMode grad_mode_;
  bool previous_;
};

}  // namespace wick
