#include "kernels/cuda/runtime/keep_alive.h"

#include "kernels/cuda/runtime/capture_lock.h"
#include "kernels/cuda/runtime/status.h"

#include <array>
#include <utility>
#include <vector>

namespace wick::gpu {
namespace {

using Objects = std::vector<std::shared_ptr<const void>>;

constinit std::mutex delayed_mutex;

/// Never destroyed, as the driver may be gone by then.
Objects& delayed_on(DeviceIndex device) {
  static auto* const all = new std::array<Objects, kMaxDevices>;
  return (*all)[device];
}

}  // namespace

void destroy_when_idle(DeviceIndex device, std::shared_ptr<const void> object) noexcept {
  {
    const std::scoped_lock lock(delayed_mutex);
    delayed_on(device).push_back(std::move(object));
  }
  destroy_delayed(device);
}

void destroy_delayed(DeviceIndex device) noexcept {
  const WaitLock turn(Device(kCUDA, device), std::try_to_lock);
  if (!turn) return;
  std::unique_lock lock(delayed_mutex);
  Objects objects = std::exchange(delayed_on(device), {});
  lock.unlock();
  if (objects.empty()) return;
  try {
    const DeviceScope scope(device);
    require_success(cudaDeviceSynchronize(), "finish the GPU's work");
    objects.clear();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the context is gone, and its work with it
  }
}

}  // namespace wick::gpu
