#pragma once

#include <wick/dispatch/op.h>

// Views have no kernels. Their arguments are those of the public functions, negative dimensions included.

namespace wick::ops {

extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef sizes)> view, expand;
extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef dims)> permute, squeeze;
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim)> unsqueeze;
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim0, int64_t dim1)> transpose;
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim, int64_t start, int64_t end, int64_t step)> slice;
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim, int64_t index)> select;
extern WICK_API Op<Tensor(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2)> diagonal;
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim, int64_t size, int64_t step)> unfold;
extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef sizes, IntArrayRef strides, int64_t offset)> as_strided;
extern WICK_API Op<Tensor(const Tensor& self)> detach;
extern WICK_API Op<Tensor(const Tensor& self, ScalarType dtype)> view_dtype;

}  // namespace wick::ops
