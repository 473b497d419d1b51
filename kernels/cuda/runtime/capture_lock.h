#pragma once

#include "kernels/cuda/runtime/devices.h"

#include <mutex>

// Note [Captures and waits]: while any thread captures a graph on a GPU, a wait for that whole GPU fails and ruins the
// capture. Freeing memory or destroying a library's plan may be such a wait. So these take turns with captures, and so
// do captures among themselves. A capture only queues work, so it soon ends, unless it needs a mutex: hold none that a
// kernel takes while waiting for a turn.

namespace wick::gpu {

/// The right to capture on a GPU. It waits for its turn.
class CaptureLock {
 public:
  explicit CaptureLock(DeviceIndex device);
  CaptureLock(const CaptureLock&) = delete;
  CaptureLock& operator=(const CaptureLock&) = delete;
  ~CaptureLock();

 private:
  DeviceIndex device_;
};

/// The right to wait for a whole GPU, or for every GPU if `place` is the CPU. Many threads may have it at once.
class WaitLock {
 public:
  /// Waits for its turn. Throws if this thread is capturing, which gives that capture up.
  explicit WaitLock(Device place);
  /// Does not wait, and is false if a capture is in the way.
  WaitLock(Device place, std::try_to_lock_t /*tag*/);
  WaitLock(const WaitLock&) = delete;
  WaitLock& operator=(const WaitLock&) = delete;
  ~WaitLock();

  explicit operator bool() const { return is_held_; }

 private:
  Device place_;
  bool is_held_ = false;
};

}  // namespace wick::gpu
