#pragma once

#include <wick/core/device.h>

namespace wick::gpu {

/// `Backend::copy`: to, from, within or between GPUs, in order with the current stream of each.
void transfer(void* to, Device to_device, const void* from, Device from_device, size_t nbytes, bool non_blocking);

}  // namespace wick::gpu
