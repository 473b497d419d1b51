#pragma once

#include <wick/dispatch/op.h>

// An empty list of dimensions means all of them, and a negative one counts from the end. Results are contiguous.

namespace wick::ops {

using AccumulatingOp = Op<Tensor(const Tensor& self, IntArrayRef dims, bool keepdim, ScalarType dtype)>;
using ReducingOp = Op<Tensor(const Tensor& self, IntArrayRef dims, bool keepdim)>;
using SelectingOp = Op<std::tuple<Tensor, Tensor>(const Tensor& self, int64_t dim, bool keepdim)>;
using LocatingOp = Op<Tensor(const Tensor& self, int64_t dim, bool keepdim)>;

/// The sum or the mean, after converting each element to `dtype`.
extern WICK_API AccumulatingOp sum, mean;

/// The largest or smallest value, or NaN if there is one.
extern WICK_API ReducingOp amax, amin;

/// Whether all elements, or any, are non-zero. The result is uint8 for uint8 elements, and otherwise bool.
extern WICK_API ReducingOp all, any;

/// `amax` or `amin` over one dimension, and the int64 index at which that value first occurs.
extern WICK_API SelectingOp max_dim, min_dim;

/// Those indices alone.
extern WICK_API LocatingOp argmax, argmin;

/// The sum of the squared distances from the mean over `freedom`, or with `takes_root` the square root of that. It
/// keeps the reduced dimensions.
extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef dims, double freedom, bool takes_root)> var;

/// Running sums and products, after converting each element to `dtype`. Floats run in float64.
extern WICK_API Op<Tensor(const Tensor& self, int64_t dim, ScalarType dtype)> cumsum, cumprod;

/// What `check_range` demands of each element.
enum class Range : int8_t {
  /// From 0 to 1.
  Probability,
  /// At least 0.
  NotNegative,
  /// Above 0 and finite.
  TotalWeight,
};

/// Throws unless every element is in the range.
extern WICK_API Op<void(const Tensor& self, Range range)> check_range;

}  // namespace wick::ops
