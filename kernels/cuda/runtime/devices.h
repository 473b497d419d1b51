#pragma once

#include <wick/core/device.h>

namespace wick::gpu {

/// Wick uses no more GPUs than these.
inline constexpr int kMaxDevices = 64;

/// Throws, naming the cause, if there is none.
int device_count();

/// The current device is the runtime's, so Wick and the program's own CUDA code agree on it.
DeviceIndex current_device();
void set_device(DeviceIndex device);
/// Like `set_device`, but it does not create a context, which takes half a gigabyte, on a GPU that the process has
/// never used.
void restore_device(DeviceIndex device) noexcept;

/// `Backend::locate`.
Device device_holding(const void* data, Device named);

/// Lets the current device reach another's memory directly, if the hardware can. Otherwise copies pass through the
/// host.
void enable_peer_access(DeviceIndex peer);

/// The number of threads that the current device can hold at once.
int64_t resident_threads();

class DeviceScope {
 public:
  explicit DeviceScope(DeviceIndex device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  DeviceIndex previous_;
  DeviceIndex device_;
};

}  // namespace wick::gpu
