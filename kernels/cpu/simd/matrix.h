#pragma once

#include <wick/tensor.h>

#include "kernels/cpu/simd/gemm/gemm.h"

namespace wick::cpu::WICK_SIMD {

/// What is added to a product, and the factors of both.
struct Epilogue {
  /// Undefined, or a tensor that broadcasts to the result.
  Tensor addend;
  Scalar beta = 1;
  Scalar alpha = 1;
  /// Only for a float32 product that has terms and several columns, and whose alpha is not 0.
  const FinishMatrix* finish = nullptr;
};

/// Sets `out` to beta * addend.
void start_from_addend(const Tensor& out, const Epilogue& epilogue);

/// Whether the addend is a row that the tiles can add as they store their sums.
bool is_fused_bias(const Epilogue& epilogue, const MatrixProduct& product);

/// `b` is read as `b_spec` describes it, so that `linear` need not create a transposed view.
void multiply(const Tensor& out, const Tensor& a, const Tensor& b, const TensorSpec& b_spec, const Epilogue& epilogue);

inline TensorSpec transposed(TensorSpec matrix) {
  std::swap(matrix.sizes[0], matrix.sizes[1]);
  std::swap(matrix.strides[0], matrix.strides[1]);
  return matrix;
}

}  // namespace wick::cpu::WICK_SIMD
