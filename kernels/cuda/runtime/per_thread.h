#pragma once

#include "kernels/cuda/runtime/devices.h"

#include <array>
#include <mutex>
#include <utility>
#include <vector>

namespace wick::gpu {

/// This thread's own `T` for the current device, such as a library's handle. Those are slow to make and unsafe to
/// destroy at exit, so a thread that ends leaves its own to the next one.
template <class T>
T& for_this_thread() {
  struct Spares {
    std::mutex mutex;
    std::array<std::vector<T*>, kMaxDevices> by_device;
  };
  static auto* const spares = new Spares;

  struct Loans {
    ~Loans() {
      const std::scoped_lock lock(spares->mutex);
      for (size_t device = 0; device < by_device.size(); ++device) {
        if (by_device[device] != nullptr)
          spares->by_device[device].push_back(std::exchange(by_device[device], nullptr));
      }
    }

    std::array<T*, kMaxDevices> by_device{};
  };
  static thread_local Loans loans;

  const DeviceIndex device = current_device();
  T*& own = loans.by_device[device];
  if (own != nullptr) return *own;
  const std::scoped_lock lock(spares->mutex);
  std::vector<T*>& unused = spares->by_device[device];
  if (unused.empty()) unused.push_back(new T);
  own = unused.back();
  unused.pop_back();
  return *own;
}

}  // namespace wick::gpu
