#pragma once

#include <wick/dispatch/op.h>

// Indices are int64 or int32, and `dim` is not negative. A kernel throws if an index is out of range, before it writes.
// Values have the dtype of `self`. An update in place touches no element but those that it names, so that threads may
// update different parts of one tensor.

namespace wick::ops {

/// How values meet the elements that are there. Of several that are assigned to one element, any may stay.
enum class Put : int8_t { Assign, Add, Multiply };

/// `index` has the rank of `self`, and is no larger outside `dim`.
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim, const Tensor& index)> gather;

/// `self` after putting `values`, of the sizes of `index`, where `gather` reads.
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values, Put put)> scatter;

/// The `indices`, broadcast together, select in the dimensions from `dim` on, and theirs take the place of those.
/// If `wraps`, a negative one counts from the end.
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim, TensorList indices, bool wraps)> index;

/// `self` after putting `values`, which are broadcast, where `index` reads.
extern WICK_API
    Op<Tensor(const Tensor& self, int64_t dim, TensorList indices, bool wraps, const Tensor& values, Put put)>
        index_put;

/// `self`, with the 0-dim `value` where the bool `mask`, which is broadcast, holds.
extern WICK_API Op<Tensor(const Tensor& self, const Tensor& mask, const Tensor& value)> masked_fill;

/// `index` in the first dimension of a matrix. The last two arguments bear on the gradient alone.
extern WICK_API Op<Tensor(const Tensor& weight, const Tensor& indices, int64_t padding_idx, bool scale_grad_by_freq)>
    embedding;

/// The row-major positions of the first `count` true elements of a bool tensor, and -1 for any that it lacks.
extern WICK_API Op<Tensor(const Tensor& mask, int64_t count)> true_positions;

}  // namespace wick::ops
