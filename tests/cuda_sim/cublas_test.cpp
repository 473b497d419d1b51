// Plain calls of cuBLAS, each right and then with a fault, to show that the stand-ins tell them apart.

#include <cublasLt.h>
#include <cublas_v2.h>
#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace wick::sim {
namespace {

/// Multiplies a matrix of 3 by 2 and a column.
class PlantedCublasFaultDeathTest : public testing::Test {
 protected:
  using Column = std::array<float, 3>;
  static constexpr size_t kWorkspaceBytes = size_t{32} << 20;
  static constexpr float kOne = 1;
  static constexpr float kZero = 0;

  void SetUp() override { cublasCreate(&handle); }

  void TearDown() override {
    cudaDeviceSynchronize();
    cublasDestroy(handle);
    for (void* each : allocations) cudaFree(each);
  }

  float* allocate(size_t nbytes) {
    EXPECT_EQ(cudaMalloc(&allocations.emplace_back(), nbytes), cudaSuccess);
    return static_cast<float*>(allocations.back());
  }

  float* upload(const std::vector<float>& values) {
    float* const data = allocate(values.size() * sizeof(float));
    cudaMemcpyAsync(data, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    return data;
  }

  Column result(cudaStream_t stream = nullptr) const {
    Column values{};
    cudaMemcpyAsync(values.data(), c, sizeof(values), cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return values;
  }

  cublasStatus_t multiply(int64_t lda = 3, int64_t ldb = 2) const {
    return cublasGemmEx_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, 3, 1, 2, &kOne, a, CUDA_R_32F, lda, b, CUDA_R_32F, ldb,
                           &kZero, c, CUDA_R_32F, 3, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  }

  /// Leaves all preferences at their defaults.
  cublasStatus_t multiply_with_bias(const float* column, const void* bias, cudaDataType type = CUDA_R_32F) const {
    auto* const light = reinterpret_cast<cublasLtHandle_t>(handle);
    const uint32_t epilogue = CUBLASLT_EPILOGUE_BIAS;
    cublasLtMatmulDesc_t operation = nullptr;
    cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof(epilogue));
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, static_cast<const void*>(&bias),
                                   sizeof(bias));
    std::array<cublasLtMatrixLayout_t, 3> layouts{};
    auto& [a_layout, b_layout, c_layout] = layouts;
    cublasLtMatrixLayoutCreate(&a_layout, type, 3, 2, 3);
    cublasLtMatrixLayoutCreate(&b_layout, type, 2, 1, 2);
    cublasLtMatrixLayoutCreate(&c_layout, type, 3, 1, 3);
    cublasLtMatmulPreference_t preference = nullptr;
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    cublasLtMatmulAlgoGetHeuristic(light, operation, a_layout, b_layout, c_layout, c_layout, preference, 1, &best,
                                   &found);
    const cublasStatus_t status = cublasLtMatmul(light, operation, &kOne, a, a_layout, column, b_layout, &kZero, c,
                                                 c_layout, c, c_layout, &best.algo, nullptr, 0, nullptr);
    cublasLtMatmulPreferenceDestroy(preference);
    for (cublasLtMatrixLayout_t layout : layouts) cublasLtMatrixLayoutDestroy(layout);
    cublasLtMatmulDescDestroy(operation);
    return status;
  }

  std::vector<void*> allocations;
  cublasHandle_t handle = nullptr;
  float* a = upload({1, 2, 3, 4, 5, 6});
  float* b = upload({1, 10, 100});
  float* c = upload({0, 0, 0});
  float* workspace = allocate(kWorkspaceBytes);
};

TEST_F(PlantedCublasFaultDeathTest, AWrongLeadingDimension) {
  cublasSetWorkspace(handle, workspace, kWorkspaceBytes);
  EXPECT_EQ(multiply(), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(result(), (Column{41, 52, 63}));
  EXPECT_EQ(multiply(2, 2), CUBLAS_STATUS_INVALID_VALUE);
  // B has one column, so its leading dimension is never used. The manual binds it all the same.
  EXPECT_EQ(multiply(3, 1), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_DEATH(multiply(4, 2), "cuBLAS's A overruns");
}

TEST_F(PlantedCublasFaultDeathTest, AMissingWorkspace) {
  EXPECT_DEATH(multiply(), "a workspace of 0 bytes");
  EXPECT_EQ(cublasSetWorkspace(handle, workspace + 4, 1024), CUBLAS_STATUS_INVALID_VALUE);
  cublasSetWorkspace(handle, workspace, kWorkspaceBytes);
  cublasSetStream(handle, nullptr);
  EXPECT_DEATH(multiply(), "a workspace of 0 bytes");
}

TEST_F(PlantedCublasFaultDeathTest, AWorkspaceThatTwoStreamsShare) {
  cudaStream_t side = nullptr;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  const auto on_both_streams = [&](void* second_workspace) {
    cublasSetStream(handle, nullptr);
    cublasSetWorkspace(handle, workspace, kWorkspaceBytes);
    multiply();
    cublasSetStream(handle, side);
    cublasSetWorkspace(handle, second_workspace, kWorkspaceBytes);
    multiply();
    return result(side);
  };
  EXPECT_EQ(on_both_streams(allocate(kWorkspaceBytes)), (Column{41, 52, 63}));
  EXPECT_DEATH(on_both_streams(workspace), "two streams share a workspace");
}

TEST_F(PlantedCublasFaultDeathTest, AnAlignmentOrAPrecisionThatWasNotDeclared) {
  EXPECT_EQ(multiply_with_bias(b, a), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(result(), (Column{42, 54, 66}));
  EXPECT_EQ(multiply_with_bias(b, nullptr), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_DEATH(multiply_with_bias(b + 1, a), "B lacks the alignment of 256 bytes");
  EXPECT_DEATH(multiply_with_bias(b, a + 1), "bias is misaligned");
  EXPECT_DEATH(multiply_with_bias(b, a, CUDA_R_16BF), "free to sum in 16 bits");
}

}  // namespace
}  // namespace wick::sim
