#pragma once

#include <wick/core/device.h>

// What the core needs from the backends of devices other than the CPU. The dispatcher, which keeps them, defines these.

namespace wick {

/// The name that a registered backend gave itself, or an empty string.
std::string backend_name(DeviceType type);

/// The device as tensors record it: the CPU has no index, and any other device has a valid one.
Device resolve_device(Device device);

void* allocate_on_device(size_t nbytes, Device device);
void release_on_device(void* data, size_t nbytes, Device device) noexcept;
void copy_on_device(void* to, const void* from, size_t nbytes, Device device);

}  // namespace wick
