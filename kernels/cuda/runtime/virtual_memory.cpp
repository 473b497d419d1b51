#include "kernels/cuda/runtime/virtual_memory.h"

#include "kernels/cuda/runtime/driver.h"
#include "src/core/check.h"

#include <bit>
#include <utility>
#include <vector>

namespace wick::gpu {
namespace {

void require_driver_success(CUresult status, const char* task) {
  require(status == CUDA_SUCCESS,
          "CUDA could not {} (driver error {}); if the GPU works otherwise, set WICK_CUDA_EXPANDABLE_SEGMENTS=0", task,
          static_cast<int>(status));
}

CUmemLocation location_of(DeviceIndex device) {
  CUmemLocation location{};
  location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  location.id = static_cast<uint8_t>(device);
  return location;
}

CUmemAllocationProp memory_on(DeviceIndex device) {
  CUmemAllocationProp properties{};
  // The driver calls all memory that does not migrate "pinned".
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = location_of(device);
  return properties;
}

CUresult set_access(DeviceIndex user, char* start, size_t nbytes) {
  const CUmemAccessDesc access{location_of(user), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  return WICK_DRIVER_FUNCTION(cuMemSetAccess)(std::bit_cast<CUdeviceptr>(start), nbytes, &access, 1);
}

/// Memory lasts for as long as it has a handle or a mapping, so a handle is needed only until it is mapped.
struct MemoryHandles {
  ~MemoryHandles() {
    for (const CUmemGenericAllocationHandle handle : all) WICK_DRIVER_FUNCTION(cuMemRelease)(handle);
  }

  std::vector<CUmemGenericAllocationHandle> all;
};

}  // namespace

size_t page_size(DeviceIndex device) {
  const auto get_attribute = WICK_DRIVER_FUNCTION(cuDeviceGetAttribute);
  const auto get_granularity = WICK_DRIVER_FUNCTION(cuMemGetAllocationGranularity);
  if (get_attribute == nullptr || get_granularity == nullptr) return 0;
  int is_supported = 0;
  get_attribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device);
  const CUmemAllocationProp properties = memory_on(device);
  size_t size = 0;
  if (is_supported == 0 || get_granularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED) != CUDA_SUCCESS)
    return 0;
  return size;
}

char* reserve_addresses(size_t nbytes) {
  CUdeviceptr start = 0;
  const CUresult status = WICK_DRIVER_FUNCTION(cuMemAddressReserve)(&start, nbytes, 0, 0, 0);
  return status == CUDA_SUCCESS ? std::bit_cast<char*>(start) : nullptr;
}

void free_addresses(char* start, size_t nbytes) {
  require_driver_success(WICK_DRIVER_FUNCTION(cuMemAddressFree)(std::bit_cast<CUdeviceptr>(start), nbytes),
                         "free addresses");
}

bool map_memory(DeviceIndex device, char* start, std::span<const size_t> sizes, std::span<const DeviceIndex> users) {
  const CUmemAllocationProp properties = memory_on(device);
  MemoryHandles handles;
  CUresult status = CUDA_SUCCESS;
  for (size_t i = 0; i < sizes.size() && status == CUDA_SUCCESS; ++i) {
    CUmemGenericAllocationHandle handle = 0;
    status = WICK_DRIVER_FUNCTION(cuMemCreate)(&handle, sizes[i], &properties, 0);
    if (status == CUDA_SUCCESS) handles.all.push_back(handle);
  }
  // Page tables take memory too, so the later calls may also run out of it.
  char* end = start;
  size_t mapped = 0;
  while (mapped < sizes.size() && status == CUDA_SUCCESS) {
    status = WICK_DRIVER_FUNCTION(cuMemMap)(std::bit_cast<CUdeviceptr>(end), sizes[mapped], 0, handles.all[mapped], 0);
    if (status == CUDA_SUCCESS) end += sizes[mapped++];
  }
  for (size_t i = 0; i < users.size() && status == CUDA_SUCCESS; ++i) status = set_access(users[i], start, end - start);
  if (status == CUDA_SUCCESS) return true;
  for (const size_t size : sizes.first(mapped)) unmap_memory(std::exchange(start, start + size), size);
  if (status != CUDA_ERROR_OUT_OF_MEMORY) require_driver_success(status, "allocate memory");
  return false;
}

void grant_access(DeviceIndex user, char* start, size_t nbytes) {
  require_driver_success(set_access(user, start, nbytes), "make memory accessible");
}

void unmap_memory(char* start, size_t nbytes) {
  require_driver_success(WICK_DRIVER_FUNCTION(cuMemUnmap)(std::bit_cast<CUdeviceptr>(start), nbytes), "free memory");
}

}  // namespace wick::gpu
