#pragma once

#include <wick/cuda.h>
#include <wick/tensor.h>

namespace wick {

/// Makes a GPU the current one for as long as it lives. For any other device, or none, it does nothing.
class OptionalDeviceGuard {
 public:
  explicit OptionalDeviceGuard(optional<Device> device = nullopt) {
    if (device) reset_device(*device);
  }

  void reset_device(Device device) {
    guard_.reset();
    if (device.is_cuda()) guard_.emplace(device);
  }

 private:
  optional<cuda::DeviceGuard> guard_;
};

using DeviceGuard = OptionalDeviceGuard;

inline optional<Device> device_of(const Tensor& tensor) {
  return tensor.defined() ? optional(tensor.device()) : nullopt;
}

}  // namespace wick
