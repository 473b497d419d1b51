#include "kernels/cuda/cublas/handle.h"

#include "kernels/cuda/runtime/architecture.h"
#include "kernels/cuda/runtime/block_pool.h"

namespace wick::gpu {
namespace {

size_t recommended_workspace_bytes() {
  constexpr size_t kFromHopperOn = size_t{32} << 20;
  constexpr size_t kBeforeHopper = size_t{4} << 20;
  return current_architecture() >= kHopper ? kFromHopperOn : kBeforeHopper;
}

}  // namespace

void require_cublas_success(cublasStatus_t status, const char* task) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  reject("cuBLAS could not {}: {}; check that the GPU has free memory and supports the dtype", task,
         cublasGetStatusString(status));
}

CublasHandle::CublasHandle() : workspace_bytes(recommended_workspace_bytes()) {
  cublasStatus_t status = cublasCreate(&raw);
  if (status != CUBLAS_STATUS_SUCCESS) {
    // The library allocates device memory of its own, which Wick's caching allocator may be holding.
    device_pool(current_device()).empty_cache();
    status = cublasCreate(&raw);
  }
  require_cublas_success(status, "start");
  require_cublas_success(cublasSetMathMode(raw, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "set its precision");
}

Storage new_cublas_workspace(size_t nbytes) { return {nbytes, Device(kCUDA, current_device())}; }

}  // namespace wick::gpu
