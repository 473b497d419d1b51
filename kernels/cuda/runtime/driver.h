#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

/// A function of the driver's API, or null if the driver lacks it. Linking the driver would keep the module from
/// loading on a machine without one.
#define WICK_DRIVER_FUNCTION(name)                                                                        \
  [] {                                                                                                    \
    static const auto function = reinterpret_cast<decltype(&(name))>(::wick::gpu::find_in_driver(#name)); \
    return function;                                                                                      \
  }()

namespace wick::gpu {

inline void* find_in_driver(const char* name) {
  void* function = nullptr;
  if (cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault, nullptr) != cudaSuccess)
    static_cast<void>(cudaGetLastError());
  return function;
}

}  // namespace wick::gpu
