#pragma once

#include "kernels/cuda/runtime/devices.h"

#include <memory>

// A library's plan holds code and tables on the GPU, so it must outlive the work that was queued with it and each graph
// that captured it. A cache of plans therefore holds them by `share_with_gpu`, calls `keep_for_recording` at each use,
// and may then drop them at any time.

namespace wick::gpu {

/// Destroys an object once the device's queued work is done and no thread captures there.
void destroy_when_idle(DeviceIndex device, std::shared_ptr<const void> object) noexcept;
/// Destroys those that a capture has delayed, unless one still does. It waits for the device if there are any.
void destroy_delayed(DeviceIndex device) noexcept;

/// Gives an object of the current device shared owners. The last of them passes it to `destroy_when_idle`, which costs
/// a wait for the device.
template <class T>
std::shared_ptr<const T> share_with_gpu(T object) {
  auto owner = std::make_shared<const T>(std::move(object));
  const T* const address = owner.get();
  return {address, [device = current_device(), owner = std::move(owner)](const T* /*address*/) mutable {
            destroy_when_idle(device, std::move(owner));
          }};
}

/// If this thread is capturing, makes the graph an owner of the object.
void keep_for_recording(const std::shared_ptr<const void>& object);

}  // namespace wick::gpu
