#pragma once

#include <wick/core/export.h>

#include <atomic>
#include <memory>

namespace wick::detail {

/// Whether a module is training, and how often its children have changed, in one number that compiled graphs watch.
class WICK_API ModuleState {
 public:
  ModuleState();
  ModuleState(const ModuleState& other);
  ModuleState& operator=(const ModuleState& other);
  ~ModuleState();

  bool is_training() const;
  void set_training(bool on);
  /// Makes the graph that is being traced, if any, depend on this state.
  void watch() const;
  void note_change();

 private:
  std::shared_ptr<std::atomic<uint32_t>> number_;
};

}  // namespace wick::detail
