#pragma once

#include <cuda_runtime_api.h>

#include <string>

namespace wick::gpu {

/// The kernel called "fused" in that source, for the current device. NVRTC compiles each source once in a process.
cudaKernel_t compiled_kernel(const std::string& source);

}  // namespace wick::gpu
