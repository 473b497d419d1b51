#pragma once

#include <wick/core/tensor_spec.h>

namespace wick {

/// The stride of a tensor along one of `rank` dimensions that it broadcasts to.
inline int64_t stride_along(const TensorSpec& tensor, int64_t dim, int64_t rank) {
  const int64_t own = dim - (rank - tensor.dim());
  return own < 0 || tensor.sizes[own] == 1 ? 0 : tensor.strides[own];
}

}  // namespace wick
