// Stand-ins for cuBLAS. They refuse the arguments that its manual forbids, and multiply in double.

#include <cublas_v2.h>

#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/gemm.h"
#include "tests/cuda_sim/machine.h"

using namespace wick::sim;

namespace {

/// With less, cuBLAS does without its fastest kernels. With none, its streams share one.
constexpr size_t kHopperWorkspaceBytes = size_t{32} << 20;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "invalid value" : "not supported";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext{current_device};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  // Even if the stream is the same.
  handle->workspace = nullptr;
  handle->workspace_bytes = 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t nbytes) {
  if (!is_aligned(workspace, kWorkspaceAlignment)) return CUBLAS_STATUS_INVALID_VALUE;
  handle->workspace = workspace;
  handle->workspace_bytes = nbytes;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  if ((mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) != 0) return CUBLAS_STATUS_NOT_SUPPORTED;
  handle->may_reduce_in_half = mode == CUBLAS_DEFAULT_MATH;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                             int64_t m, int64_t n, int64_t k, const void* alpha, const void* a,
                                             cudaDataType a_type, int64_t lda, long long a_stride, const void* b,
                                             cudaDataType b_type, int64_t ldb, long long b_stride, const void* beta,
                                             void* c, cudaDataType c_type, int64_t ldc, long long c_stride,
                                             int64_t count, cublasComputeType_t compute, cublasGemmAlgo_t /*algo*/) {
  const auto lock = lock_machine();
  const Gemm gemm{.a = {a, a_type, {m, k, lda, a_stride, transa != CUBLAS_OP_N}},
                  .b = {b, b_type, {k, n, ldb, b_stride, transb != CUBLAS_OP_N}},
                  .c = {c, c_type, {m, n, ldc, c_stride, false}},
                  .count = count,
                  .compute = compute,
                  .alpha = alpha,
                  .beta = beta,
                  .workspace = handle->workspace,
                  .workspace_bytes = handle->workspace_bytes};
  if (alpha == nullptr || beta == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  if (gemm.status() != CUBLAS_STATUS_SUCCESS) return gemm.status();
  // With k = 0, cuBLAS too has been seen to leave C unwritten.
  if (m == 0 || n == 0 || k == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;

  if ((c_type == CUDA_R_16F || c_type == CUDA_R_16BF) && handle->may_reduce_in_half)
    fault("cuBLAS would be free to sum in 16 bits");
  if (handle->workspace_bytes < kHopperWorkspaceBytes) {
    fault("cuBLAS has a workspace of {} bytes since its stream was last set, and an H100 needs {}",
          handle->workspace_bytes, kHopperWorkspaceBytes);
  }
  gemm.submit(handle->device, handle->stream);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m,
                               int64_t n, int64_t k, const void* alpha, const void* a, cudaDataType a_type, int64_t lda,
                               const void* b, cudaDataType b_type, int64_t ldb, const void* beta, void* c,
                               cudaDataType c_type, int64_t ldc, cublasComputeType_t compute, cublasGemmAlgo_t algo) {
  return cublasGemmStridedBatchedEx_64(handle, transa, transb, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0,
                                       beta, c, c_type, ldc, 0, 1, compute, algo);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
