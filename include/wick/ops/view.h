#pragma once

#include <wick/tensor.h>

// Views share their elements with `self`. A negative dimension or index counts from the end.

namespace wick {

/// The same elements in the same order with other sizes, one of which may be -1. It copies if no view will do.
WICK_API Tensor reshape(const Tensor& self, IntArrayRef sizes);

/// Merges the dimensions from `start_dim` to `end_dim`, as `reshape` would.
WICK_API Tensor flatten(const Tensor& self, int64_t start_dim = 0, int64_t end_dim = -1);

/// Splits a dimension into several, one of which may be -1.
WICK_API Tensor unflatten(const Tensor& self, int64_t dim, IntArrayRef sizes);

/// Removes the dimensions of size 1, or those of them that are named.
WICK_API Tensor squeeze(const Tensor& self);
WICK_API Tensor squeeze(const Tensor& self, int64_t dim);
WICK_API Tensor squeeze(const Tensor& self, IntArrayRef dims);

/// Inserts a dimension of size 1.
WICK_API Tensor unsqueeze(const Tensor& self, int64_t dim);

/// Reorders the dimensions: the i-th of the result is `dims[i]` of `self`.
WICK_API Tensor permute(const Tensor& self, IntArrayRef dims);

/// Swaps two dimensions.
WICK_API Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1);

/// Transposes a matrix, and leaves a vector or a number as it is.
WICK_API Tensor t(const Tensor& self);

/// Moves dimensions to new positions. The others keep their order.
WICK_API Tensor movedim(const Tensor& self, int64_t source, int64_t destination);
WICK_API Tensor movedim(const Tensor& self, IntArrayRef source, IntArrayRef destination);

/// The same as `Tensor::expand`.
WICK_API Tensor broadcast_to(const Tensor& self, IntArrayRef sizes);

/// `length` positions of a dimension, from `start` on.
WICK_API Tensor narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length);
WICK_API Tensor narrow(const Tensor& self, int64_t dim, const Tensor& start, int64_t length);

/// Every `step`-th position of a dimension in [start, end). Bounds beyond the dimension are clamped.
WICK_API Tensor slice(const Tensor& self, int64_t dim = 0, optional<int64_t> start = nullopt,
                      optional<int64_t> end = nullopt, int64_t step = 1);

/// One position of a dimension, which the result lacks.
WICK_API Tensor select(const Tensor& self, int64_t dim, int64_t index);

/// Cuts a dimension into pieces of `size` (the last may be shorter), or of the given sizes.
WICK_API std::vector<Tensor> split(const Tensor& self, int64_t size, int64_t dim = 0);
WICK_API std::vector<Tensor> split(const Tensor& self, IntArrayRef sizes, int64_t dim = 0);
WICK_API std::vector<Tensor> split_with_sizes(const Tensor& self, IntArrayRef sizes, int64_t dim = 0);

/// Cuts a dimension into at most `chunks` pieces, all but the last of one size.
WICK_API std::vector<Tensor> chunk(const Tensor& self, int64_t chunks, int64_t dim = 0);

/// `select` at every position of a dimension.
WICK_API std::vector<Tensor> unbind(const Tensor& self, int64_t dim = 0);

/// Replaces two dimensions by their diagonal, which comes last. A positive `offset` lies above the main diagonal.
WICK_API Tensor diagonal(const Tensor& self, int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1);

/// Any view of the storage of `self`. The offset counts from the start of the storage, and defaults to that of `self`.
WICK_API Tensor as_strided(const Tensor& self, IntArrayRef sizes, IntArrayRef strides,
                           optional<int64_t> storage_offset = nullopt);

/// The same elements, outside the autograd graph.
WICK_API Tensor detach(const Tensor& self);
inline Tensor& detach_(const Tensor& self) { return self.detach_(); }

}  // namespace wick
