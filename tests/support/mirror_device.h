#pragma once

#include <wick/core/device.h>

namespace wick::test {

/// A device type called "mirror", with two devices, which the first call registers through <wick/extension.h>.
/// It has no kernels: its boxed fallback runs the CPU's. As on a GPU, the host cannot dereference its addresses.
Device mirror_device(DeviceIndex index = 0);

/// The bytes that tensors hold on those devices.
size_t mirror_bytes_in_use();

}  // namespace wick::test
