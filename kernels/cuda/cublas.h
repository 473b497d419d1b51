#pragma once

#include <wick/tensor.h>

namespace wick::gpu {

/// out = alpha * a b + beta * out, for batches of floating matrices with any strides. `out` is contiguous, and is not
/// read if `beta` is 0. No size is 0.
void gemm(const Tensor& out, const Tensor& a, const Tensor& b, double alpha, double beta);

}  // namespace wick::gpu
