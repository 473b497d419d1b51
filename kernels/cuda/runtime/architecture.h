#pragma once

#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/status.h"

namespace wick::gpu {

inline constexpr int kHopper = 90;
inline constexpr int kBlackwell = 100;

/// The current device's compute capability as in `sm_86`: 86 for 8.6.
inline int current_architecture() {
  int major = 0;
  int minor = 0;
  require_success(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, current_device()),
                  "ask for the GPU's version");
  require_success(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, current_device()),
                  "ask for the GPU's version");
  return (10 * major) + minor;
}

}  // namespace wick::gpu
