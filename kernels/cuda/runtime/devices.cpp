#include "kernels/cuda/runtime/devices.h"

#include "kernels/cuda/runtime/driver.h"
#include "kernels/cuda/runtime/status.h"

#include <algorithm>
#include <atomic>

namespace wick::gpu {
namespace {

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  require(status != cudaErrorInsufficientDriver && status != cudaErrorStubLibrary,
          "no driver for CUDA {}; install or update NVIDIA's driver, or use the CPU", CUDART_VERSION / 1000);
  require(status == cudaSuccess || status == cudaErrorNoDevice,
          "no device, as the driver did not start ({}); see whether nvidia-smi runs", cudaGetErrorString(status));
  require(status == cudaSuccess && count > 0, "no device; see what nvidia-smi lists, and check CUDA_VISIBLE_DEVICES");
  return std::min(count, kMaxDevices);
}

int64_t attribute_of(int device, cudaDeviceAttr attribute) {
  int value = 0;
  require_success(cudaDeviceGetAttribute(&value, attribute, device), "describe the GPU");
  return value;
}

bool has_context(DeviceIndex device) {
  const auto get_state = WICK_DRIVER_FUNCTION(cuDevicePrimaryCtxGetState);
  unsigned flags = 0;
  int is_active = 1;
  return get_state == nullptr || get_state(device, &flags, &is_active) != CUDA_SUCCESS || is_active != 0;
}

/// After `restore_device` to a GPU with no context: that GPU, and the one on which the runtime was left.
struct Deferred {
  int meant = -1;
  int actual = -1;
};

constinit thread_local Deferred deferred;
/// A new thread has no context until it selects a device, and cuDNN's calls into the driver need one.
constinit thread_local bool has_selected = false;

}  // namespace

int device_count() {
  static const int count = count_devices();
  return count;
}

DeviceIndex current_device() {
  int device = 0;
  require_success(cudaGetDevice(&device), "find the current GPU");
  return static_cast<DeviceIndex>(device == deferred.actual ? deferred.meant : device);
}

void set_device(DeviceIndex device) {
  require_success(cudaSetDevice(device), "select the GPU");
  deferred = {};
  has_selected = true;
}

void restore_device(DeviceIndex device) noexcept {
  // Only a broken context fails here, and its next use says so.
  deferred = {};
  if (has_context(device)) {
    cudaSetDevice(device);
  } else if (cudaGetDevice(&deferred.actual) == cudaSuccess) {
    deferred.meant = static_cast<uint8_t>(device);
  }
}

Device device_holding(const void* data, Device named) {
  cudaPointerAttributes attributes{};
  require_success(cudaPointerGetAttributes(&attributes, data), "look up an address");
  require(attributes.type != cudaMemoryTypeUnregistered,
          "{} is not in a GPU's memory; wrap it as a CPU tensor and move that with .to()", data);
  // Every GPU reaches pinned and managed memory.
  if (attributes.type != cudaMemoryTypeDevice) return named;
  const Device holder(kCUDA, static_cast<DeviceIndex>(attributes.device));
  require(!named.has_index() || named == holder, "{} is on {}, not on {}; name that device", data, holder, named);
  return holder;
}

void enable_peer_access(DeviceIndex peer) {
  static constinit std::array<std::array<std::atomic<bool>, kMaxDevices>, kMaxDevices> tried{};
  const DeviceIndex device = current_device();
  int is_possible = 0;
  if (tried[device][peer].exchange(true)) return;
  require_success(cudaDeviceCanAccessPeer(&is_possible, device, peer), "describe the GPU");
  // The program may have enabled it already, or for too many other GPUs. Copies work either way.
  if (is_possible != 0 && cudaDeviceEnablePeerAccess(peer, 0) != cudaSuccess) static_cast<void>(cudaGetLastError());
}

int64_t resident_threads() {
  static const auto counts = [] {
    std::array<int64_t, kMaxDevices> threads{};
    for (int device = 0; device < device_count(); ++device) {
      threads[device] = attribute_of(device, cudaDevAttrMultiProcessorCount) *
                        attribute_of(device, cudaDevAttrMaxThreadsPerMultiProcessor);
    }
    return threads;
  }();
  return counts[current_device()];
}

DeviceScope::DeviceScope(DeviceIndex device) : previous_(current_device()), device_(device) {
  if (device_ != previous_ || !has_selected || deferred.meant >= 0) set_device(device_);
}

DeviceScope::~DeviceScope() {
  if (device_ != previous_) restore_device(previous_);
}

}  // namespace wick::gpu
