#pragma once

#include <wick/core/tensor_options.h>

#include "src/core/modes.h"

namespace wick::autocast {

inline bool is_on() { return is_active(modes::kAutocast); }

/// The 16-bit dtype of each device type for which autocast is enabled.
struct State {
  optional<ScalarType> on(DeviceType device) const { return device == kCPU ? cpu : device == kCUDA ? gpu : nullopt; }
  friend bool operator==(const State&, const State&) = default;

  optional<ScalarType> cpu;
  optional<ScalarType> gpu;
};

/// The calling thread's state.
State state();

/// Puts this thread in another state for a scope. By default that has autocast off.
class Override {
 public:
  explicit Override(State inner = {});
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override();

 private:
  State outer_;
};

}  // namespace wick::autocast
