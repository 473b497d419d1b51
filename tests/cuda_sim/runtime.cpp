// Stand-ins for the functions of the CUDA runtime that the backend calls. Using another one fails to link.

#include <cuda.h>

#include "tests/cuda_sim/counting.h"
#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/queues.h"
#include "tests/cuda_sim/virtual_memory.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <map>
#include <memory>

using namespace wick::sim;

struct CUevent_st {
  using Time = std::chrono::steady_clock::time_point;

  int device;
  bool is_timed;
  /// Null until it is recorded.
  Queue* queue = nullptr;
  uint64_t position = 0;
  /// The queue writes it, perhaps after the event is destroyed.
  std::shared_ptr<Time> time = nullptr;
};

namespace {

bool is_device(int device) { return device >= 0 && device < kDeviceCount; }

constinit std::array<std::atomic<bool>, kDeviceCount> has_context{};

void open_context(int device) {
  if (device == taken_device()) fault("device {} belongs to another process, and was asked for a context", device);
  has_context[device] = true;
}

CUresult get_context_state(CUdevice device, unsigned* /*flags*/, int* is_active) {
  *is_active = has_context.at(device) ? 1 : 0;
  return CUDA_SUCCESS;
}

cudaError_t allocate_in(int place, void** address, size_t nbytes) {
  open_context(current_device);
  const auto lock = lock_machine();
  if (invalidate_captures(current_device, /*spares_relaxed=*/true)) return cudaErrorStreamCaptureUnsupported;
  *address = allocate(nbytes, place);
  if (*address == nullptr) return cudaErrorMemoryAllocation;
  if (place != kPinned) ++counts.device_mallocs;
  return cudaSuccess;
}

cudaError_t free_after_all_work(void* address, bool pinned) {
  const auto lock = lock_machine();
  if (invalidate_captures(current_device)) return cudaErrorStreamCaptureUnsupported;
  ++counts.waits;
  for (int device = 0; device < kDeviceCount; ++device) drain(device);
  return release(address, pinned) ? cudaSuccess : cudaErrorInvalidValue;
}

/// Even pageable memory is read and written only when the copy's turn comes.
void queue_copy(Queue& queue, void* to, const void* from, size_t nbytes) {
  const auto target = reinterpret_cast<uintptr_t>(to);
  const auto source = reinterpret_cast<uintptr_t>(from);
  if (target < source + nbytes && source < target + nbytes) fault("the two sides of a copy overlap");
  queue.submit([=] { std::memcpy(to, from, nbytes); });
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidConfiguration:
      return "invalid configuration";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    default:
      return "the simulation refused the call";
  }
}

cudaError_t cudaGetDeviceCount(int* count) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) return cudaErrorNoDevice;
  *count = kDeviceCount;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char* address, int length, int device) {
  if (!is_device(device)) return cudaErrorInvalidDevice;
  std::snprintf(address, length, "0000:%02x:00.0", device);
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (!is_device(device)) return cudaErrorInvalidDevice;
  open_context(device);
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
  const bool is_about_context = std::strcmp(name, "cuDevicePrimaryCtxGetState") == 0;
  *function = is_about_context ? reinterpret_cast<void*>(get_context_state) : virtual_memory_function(name);
  if (*function == nullptr) fault("{} is not simulated", name);
  return cudaSuccess;
}

/// The first device can reach the second, but not the other way round. Kernels never use that.
cudaError_t cudaDeviceCanAccessPeer(int* is_possible, int device, int peer) {
  *is_possible = device < peer ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  if (flags != 0 || current_device >= peer) fault("device {} cannot have access to device {}", current_device, peer);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const auto lock = lock_machine();
  const std::optional<int> place = place_of(address);
  attributes->type = !place              ? cudaMemoryTypeUnregistered
                     : *place == kPinned ? cudaMemoryTypeHost
                                         : cudaMemoryTypeDevice;
  attributes->device = place.value_or(cudaInvalidDeviceId);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (!is_device(device)) return cudaErrorInvalidDevice;
  const std::map<cudaDeviceAttr, int> known{{cudaDevAttrMultiProcessorCount, multiprocessors()},
                                            {cudaDevAttrMaxThreadsPerMultiProcessor, kThreadsPerMultiprocessor},
                                            {cudaDevAttrComputeCapabilityMajor, 9},
                                            {cudaDevAttrComputeCapabilityMinor, 0}};
  if (!known.contains(attribute)) return cudaErrorNotSupported;
  *value = known.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const auto lock = lock_machine();
  if (invalidate_captures(current_device)) return cudaErrorStreamCaptureUnsupported;
  ++counts.waits;
  drain(current_device);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** address, size_t nbytes) { return allocate_in(current_device, address, nbytes); }
cudaError_t cudaHostAlloc(void** address, size_t nbytes, unsigned /*flags*/) {
  return allocate_in(kPinned, address, nbytes);
}
cudaError_t cudaFree(void* address) { return free_after_all_work(address, false); }
cudaError_t cudaFreeHost(void* address) { return free_after_all_work(address, true); }

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const auto lock = lock_machine();
  *total = device_bytes();
  *free = device_bytes() - bytes_in_use(current_device);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t nbytes, cudaMemcpyKind kind, cudaStream_t stream) {
  const auto lock = lock_machine();
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (to_device != is_device_address(to) || from_device != is_device_address(from)) return cudaErrorInvalidValue;
  Queue& queue = queue_of(stream);
  if (queue.capture && kind != cudaMemcpyDeviceToDevice && place_of(to_device ? from : to) != kPinned) {
    fault("a graph was given pageable memory, which may be gone when it is launched");
  }
  queue_copy(queue, to_device ? resolve(to, nbytes, queue.device(), "a copy") : to,
             from_device ? resolve(from, nbytes, queue.device(), "a copy") : from, nbytes);
  if (only_counts() && kind == cudaMemcpyDeviceToHost) queue.append([=] { std::memset(to, 0, nbytes); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t nbytes,
                                cudaStream_t stream) {
  const auto lock = lock_machine();
  queue_copy(queue_of(stream), resolve(to, nbytes, to_device, "a copy"), resolve(from, nbytes, from_device, "a copy"),
             nbytes);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking) return cudaErrorNotSupported;
  const auto lock = lock_machine();
  *stream = new_stream();
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const auto lock = lock_machine();
  Queue& queue = queue_of(stream);
  if (queue.invalidate_capture()) return cudaErrorStreamCaptureUnsupported;
  return queue.poll(queue.end()) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto lock = lock_machine();
  Queue& queue = queue_of(stream);
  if (queue.invalidate_capture()) return cudaErrorStreamCaptureUnsupported;
  ++counts.waits;
  queue.run_until(queue.end());
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const auto lock = lock_machine();
  if (event->queue == nullptr) return cudaSuccess;
  if (queue_of(stream).invalidate_capture()) return cudaErrorStreamCaptureIsolation;
  queue_of(stream).append([queue = event->queue, position = event->position] { queue->run_until(position); });
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{current_device, (flags & cudaEventDisableTiming) == 0};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto lock = lock_machine();
  Queue& queue = queue_of(stream);
  if (queue.device() != event->device) return cudaErrorInvalidResourceHandle;
  if (queue.capture) fault("an event within a graph is not simulated");
  event->time = std::make_shared<CUevent_st::Time>();
  queue.append([time = event->time] { *time = std::chrono::steady_clock::now(); });
  event->queue = &queue;
  event->position = queue.end();
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const auto lock = lock_machine();
  return event->queue == nullptr || event->queue->poll(event->position) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const auto lock = lock_machine();
  ++counts.waits;
  if (event->queue != nullptr) event->queue->run_until(event->position);
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto lock = lock_machine();
  for (const CUevent_st* event : {start, end}) {
    if (event->queue == nullptr || !event->is_timed || event->device != start->device) {
      return cudaErrorInvalidResourceHandle;
    }
    if (!event->queue->has_reached(event->position)) return cudaErrorNotReady;
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
