#pragma once

#include <wick/tensor.h>

// Products of batches of floating matrices with any strides. `out` is contiguous, and no size is 0.

namespace wick::gpu {

/// out = alpha * a b + beta * out, where `out` is not read if `beta` is 0. It has the operands' dtype, or may be
/// float32 if they have 16 bits.
void gemm(const Tensor& out, const Tensor& a, const Tensor& b, double alpha, double beta);

/// out = alpha * a b + bias in one launch, where the vector `bias` is added to each row. All have one dtype. Returns
/// false, and leaves `out` alone, if cuBLASLt has no algorithm for the product.
bool gemm_with_bias(const Tensor& out, const Tensor& a, const Tensor& b, double alpha, const Tensor& bias);

}  // namespace wick::gpu
