#pragma once

#include <cuda_runtime_api.h>

#include "src/core/check.h"

namespace wick::gpu {

/// Throws unless the runtime's call, made in order to do `task`, succeeded.
inline void require_success(cudaError_t status, const char* task) {
  if (status == cudaSuccess) return;
  // Clears the error, which the program's own CUDA code would otherwise find later and take for its own.
  static_cast<void>(cudaGetLastError());
  reject("CUDA could not {}: {} (error {}); if every later call fails too, the GPU needs a new process", task,
         cudaGetErrorString(status), static_cast<int>(status));
}

/// Interprets the status of a query, for which "not ready" is an answer and not a failure.
inline bool is_ready(cudaError_t status) {
  if (status == cudaErrorNotReady) {
    static_cast<void>(cudaGetLastError());
    return false;
  }
  require_success(status, "query earlier work");
  return true;
}

}  // namespace wick::gpu
