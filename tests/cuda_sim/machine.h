#pragma once

#include <cstdlib>
#include <mutex>

// The simulated machine.

namespace wick::sim {

inline constexpr int kDeviceCount = 2;
inline constexpr int kThreadsPerMultiprocessor = 2048;

/// A number from the environment.
inline int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

/// See counting.h.
inline bool only_counts() {
  static const bool is_set = setting("WICK_SIM_COUNT", 0) != 0;
  return is_set;
}

inline size_t device_bytes() { return size_t{only_counts() ? 80U : 16U} << 30; }

/// An H100 has 132. With 2, even modest tensors make grid-stride loops repeat.
inline int multiprocessors() { return setting("WICK_SIM_MULTIPROCESSORS", only_counts() ? 132 : 2); }

/// A device that another process holds, so that it refuses a context.
inline int taken_device() {
  static const int device = setting("WICK_SIM_TAKEN_DEVICE", -1);
  return device;
}

inline constinit thread_local int current_device = 0;

/// Every call of a stand-in holds this lock, and queued work runs within such a call.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_machine() {
  static constinit std::mutex mutex;
  return std::unique_lock(mutex);
}

}  // namespace wick::sim
