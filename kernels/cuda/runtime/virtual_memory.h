#pragma once

#include <wick/core/device.h>

#include <span>

// The driver's virtual memory management, which reserves addresses first and maps memory to them later. Call these
// inside a `DeviceScope`.

namespace wick::gpu {

/// Every address and size here is a multiple of it. It is 0 if the device or its driver cannot map memory.
size_t page_size(DeviceIndex device);

/// Null if the process has too few addresses left.
char* reserve_addresses(size_t nbytes);
void free_addresses(char* start, size_t nbytes);

/// Maps new memory of each size, one after the other from `start`, for `users` to read and write. If the device lacks
/// room for all, it maps none and returns false.
bool map_memory(DeviceIndex device, char* start, std::span<const size_t> sizes, std::span<const DeviceIndex> users);
/// Adds a user of mapped memory.
void grant_access(DeviceIndex user, char* start, size_t nbytes);
/// Frees one whole mapping. It does not wait for the work that uses it.
void unmap_memory(char* start, size_t nbytes);

}  // namespace wick::gpu
