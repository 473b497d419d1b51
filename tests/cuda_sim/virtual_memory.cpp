// Memory is usable once it is created, mapped and made accessible to its device. Unmapping waits for nothing, so work
// that is still queued then faults.

#include "tests/cuda_sim/virtual_memory.h"

#include <cuda.h>

#include "tests/cuda_sim/counting.h"
#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/queues.h"

#include <map>
#include <memory>
#include <utility>

namespace wick::sim::virtual_memory {
namespace {

constexpr size_t kPage = size_t{2} << 20;

/// It is freed when its handle and its mapping are both gone.
struct Physical {
  Physical(size_t nbytes, int owner) : size(nbytes), device(owner) {}
  Physical(const Physical&) = delete;
  Physical& operator=(const Physical&) = delete;
  ~Physical() { return_bytes(size, device); }

  size_t size;
  int device;
};

struct Mapping {
  std::shared_ptr<Physical> memory;
  bool is_accessible = false;
};

struct Tables {
  /// The size of each reserved range, by its end.
  std::map<CUdeviceptr, size_t> ranges;
  std::map<CUmemGenericAllocationHandle, std::shared_ptr<Physical>> handles;
  CUmemGenericAllocationHandle last_handle = 0;
  std::map<CUdeviceptr, Mapping> mappings;
};

Tables& tables() {
  static auto* const instance = new Tables;
  return *instance;
}

bool is_whole_pages(size_t nbytes) { return nbytes > 0 && nbytes % kPage == 0; }

bool is_a_device(CUmemLocation location) {
  return location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id >= 0 && location.id < kDeviceCount;
}

bool is_device_memory(const CUmemAllocationProp& properties) {
  return properties.type == CU_MEM_ALLOCATION_TYPE_PINNED && is_a_device(properties.location);
}

bool has_mapping(CUdeviceptr start, size_t nbytes) {
  const auto beyond = tables().mappings.lower_bound(start + nbytes);
  return beyond != tables().mappings.begin() &&
         std::prev(beyond)->first + std::prev(beyond)->second.memory->size > start;
}

CUresult get_attribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  *value = 1;
  return attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult get_granularity(size_t* size, const CUmemAllocationProp* properties,
                         CUmemAllocationGranularity_flags /*kind*/) {
  *size = kPage;
  return is_device_memory(*properties) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult reserve(CUdeviceptr* start, size_t nbytes, size_t alignment, CUdeviceptr /*hint*/, unsigned long long flags) {
  const auto lock = lock_machine();
  if (!is_whole_pages(nbytes) || alignment != 0 || flags != 0) return CUDA_ERROR_INVALID_VALUE;
  *start = reserve_range(nbytes, kPage);
  tables().ranges[*start + nbytes] = nbytes;
  return CUDA_SUCCESS;
}

CUresult unreserve(CUdeviceptr start, size_t nbytes) {
  const auto lock = lock_machine();
  const auto range = tables().ranges.find(start + nbytes);
  if (range == tables().ranges.end() || range->second != nbytes || has_mapping(start, nbytes))
    return CUDA_ERROR_INVALID_VALUE;
  tables().ranges.erase(range);
  free_range(start, nbytes);
  return CUDA_SUCCESS;
}

CUresult create(CUmemGenericAllocationHandle* handle, size_t nbytes, const CUmemAllocationProp* properties,
                unsigned long long flags) {
  const auto lock = lock_machine();
  if (!is_whole_pages(nbytes) || !is_device_memory(*properties) || flags != 0) return CUDA_ERROR_INVALID_VALUE;
  const int device = properties->location.id;
  if (invalidate_captures(device, /*spares_relaxed=*/true)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (!claim_bytes(nbytes, device)) return CUDA_ERROR_OUT_OF_MEMORY;
  ++counts.device_mallocs;
  *handle = ++tables().last_handle;
  tables().handles[*handle] = std::make_shared<Physical>(nbytes, device);
  return CUDA_SUCCESS;
}

CUresult release_handle(CUmemGenericAllocationHandle handle) {
  const auto lock = lock_machine();
  return tables().handles.erase(handle) == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult map(CUdeviceptr start, size_t nbytes, size_t offset, CUmemGenericAllocationHandle handle,
             unsigned long long flags) {
  const auto lock = lock_machine();
  const auto memory = tables().handles.find(handle);
  const auto range = tables().ranges.lower_bound(start + nbytes);
  if (memory == tables().handles.end() || memory->second->size != nbytes || offset != 0 || flags != 0 ||
      start % kPage != 0 || range == tables().ranges.end() || range->first - range->second > start ||
      has_mapping(start, nbytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  tables().mappings[start] = {memory->second};
  return CUDA_SUCCESS;
}

/// As in `cudaDeviceCanAccessPeer`, the first device can reach the second.
CUresult set_access(CUdeviceptr start, size_t nbytes, const CUmemAccessDesc* access, size_t count) {
  const auto lock = lock_machine();
  if (count != 1 || !is_a_device(access->location) || access->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
    return CUDA_ERROR_INVALID_VALUE;
  for (const CUdeviceptr end = start + nbytes; start != end;) {
    const auto found = tables().mappings.find(start);
    if (found == tables().mappings.end() || found->second.memory->size > end - start) return CUDA_ERROR_INVALID_VALUE;
    auto& [memory, is_accessible] = found->second;
    if (access->location.id > memory->device) return CUDA_ERROR_INVALID_DEVICE;
    if (access->location.id == memory->device && !std::exchange(is_accessible, true))
      map_range(start, memory->size, memory->device);
    start += memory->size;
  }
  return CUDA_SUCCESS;
}

CUresult unmap(CUdeviceptr start, size_t nbytes) {
  const auto lock = lock_machine();
  const auto found = tables().mappings.find(start);
  if (found == tables().mappings.end() || found->second.memory->size != nbytes) return CUDA_ERROR_INVALID_VALUE;
  if (invalidate_captures(found->second.memory->device)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  unmap_range(start);
  tables().mappings.erase(found);
  return CUDA_SUCCESS;
}

/// It compiles only if the stand-in has the signature that the driver's header declares.
template <class Declared>
void* checked(std::type_identity_t<Declared*> stand_in) {
  return reinterpret_cast<void*>(stand_in);
}

void* find(std::string_view name) {
  return std::map<std::string_view, void*>{
      {"cuDeviceGetAttribute", checked<decltype(cuDeviceGetAttribute)>(get_attribute)},
      {"cuMemGetAllocationGranularity", checked<decltype(cuMemGetAllocationGranularity)>(get_granularity)},
      {"cuMemAddressReserve", checked<decltype(cuMemAddressReserve)>(reserve)},
      {"cuMemAddressFree", checked<decltype(cuMemAddressFree)>(unreserve)},
      {"cuMemCreate", checked<decltype(cuMemCreate)>(create)},
      {"cuMemRelease", checked<decltype(cuMemRelease)>(release_handle)},
      {"cuMemMap", checked<decltype(cuMemMap)>(map)},
      {"cuMemSetAccess", checked<decltype(cuMemSetAccess)>(set_access)},
      {"cuMemUnmap", checked<decltype(cuMemUnmap)>(unmap)}}[name];
}

}  // namespace
}  // namespace wick::sim::virtual_memory

void* wick::sim::virtual_memory_function(std::string_view name) { return virtual_memory::find(name); }
