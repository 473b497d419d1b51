#include "kernels/cuda/cublas/bias_epilogue.h"

#include <cublasLt.h>

#include "kernels/cuda/cublas/handle.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "kernels/cuda/runtime/streams.h"

#include <map>
#include <memory>
#include <optional>

namespace wick::gpu {
namespace {

struct DestroyLtDescriptor {
  void operator()(cublasLtMatmulDesc_t operation) const { cublasLtMatmulDescDestroy(operation); }
  void operator()(cublasLtMatrixLayout_t layout) const { cublasLtMatrixLayoutDestroy(layout); }
  void operator()(cublasLtMatmulPreference_t preference) const { cublasLtMatmulPreferenceDestroy(preference); }
};
using LtOperation = std::unique_ptr<cublasLtMatmulDescOpaque_t, DestroyLtDescriptor>;
using LtLayout = std::unique_ptr<cublasLtMatrixLayoutOpaque_t, DestroyLtDescriptor>;
using LtPreference = std::unique_ptr<cublasLtMatmulPreferenceOpaque_t, DestroyLtDescriptor>;

// cuBLASLt's header gives each attribute's type, and a value of another size is refused.

template <class T>
void set_attribute(const LtOperation& operation, cublasLtMatmulDescAttributes_t attribute, T value) {
  require_cublas_success(
      cublasLtMatmulDescSetAttribute(operation.get(), attribute, static_cast<const void*>(&value), sizeof(T)),
      "describe a product");
}

template <class T>
void set_attribute(const LtLayout& layout, cublasLtMatrixLayoutAttribute_t attribute, T value) {
  require_cublas_success(cublasLtMatrixLayoutSetAttribute(layout.get(), attribute, &value, sizeof(T)),
                         "describe a matrix");
}

template <class T>
void set_attribute(const LtPreference& preference, cublasLtMatmulPreferenceAttributes_t attribute, T value) {
  require_cublas_success(cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof(T)),
                         "limit its algorithms");
}

LtOperation lt_operation_of(const BiasedProduct& product) {
  cublasLtMatmulDesc_t raw = nullptr;
  const cudaDataType_t scale_type = product.type == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F;
  require_cublas_success(cublasLtMatmulDescCreate(&raw, product.compute, scale_type), "describe a product");
  LtOperation operation(raw);
  set_attribute<int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSA, product.a.operation);
  set_attribute<int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSB, product.b.operation);
  set_attribute<uint32_t>(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
  return operation;
}

LtLayout lt_layout_of(const BiasedProduct& product, const BiasedProduct::Matrix& matrix) {
  cublasLtMatrixLayout_t raw = nullptr;
  require_cublas_success(cublasLtMatrixLayoutCreate(&raw, product.type, matrix.rows, matrix.columns, matrix.leading),
                         "describe a matrix");
  LtLayout layout(raw);
  if (product.count > 1) {
    set_attribute<int32_t>(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, product.count);
    set_attribute<int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, matrix.stride);
  }
  return layout;
}

LtPreference lt_preference_for(const BiasedProduct& product) {
  cublasLtMatmulPreference_t raw = nullptr;
  require_cublas_success(cublasLtMatmulPreferenceCreate(&raw), "limit its algorithms");
  LtPreference preference(raw);
  set_attribute<uint64_t>(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                          for_this_thread<CublasHandle>().workspace_bytes);
  set_attribute<uint32_t>(preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, product.a.alignment);
  set_attribute<uint32_t>(preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, product.b.alignment);
  set_attribute<uint32_t>(preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, product.d.alignment);
  set_attribute<uint32_t>(preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, product.d.alignment);
  if (product.type == CUDA_R_16F || product.type == CUDA_R_16BF) {
    // The other schemes round the parts of a split sum to the result's type.
    set_attribute<uint32_t>(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                            CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
  }
  return preference;
}

/// A handle of cuBLAS contains one of cuBLASLt, and the manual allows this cast.
cublasLtHandle_t lt_handle() { return reinterpret_cast<cublasLtHandle_t>(for_this_thread<CublasHandle>().raw); }

/// The descriptors of a product, and the algorithm that the heuristics suggest for it. All of it is in host memory, so
/// it may be destroyed while its kernels are queued or in a graph.
class EpiloguePlan {
 public:
  EpiloguePlan(const BiasedProduct& product, const void* bias)
      : operation_(lt_operation_of(product)),
        a_(lt_layout_of(product, product.a)),
        b_(lt_layout_of(product, product.b)),
        d_(lt_layout_of(product, product.d)) {
    // The heuristics may infer the bias's alignment from its address, so they see the least that a later call can have.
    const char* const least_aligned =
        static_cast<const char*>(bias) + (reinterpret_cast<uintptr_t>(bias) & kBiasAlignment ? 0 : kBiasAlignment);
    set_attribute<const void*>(operation_, CUBLASLT_MATMUL_DESC_BIAS_POINTER, least_aligned);
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    const cublasStatus_t status =
        cublasLtMatmulAlgoGetHeuristic(lt_handle(), operation_.get(), a_.get(), b_.get(), d_.get(), d_.get(),
                                       lt_preference_for(product).get(), 1, &best, &found);
    if (status == CUBLAS_STATUS_SUCCESS && found > 0 && best.state == CUBLAS_STATUS_SUCCESS) choice_ = best;
  }

  bool run(const BiasedOperands& operands) {
    if (!choice_) return false;
    // All of its bits are 0, so it serves as a float too. With this beta, C is not read.
    constexpr double kZero = 0;
    const Storage workspace = new_cublas_workspace(choice_->workspaceSize);
    set_attribute<const void*>(operation_, CUBLASLT_MATMUL_DESC_BIAS_POINTER, operands.bias);
    const cublasStatus_t status =
        cublasLtMatmul(lt_handle(), operation_.get(), operands.alpha, operands.a, a_.get(), operands.b, b_.get(),
                       &kZero, operands.d, d_.get(), operands.d, d_.get(), &choice_->algo, workspace.data(),
                       choice_->workspaceSize, handle_of(current_stream()));
    // The heuristics have been seen to suggest an algorithm that is then refused.
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) {
      choice_.reset();
      return false;
    }
    require_cublas_success(status, "multiply");
    return true;
  }

 private:
  LtOperation operation_;
  LtLayout a_;
  LtLayout b_;
  LtLayout d_;
  std::optional<cublasLtMatmulHeuristicResult_t> choice_;
};

}  // namespace

bool multiply_with_epilogue(const BiasedProduct& product, const BiasedOperands& operands) {
  // Varying lengths would add plans without end. Each takes about a kilobyte, and microseconds to make again.
  constexpr size_t kMostPlans = 8192;
  // Each call writes its bias into the plan, so threads do not share plans.
  auto& plans = for_this_thread<std::map<BiasedProduct, EpiloguePlan>>();
  if (plans.size() == kMostPlans) plans.clear();
  return plans.try_emplace(product, product, operands.bias).first->second.run(operands);
}

}  // namespace wick::gpu
