#include "kernels/cuda/cublas.h"

#include <cublas_v2.h>
#include <wick/dispatch/operator.h>

#include "kernels/cuda/runtime/block_pool.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "src/core/visit_dtype.h"

#include <utility>

namespace wick::gpu {
namespace {

void require_cublas_success(cublasStatus_t status, const char* task) {
  require(status == CUBLAS_STATUS_SUCCESS,
          "cuBLAS could not {}: {}; check that the GPU has free memory and supports the dtype", task,
          cublasGetStatusString(status));
}

struct Handle {
  Handle() {
    cublasStatus_t status = cublasCreate(&raw);
    if (status != CUBLAS_STATUS_SUCCESS) {
      // The library allocates device memory of its own, which Wick's caching allocator may be holding.
      device_pool(current_device()).empty_cache();
      status = cublasCreate(&raw);
    }
    require_cublas_success(status, "start");
    require_cublas_success(cublasSetMathMode(raw, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                           "set its precision");
  }

  cublasHandle_t raw = nullptr;
};

cudaDataType_t cublas_type_of(ScalarType dtype) {
  if (dtype == kHalf) return CUDA_R_16F;
  if (dtype == kBFloat16) return CUDA_R_16BF;
  if (dtype == kFloat) return CUDA_R_32F;
  if (dtype == kDouble) return CUDA_R_64F;
  reject_dtype(dtype);
}

cublasComputeType_t compute_type_of(ScalarType dtype) {
  if (dtype == kDouble) return CUBLAS_COMPUTE_64F;
  return dtype == kFloat && cuda::allow_tf32() ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

/// A batch of matrices in cuBLAS's terms. That is column-major, so it sees a row-major matrix as its transpose.
struct Matrices {
  explicit Matrices(const Tensor& batch) : tensor(batch) {
    if (lies_along(2, 1)) return;
    operation = CUBLAS_OP_T;
    if (lies_along(1, 2)) return;
    // A broadcast matrix is copied once.
    const bool repeats = batch.stride(0) == 0;
    *this = Matrices((repeats ? batch.narrow(0, 0, 1) : batch).contiguous().expand(batch.sizes()));
  }

  /// Whether `inner` is contiguous and `outer` steps over it, in which case that step is the leading dimension.
  bool lies_along(int64_t inner, int64_t outer) {
    // The stride along a size of 1 can be anything, but cuBLAS checks it all the same.
    leading = tensor.size(outer) == 1 ? tensor.size(inner) : tensor.stride(outer);
    // Even behind the 64-bit interface, not every kernel takes gaps that need more than 32 bits.
    const bool fits =
        leading == tensor.size(inner) || (leading > tensor.size(inner) && std::in_range<int32_t>(leading));
    return fits && (tensor.size(inner) == 1 || tensor.stride(inner) == 1);
  }

  Tensor tensor;
  cublasOperation_t operation = CUBLAS_OP_N;
  int64_t leading = 0;
};

}  // namespace

void gemm(const Tensor& out, const Tensor& a, const Tensor& b, double alpha, double beta) {
  // The transpose of the product is the product of the transposes, in the other order.
  const Matrices first(b);
  const Matrices second(a);
  const int64_t count = out.size(0);
  const int64_t m = out.size(2);
  const int64_t n = out.size(1);
  const int64_t k = a.size(2);
  const cudaDataType_t type = cublas_type_of(out.scalar_type());
  const cublasComputeType_t compute = compute_type_of(out.scalar_type());
  if (is_tracing()) {
    const auto letter = [](const Matrices& matrices) { return matrices.operation == CUBLAS_OP_N ? 'N' : 'T'; };
    trace_algorithm(fmt::format("cuBLAS {}{}{}{}", letter(second), letter(first), count > 1 ? ", strided batch" : "",
                                compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? ", TF32" : ""));
  }

  cublasHandle_t handle = for_this_thread<Handle>().raw;
  require_cublas_success(cublasSetStream(handle, handle_of(current_stream())), "use the stream");
  const cublasStatus_t status = visit_widened(out.scalar_type(), [&]<class T> {
    const auto product_factor = static_cast<T>(alpha);
    const auto out_factor = static_cast<T>(beta);
    if (count == 1) {
      return cublasGemmEx_64(handle, first.operation, second.operation, m, n, k, &product_factor,
                             first.tensor.data_ptr(), type, first.leading, second.tensor.data_ptr(), type,
                             second.leading, &out_factor, out.data_ptr(), type, m, compute, CUBLAS_GEMM_DEFAULT);
    }
    return cublasGemmStridedBatchedEx_64(
        handle, first.operation, second.operation, m, n, k, &product_factor, first.tensor.data_ptr(), type,
        first.leading, first.tensor.stride(0), second.tensor.data_ptr(), type, second.leading, second.tensor.stride(0),
        &out_factor, out.data_ptr(), type, m, m * n, count, compute, CUBLAS_GEMM_DEFAULT);
  });
  require_cublas_success(status, "multiply");
}

}  // namespace wick::gpu
