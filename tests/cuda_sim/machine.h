#pragma once

#include <cstdlib>
#include <mutex>

// The simulated machine.

namespace wick::sim {

inline constexpr int kDeviceCount = 2;
inline constexpr size_t kDeviceBytes = size_t{16} << 30;
inline constexpr int kThreadsPerMultiprocessor = 2048;

/// A number from the environment.
inline int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

/// The default is so small that even modest tensors make grid-stride loops repeat. An H100 has 132.
inline int multiprocessors() { return setting("WICK_SIM_MULTIPROCESSORS", 2); }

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
