#pragma once

#include "kernels/common/dense_operands.h"
#include "src/common/pieces.h"

namespace wick::cpu {

/// `for_each_piece` for a kernel whose `DenseInput` and `DenseOutput` would convert the first tensor. A float32 or
/// float64 tensor needs no conversion, so it is not cut into pieces.
inline void for_each_batch(TensorList tensors, IntArrayRef whole, FunctionRef<void(TensorList)> visit) {
  if (tensors[0].scalar_type() == kFloat || tensors[0].scalar_type() == kDouble) return visit(tensors);
  for_each_piece(tensors, whole, visit);
}

/// The dimensions of [N, C, H, W] that must not be cut, so that each piece of a result is dense.
inline Dims whole_images(const Tensor& images, MemoryFormat format) {
  return {0, format == MemoryFormat::Contiguous && images.is_contiguous() ? 0 : 1, 1, 1};
}

}  // namespace wick::cpu
