#pragma once

#include <wick/tensor.h>

namespace wick {

/// A copy, by default with its dimensions in the same order in memory.
WICK_API Tensor clone(const Tensor& self, optional<MemoryFormat> format = nullopt);

/// This CPU tensor if it is pinned, and otherwise a copy that is.
WICK_API Tensor pin_memory(const Tensor& self);

/// Joins tensors along a dimension, in which alone their sizes may differ. Their dtypes are promoted.
WICK_API Tensor cat(TensorList tensors, int64_t dim = 0);
WICK_API Tensor& cat_out(Tensor& out, TensorList tensors, int64_t dim = 0);

/// Joins tensors of equal sizes along a new dimension.
WICK_API Tensor stack(TensorList tensors, int64_t dim = 0);
WICK_API Tensor& stack_out(Tensor& out, TensorList tensors, int64_t dim = 0);

}  // namespace wick
