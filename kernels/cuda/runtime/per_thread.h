#pragma once

#include "kernels/cuda/runtime/devices.h"

#include <array>
#include <mutex>
#include <utility>
#include <vector>

namespace wick::gpu {

/// This thread's own `T` for the current device, such as a cuBLAS handle. Such objects are slow to create and unsafe to
/// destroy at exit, so a thread that ends returns its own to a pool for later threads.
template <class T>
T& for_this_thread() {
  struct Pool {
    std::mutex mutex;
    std::array<std::vector<T*>, kMaxDevices> by_device;
  };
  static auto* const pool = new Pool;

  struct Borrowed {
    ~Borrowed() {
      const std::scoped_lock lock(pool->mutex);
      for (size_t device = 0; device < by_device.size(); ++device) {
        if (by_device[device] != nullptr) pool->by_device[device].push_back(std::exchange(by_device[device], nullptr));
      }
    }

    std::array<T*, kMaxDevices> by_device{};
  };
  static thread_local Borrowed borrowed;

  const DeviceIndex device = current_device();
  T*& own = borrowed.by_device[device];
  if (own != nullptr) return *own;
  if (const std::scoped_lock lock(pool->mutex); !pool->by_device[device].empty()) {
    own = pool->by_device[device].back();
    pool->by_device[device].pop_back();
  }
  // The constructor may empty the cache, and so must not hold the lock: see Note [Captures and waits].
  if (own == nullptr) own = new T;
  return *own;
}

}  // namespace wick::gpu
