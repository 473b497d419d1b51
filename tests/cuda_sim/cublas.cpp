// Stand-ins for cuBLAS. They refuse the arguments that its manual forbids, and multiply in double.

#include <cublas_v2.h>

#include "tests/cuda_sim/elements.h"
#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/queues.h"

#include <algorithm>
#include <vector>

using namespace wick;
using namespace wick::sim;

struct cublasContext {
  int device;
  cudaStream_t stream = nullptr;
  bool may_reduce_in_half = true;
};

namespace {

/// A batch of column-major matrices, each [rows, columns] once it is transposed as asked.
struct Layout {
  int64_t stored_rows() const { return is_transposed ? columns : rows; }
  bool is_valid() const { return rows >= 0 && columns >= 0 && leading >= std::max<int64_t>(stored_rows(), 1); }

  int64_t at(int64_t matrix, int64_t row, int64_t column) const {
    return (matrix * stride) + (is_transposed ? column + (row * leading) : row + (column * leading));
  }
  int64_t extent(int64_t matrices) const { return at(matrices - 1, rows - 1, columns - 1) + 1; }

  int64_t rows;
  int64_t columns;
  int64_t leading;
  int64_t stride;
  bool is_transposed;
};

/// Undefined for a combination that the manual does not list.
ScalarType dtype_of(cudaDataType type, cublasComputeType_t compute) {
  if (type == CUDA_R_64F && compute == CUBLAS_COMPUTE_64F) return kDouble;
  if (type == CUDA_R_32F && (compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_FAST_TF32)) return kFloat;
  if (type == CUDA_R_16F && compute == CUBLAS_COMPUTE_32F) return kHalf;
  if (type == CUDA_R_16BF && compute == CUBLAS_COMPUTE_32F) return kBFloat16;
  return ScalarType::Undefined;
}

double factor_at(const void* address, cublasComputeType_t compute) {
  return compute == CUBLAS_COMPUTE_64F ? *static_cast<const double*>(address) : *static_cast<const float*>(address);
}

struct Product {
  void run(int64_t matrix) const {
    const int64_t depth = a_layout.columns;
    std::vector<double> left(a_layout.rows * depth);
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t i = 0; i < a_layout.rows; ++i)
        left[(k * a_layout.rows) + i] = a.factor(a_layout.at(matrix, i, k), tf32);
    }
    for (int64_t j = 0; j < c_layout.columns; ++j) {
      std::vector<double> sums(c_layout.rows);
      for (int64_t k = 0; k < depth; ++k) {
        const double right = b.factor(b_layout.at(matrix, k, j), tf32);
        for (int64_t i = 0; i < c_layout.rows; ++i) sums[i] += left[(k * c_layout.rows) + i] * right;
      }
      for (int64_t i = 0; i < c_layout.rows; ++i) c.update(c_layout.at(matrix, i, j), alpha * sums[i], beta);
    }
  }

  Layout a_layout, b_layout, c_layout;
  Elements a, b, c;
  double alpha, beta;
  bool tf32;
};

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
  const Layout a_layout{m, k, lda, a_stride, transa != CUBLAS_OP_N};
  const Layout b_layout{k, n, ldb, b_stride, transb != CUBLAS_OP_N};
  const Layout c_layout{m, n, ldc, c_stride, false};
  if (!a_layout.is_valid() || !b_layout.is_valid() || !c_layout.is_valid() || count < 0 || alpha == nullptr ||
      beta == nullptr) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const ScalarType dtype = dtype_of(c_type, compute);
  if (dtype == ScalarType::Undefined || a_type != c_type || b_type != c_type) return CUBLAS_STATUS_NOT_SUPPORTED;
  // With k = 0, cuBLAS too has been seen to leave C unwritten.
  if (m == 0 || n == 0 || k == 0 || count == 0) return CUBLAS_STATUS_SUCCESS;

  Queue& queue = queue_of(handle->stream);
  const int device = handle->device;
  if (device != current_device || queue.device() != device)
    fault("a cuBLAS handle of device {} is used on another", device);
  if (isReducedFloatingType(dtype) && handle->may_reduce_in_half) fault("cuBLAS would be free to sum in 16 bits");
  if (count > 1 && c_stride < c_layout.extent(1)) fault("the results of a batch of products overlap");
  const Product product{a_layout,
                        b_layout,
                        c_layout,
                        {a, a_layout.extent(count), dtype, device, "cuBLAS's A"},
                        {b, b_layout.extent(count), dtype, device, "cuBLAS's B"},
                        {c, c_layout.extent(count), dtype, device, "cuBLAS's C"},
                        factor_at(alpha, compute),
                        factor_at(beta, compute),
                        compute == CUBLAS_COMPUTE_32F_FAST_TF32};
  queue.submit([product, count] {
    for (int64_t matrix = 0; matrix < count; ++matrix) product.run(matrix);
  });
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
