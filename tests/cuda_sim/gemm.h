#pragma once

#include <cublas_v2.h>

#include "tests/cuda_sim/queues.h"

#include <algorithm>

// What the stand-ins for cuBLAS and cuBLASLt share.

struct cublasContext {
  int device;
  cudaStream_t stream = nullptr;
  bool may_reduce_in_half = true;
  void* workspace = nullptr;
  size_t workspace_bytes = 0;
};

namespace wick::sim {

inline constexpr size_t kWorkspaceAlignment = 256;

inline bool is_aligned(const void* address, size_t bytes) { return reinterpret_cast<uintptr_t>(address) % bytes == 0; }

/// A batch of column-major matrices, each [rows, columns] once it is transposed as asked.
struct MatrixLayout {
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

/// C = alpha * A B + beta * C + bias, for a batch of matrices.
struct Gemm {
  struct Matrices {
    const void* data;
    cudaDataType type;
    MatrixLayout layout;
  };

  /// Whether the manual allows these sizes and types, and if not, what cuBLAS returns.
  cublasStatus_t status() const;
  /// Queues it for a handle of `device`. Faults if it does not lie in that device's memory, or if the workspace turns
  /// out to be in use by another stream.
  void submit(int device, cudaStream_t stream) const;

  Matrices a;
  Matrices b;
  Matrices c;
  int64_t count;
  cublasComputeType_t compute;
  const void* alpha = nullptr;
  const void* beta = nullptr;
  /// Null, or an element for each row of C.
  const void* bias = nullptr;
  void* workspace = nullptr;
  size_t workspace_bytes = 0;
};

}  // namespace wick::sim
