#pragma once

#include <wick/core/device.h>

namespace wick {

/// The device on which this thread's factories, such as `empty`, make a tensor whose options name none.
WICK_API Device get_default_device();

/// Sets this thread's default device for a scope, and with it that of each module that is built there. On `kMeta`, a
/// model takes no memory and no time to initialise. Files are still read to the CPU, and `from_blob` still wraps its
/// memory.
class WICK_API DefaultDeviceGuard {
 public:
  explicit DefaultDeviceGuard(Device device);
  DefaultDeviceGuard(const DefaultDeviceGuard&) = delete;
  DefaultDeviceGuard& operator=(const DefaultDeviceGuard&) = delete;
  ~DefaultDeviceGuard();

 private:
  Device previous_;
};

}  // namespace wick
