#pragma once

#include <wick/core/export.h>

namespace wick::autograd {

/// While this is on, `backward` on any thread throws at the first node that returns a NaN, and names that node.
struct WICK_API AnomalyMode {
  static bool is_enabled();
  static bool should_check_nan();
  static void set_enabled(bool enabled, bool check_nan = true);
};

/// Turns `AnomalyMode` on for a scope.
class WICK_API DetectAnomalyGuard {
 public:
  explicit DetectAnomalyGuard(bool check_nan = true);
  DetectAnomalyGuard(const DetectAnomalyGuard&) = delete;
  DetectAnomalyGuard& operator=(const DetectAnomalyGuard&) = delete;
  ~DetectAnomalyGuard();

 private:
  bool previous_check_nan_;
};

}  // namespace wick::autograd
