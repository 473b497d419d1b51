#pragma once

#include <cstddef>
#include <mutex>

// The simulated machine.

namespace wick::sim {

inline constexpr int kDeviceCount = 2;
inline constexpr size_t kDeviceBytes = size_t{16} << 30;
/// So few that modest tensors already make kernels stride over their grids.
inline constexpr int kMultiprocessors = 2;
inline constexpr int kThreadsPerMultiprocessor = 2048;

inline constinit thread_local int current_device = 0;

/// Every call of a stand-in holds this lock, and queued work runs within such a call.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_machine() {
  static constinit std::mutex mutex;
  return std::unique_lock(mutex);
}

}  // namespace wick::sim
