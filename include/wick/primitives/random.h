#pragma once

#include <wick/dispatch/op.h>

// Each output is contiguous, and its elements come from consecutive Philox counters.

namespace wick::ops {

using RandomRealOp = Op<Tensor(IntArrayRef sizes, ScalarType dtype, Device device, double, double, const Generator&)>;

/// The two reals are the ends of [from, to).
extern WICK_API RandomRealOp uniform;

/// The two reals are the mean and the standard deviation.
extern WICK_API RandomRealOp normal;

extern WICK_API
    Op<Tensor(IntArrayRef sizes, ScalarType dtype, Device device, int64_t low, int64_t high, const Generator&)>
        randint;

/// Bools that are true with probability `p`.
extern WICK_API Op<Tensor(IntArrayRef sizes, Device device, double p, const Generator&)> bernoulli;

}  // namespace wick::ops
