// Stand-ins for cuBLASLt's products. The algorithm that the heuristics suggest relies on all that the caller declared,
// and takes every liberty that the caller left it.

#include <cublasLt.h>

#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/gemm.h"
#include "tests/cuda_sim/machine.h"

#include <array>
#include <bit>
#include <cstring>

using namespace wick::sim;

namespace {

struct LtOperation : cublasLtMatmulDescOpaque_t {
  cublasComputeType_t compute{};
  cudaDataType scale_type{};
  int32_t transa = CUBLAS_OP_N;
  int32_t transb = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
};

struct LtLayout : cublasLtMatrixLayoutOpaque_t {
  Gemm::Matrices matrices(const void* address, int32_t operation) const {
    if (operation == CUBLAS_OP_N) return {address, type, {rows, columns, leading, stride, false}};
    return {address, type, {columns, rows, leading, stride, true}};
  }

  cudaDataType type{};
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t leading = 0;
  int32_t count = 1;
  int64_t stride = 0;
};

/// What an algorithm needs, and may do.
struct LtDemands {
  uint64_t workspace_bytes = 0;
  uint32_t reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK;
  /// Of A, B, C and D.
  std::array<uint32_t, 4> alignments{256, 256, 256, 256};
};
static_assert(sizeof(LtDemands) <= sizeof(cublasLtMatmulAlgo_t));

struct LtPreference : cublasLtMatmulPreferenceOpaque_t {
  LtDemands limits;
};

/// No preference covers the bias, and kernels have been seen to fault on one that is less aligned.
constexpr size_t kLtBiasAlignment = 16;
/// The workspace that the suggested algorithm takes, if it may.
constexpr uint64_t kLtWorkspaceBytes = 1024;

template <class T>
cublasStatus_t assign_attribute(T& attribute, const void* value, size_t nbytes) {
  if (value == nullptr || nbytes != sizeof(T)) return CUBLAS_STATUS_INVALID_VALUE;
  attribute = *static_cast<const T*>(value);
  return CUBLAS_STATUS_SUCCESS;
}

/// A product that is described, but has no operands yet.
struct LtProblem {
  LtProblem(cublasLtMatmulDesc_t operation_descriptor, cublasLtMatrixLayout_t a_layout, cublasLtMatrixLayout_t b_layout,
            cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout)
      : operation(*static_cast<LtOperation*>(operation_descriptor)),
        a(*static_cast<LtLayout*>(a_layout)),
        b(*static_cast<LtLayout*>(b_layout)),
        d(*static_cast<LtLayout*>(d_layout)) {
    if (c_layout != d_layout) fault("cuBLASLt's stand-in needs one layout for C and D");
  }

  bool has_bias() const { return operation.epilogue == CUBLASLT_EPILOGUE_BIAS; }

  Gemm on(const void* a_data, const void* b_data, const void* d_data) const {
    return {.a = a.matrices(a_data, operation.transa),
            .b = b.matrices(b_data, operation.transb),
            .c = d.matrices(d_data, CUBLAS_OP_N),
            .count = d.count,
            .compute = operation.compute,
            .bias = has_bias() ? operation.bias : nullptr};
  }

  cublasStatus_t status() const {
    if (a.count != d.count || b.count != d.count || (has_bias() && operation.bias == nullptr))
      return CUBLAS_STATUS_INVALID_VALUE;
    const cudaDataType scale_type = operation.compute == CUBLAS_COMPUTE_64F ? CUDA_R_64F : CUDA_R_32F;
    if (operation.scale_type != scale_type || (!has_bias() && operation.epilogue != CUBLASLT_EPILOGUE_DEFAULT))
      return CUBLAS_STATUS_NOT_SUPPORTED;
    return on(nullptr, nullptr, nullptr).status();
  }

  LtOperation operation;
  LtLayout a;
  LtLayout b;
  LtLayout d;
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* operation, cublasComputeType_t compute,
                                        cudaDataType_t scale_type) {
  *operation = new LtOperation{{}, compute, scale_type};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) {
  delete static_cast<LtOperation*>(operation);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t descriptor, cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t nbytes) {
  auto& operation = *static_cast<LtOperation*>(descriptor);
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSA) return assign_attribute(operation.transa, value, nbytes);
  if (attribute == CUBLASLT_MATMUL_DESC_TRANSB) return assign_attribute(operation.transb, value, nbytes);
  if (attribute == CUBLASLT_MATMUL_DESC_EPILOGUE) return assign_attribute(operation.epilogue, value, nbytes);
  if (attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER) return assign_attribute(operation.bias, value, nbytes);
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  *layout = new LtLayout{{}, type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), leading};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  delete static_cast<LtLayout*>(layout);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t descriptor,
                                                cublasLtMatrixLayoutAttribute_t attribute, const void* value,
                                                size_t nbytes) {
  auto& layout = *static_cast<LtLayout*>(descriptor);
  if (attribute == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) return assign_attribute(layout.count, value, nbytes);
  if (attribute == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) return assign_attribute(layout.stride, value, nbytes);
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  *preference = new LtPreference{};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  delete static_cast<LtPreference*>(preference);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute, const void* value,
                                                    size_t nbytes) {
  LtDemands& limits = static_cast<LtPreference*>(preference)->limits;
  if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
    return assign_attribute(limits.workspace_bytes, value, nbytes);
  if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK)
    return assign_attribute(limits.reduction_schemes, value, nbytes);
  if (attribute >= CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES &&
      attribute <= CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES)
    return assign_attribute(limits.alignments[attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES], value, nbytes);
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a_layout, cublasLtMatrixLayout_t b_layout,
                                              cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int* found) {
  *found = 0;
  LtDemands demands = static_cast<LtPreference*>(preference)->limits;
  if (wanted <= 0 || !std::ranges::all_of(demands.alignments, [](uint32_t each) { return std::has_single_bit(each); }))
    return CUBLAS_STATUS_INVALID_VALUE;
  const cublasStatus_t status = LtProblem(operation, a_layout, b_layout, c_layout, d_layout).status();
  if (status != CUBLAS_STATUS_SUCCESS) return status;
  if (setting("WICK_SIM_NO_LT_HEURISTIC", 0) != 0) return CUBLAS_STATUS_NOT_SUPPORTED;
  demands.workspace_bytes = std::min(demands.workspace_bytes, kLtWorkspaceBytes);
  results[0] = {};
  results[0].workspaceSize = demands.workspace_bytes;
  std::memcpy(&results[0].algo, &demands, sizeof(demands));
  *found = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  const auto lock = lock_machine();
  const LtProblem problem(operation, a_layout, b_layout, c_layout, d_layout);
  if (problem.status() != CUBLAS_STATUS_SUCCESS) return problem.status();
  if (algorithm == nullptr) fault("cuBLASLt would run its heuristics in each call, with no limit on the algorithm");
  if (c != d) fault("cuBLASLt's stand-in needs C to be D");
  LtDemands demands;
  std::memcpy(static_cast<void*>(&demands), algorithm, sizeof(demands));
  if (alpha == nullptr || beta == nullptr || workspace_bytes < demands.workspace_bytes ||
      !is_aligned(workspace, kWorkspaceAlignment)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (setting("WICK_SIM_NO_LT_MATMUL", 0) != 0) return CUBLAS_STATUS_NOT_SUPPORTED;

  Gemm gemm = problem.on(a, b, d);
  const std::array<const void*, 4> operands{a, b, c, d};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!is_aligned(operands[i], demands.alignments[i]))
      fault("cuBLASLt's {} lacks the alignment of {} bytes that was declared", "ABCD"[i], demands.alignments[i]);
  }
  if (!is_aligned(gemm.bias, kLtBiasAlignment)) fault("cuBLASLt's bias is misaligned");
  if (gemm.bias == d) fault("cuBLASLt's bias is also its result");
  const bool may_round_parts = (demands.reduction_schemes & ~uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE}) != 0;
  if (may_round_parts && (problem.d.type == CUDA_R_16F || problem.d.type == CUDA_R_16BF))
    fault("cuBLASLt would be free to sum in 16 bits");
  gemm.alpha = alpha;
  gemm.beta = beta;
  gemm.workspace = workspace;
  gemm.workspace_bytes = workspace_bytes;
  gemm.submit(reinterpret_cast<cublasHandle_t>(handle)->device, stream);
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
