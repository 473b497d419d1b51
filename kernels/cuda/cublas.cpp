#include "kernels/cuda/cublas.h"

#include <cublas_v2.h>
#include <wick/dispatch/operator.h>

#include "kernels/cuda/cublas/bias_epilogue.h"
#include "kernels/cuda/cublas/handle.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "kernels/cuda/runtime/streams.h"
#include "src/core/visit_dtype.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wick::gpu {
namespace {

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

/// The largest power of two, up to the most that cuBLASLt asks for, that divides the address and the step in bytes.
uint32_t common_alignment(const void* address, int64_t step = 0) {
  constexpr uintptr_t kMostAsked = 256;
  return uint32_t{1} << std::countr_zero(reinterpret_cast<uintptr_t>(address) | static_cast<uintptr_t>(step) |
                                         kMostAsked);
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

  BiasedProduct::Matrix description() const {
    const bool is_transposed = operation == CUBLAS_OP_T;
    const int64_t stride = tensor.size(0) == 1 ? 0 : tensor.stride(0);
    return {.rows = tensor.size(is_transposed ? 1 : 2),
            .columns = tensor.size(is_transposed ? 2 : 1),
            .leading = leading,
            .stride = stride,
            .operation = operation,
            .alignment = common_alignment(tensor.data_ptr(), stride * tensor.element_size())};
  }

  Tensor tensor;
  cublasOperation_t operation = CUBLAS_OP_N;
  int64_t leading = 0;
};

void trace_product(const char* library, const Matrices& a, const Matrices& b, const char* epilogue = "") {
  if (!is_tracing()) return;
  const auto letter = [](const Matrices& matrices) { return matrices.operation == CUBLAS_OP_N ? 'N' : 'T'; };
  const bool is_tf32 = compute_type_of(a.tensor.scalar_type()) == CUBLAS_COMPUTE_32F_FAST_TF32;
  trace_algorithm(fmt::format("{} {}{}{}{}{}", library, letter(a), letter(b),
                              a.tensor.size(0) > 1 ? ", strided batch" : "", is_tf32 ? ", TF32" : "", epilogue));
}

}  // namespace

// The transpose of a product is the product of the transposes, in the other order. So cuBLAS is given `b` first.

void gemm(const Tensor& out, const Tensor& a, const Tensor& b, double alpha, double beta) {
  const Matrices first(b);
  const Matrices second(a);
  const int64_t count = out.size(0);
  const int64_t m = out.size(2);
  const int64_t n = out.size(1);
  const int64_t k = a.size(2);
  const cudaDataType_t type = cublas_type_of(a.scalar_type());
  const cudaDataType_t out_type = cublas_type_of(out.scalar_type());
  const cublasComputeType_t compute = compute_type_of(a.scalar_type());
  trace_product("cuBLAS", second, first);

  const CublasHandle& handle = for_this_thread<CublasHandle>();
  const Storage workspace = new_cublas_workspace(handle.workspace_bytes);
  // In this order, since setting the stream drops the workspace.
  require_cublas_success(cublasSetStream(handle.raw, handle_of(current_stream())), "use the stream");
  require_cublas_success(cublasSetWorkspace(handle.raw, workspace.data(), handle.workspace_bytes), "use a workspace");
  const cublasStatus_t status = visit_widened(out.scalar_type(), [&]<class T> {
    const auto product_factor = static_cast<T>(alpha);
    const auto out_factor = static_cast<T>(beta);
    if (count == 1) {
      return cublasGemmEx_64(handle.raw, first.operation, second.operation, m, n, k, &product_factor,
                             first.tensor.data_ptr(), type, first.leading, second.tensor.data_ptr(), type,
                             second.leading, &out_factor, out.data_ptr(), out_type, m, compute, CUBLAS_GEMM_DEFAULT);
    }
    return cublasGemmStridedBatchedEx_64(
        handle.raw, first.operation, second.operation, m, n, k, &product_factor, first.tensor.data_ptr(), type,
        first.leading, first.tensor.stride(0), second.tensor.data_ptr(), type, second.leading, second.tensor.stride(0),
        &out_factor, out.data_ptr(), out_type, m, m * n, count, compute, CUBLAS_GEMM_DEFAULT);
  });
  require_cublas_success(status, "multiply");
}

bool gemm_with_bias(const Tensor& out, const Tensor& a, const Tensor& b, double alpha, const Tensor& bias) {
  // cuBLASLt's kernels count in 32 bits, and only cuBLAS splits a larger product.
  if (!std::in_range<int32_t>(std::max({out.size(0), out.size(1), out.size(2), a.size(2)}))) return false;
  const Matrices first(b);
  const Matrices second(a);
  const BiasedProduct product{.a = first.description(),
                              .b = second.description(),
                              .d = Matrices(out).description(),
                              .count = static_cast<int32_t>(out.size(0)),
                              .type = cublas_type_of(out.scalar_type()),
                              .compute = compute_type_of(out.scalar_type())};
  const bool is_usable = bias.is_contiguous() && common_alignment(bias.data_ptr()) >= kBiasAlignment;
  const Tensor packed = is_usable ? bias : bias.clone(MemoryFormat::Contiguous);
  const bool has_run = visit_widened(out.scalar_type(), [&]<class T> {
    const auto factor = static_cast<T>(alpha);
    return multiply_with_epilogue(
        product, {&factor, first.tensor.data_ptr(), second.tensor.data_ptr(), packed.data_ptr(), out.data_ptr()});
  });
  if (has_run) trace_product("cuBLASLt", second, first, ", bias epilogue");
  return has_run;
}

}  // namespace wick::gpu
