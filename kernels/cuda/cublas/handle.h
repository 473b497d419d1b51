#pragma once

#include <cublas_v2.h>
#include <wick/core/storage.h>

// Note [cuBLAS's workspace]: cuBLAS's own workspace is shared by the streams of a handle, which makes results vary, and
// in a captured graph it becomes allocation nodes. So each call takes one from the caching allocator, like any other
// temporary. The allocator keeps it from other streams, and a graph owns the ones that it captured wherever it is
// launched.

namespace wick::gpu {

void require_cublas_success(cublasStatus_t status, const char* task);

/// It is for one thread and one device: see `for_this_thread`.
struct CublasHandle {
  CublasHandle();

  cublasHandle_t raw = nullptr;
  /// What cuBLAS's manual recommends for the device.
  size_t workspace_bytes;
};

/// Memory for one call on the current stream: see Note [cuBLAS's workspace].
Storage new_cublas_workspace(size_t nbytes);

}  // namespace wick::gpu
