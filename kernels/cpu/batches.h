#pragma once

#include "kernels/cpu/dense_operands.h"
#include "src/common/pieces.h"

namespace wick::cpu {

/// `for_each_piece` for a kernel whose `DenseInput` and `DenseOutput` would convert the first tensor. One of float32 or
/// float64 needs no such copy, and is visited whole.
inline void for_each_batch(TensorList tensors, IntArrayRef whole, FunctionRef<void(TensorList)> visit) {
  if (tensors[0].scalar_type() == kFloat || tensors[0].scalar_type() == kDouble) return visit(tensors);
  for_each_piece(tensors, whole, visit);
}

/// What to keep whole of [N, C, H, W], so that the pieces of a result are dense.
inline Dims whole_images(const Tensor& images, MemoryFormat format) {
  return {0, format == MemoryFormat::Contiguous && images.is_contiguous() ? 0 : 1, 1, 1};
}

}  // namespace wick::cpu
