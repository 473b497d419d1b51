#pragma once

#include <cublas_v2.h>

#include <compare>
#include <cstdint>

namespace wick::gpu {

/// cuBLASLt cannot be told how a bias is aligned, and some of its kernels load this many bytes of it at a time.
inline constexpr uint32_t kBiasAlignment = 16;

/// All that the choice of an algorithm depends on, for D = alpha * A B + bias in cuBLAS's column-major terms.
struct BiasedProduct {
  struct Matrix {
    auto operator<=>(const Matrix&) const = default;

    /// As it is stored, before `operation`.
    int64_t rows;
    int64_t columns;
    int64_t leading;
    /// From one matrix of the batch to the next.
    int64_t stride;
    cublasOperation_t operation;
    /// In bytes, of each matrix of the batch.
    uint32_t alignment;
  };

  auto operator<=>(const BiasedProduct&) const = default;

  Matrix a;
  Matrix b;
  Matrix d;
  int32_t count;
  cudaDataType_t type;
  cublasComputeType_t compute;
};

struct BiasedOperands {
  const void* alpha;
  const void* a;
  const void* b;
  const void* bias;
  void* d;
};

/// Queues the product by cuBLASLt on the current stream. Returns false if there is no algorithm for it.
bool multiply_with_epilogue(const BiasedProduct& product, const BiasedOperands& operands);

}  // namespace wick::gpu
