#include "kernels/cuda/runtime/devices.h"

#include "kernels/cuda/runtime/status.h"

#include <algorithm>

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

}  // namespace

int device_count() {
  static const int count = count_devices();
  return count;
}

DeviceIndex current_device() {
  int device = 0;
  require_success(cudaGetDevice(&device), "find the current GPU");
  return static_cast<DeviceIndex>(device);
}

void set_device(DeviceIndex device) { require_success(cudaSetDevice(device), "select the GPU"); }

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
  // A new thread has no context until it selects a device, and cuDNN's calls into the driver need one.
  static constinit thread_local bool has_context = false;
  if (device_ != previous_ || !has_context) set_device(device_);
  has_context = true;
}

DeviceScope::~DeviceScope() {
  if (device_ != previous_) static_cast<void>(cudaSetDevice(previous_));
}

}  // namespace wick::gpu
