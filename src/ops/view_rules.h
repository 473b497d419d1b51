#pragma once

#include <wick/core/tensor_spec.h>

// The arithmetic of views: from the sizes, strides and offset of a tensor to those of a view of it.

namespace wick::views {

/// `sizes`, with a -1 replaced by whatever gives `count` elements. Throws unless they have that many.
Dims infer_sizes(IntArrayRef sizes, int64_t count);

/// The elements in the same order with other sizes, if strides can describe that.
optional<TensorSpec> try_view(const TensorSpec& self, IntArrayRef sizes);

TensorSpec view(const TensorSpec& self, IntArrayRef sizes);
TensorSpec view_dtype(const TensorSpec& self, ScalarType dtype);
TensorSpec view_as_real(const TensorSpec& self);
TensorSpec view_as_complex(const TensorSpec& self);
TensorSpec expand(const TensorSpec& self, IntArrayRef sizes);
TensorSpec permute(const TensorSpec& self, IntArrayRef dims);
TensorSpec squeeze(const TensorSpec& self, IntArrayRef dims);
TensorSpec unsqueeze(const TensorSpec& self, int64_t dim);
TensorSpec transpose(const TensorSpec& self, int64_t dim0, int64_t dim1);
TensorSpec slice(const TensorSpec& self, int64_t dim, int64_t start, int64_t end, int64_t step);
TensorSpec select(const TensorSpec& self, int64_t dim, int64_t index);
TensorSpec diagonal(const TensorSpec& self, int64_t offset, int64_t dim1, int64_t dim2);
TensorSpec unfold(const TensorSpec& self, int64_t dim, int64_t size, int64_t step);

}  // namespace wick::views
