#pragma once

#include <wick/dispatch/op.h>

// NaN counts as larger than infinity.

namespace wick::ops {

/// The first `count` values of a stable sort along `dim`, which is not negative, and their int64 indices.
extern WICK_API Op<std::tuple<Tensor, Tensor>(const Tensor& self, int64_t dim, bool descending, int64_t count)> sort;

/// For each value, how many elements of its row of `sorted` are less than it or, if `right`, not greater. Both have one
/// dtype, and `sorted` is a vector or has the sizes of `values` up to the last dimension.
extern WICK_API Op<Tensor(const Tensor& sorted, const Tensor& values, bool right)> searchsorted;

}  // namespace wick::ops
