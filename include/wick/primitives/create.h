#pragma once

#include <wick/dispatch/op.h>

namespace wick::ops {

extern WICK_API Op<Tensor(const TensorSpec& spec, Device device)> empty;

extern WICK_API Op<Tensor(const TensorSpec& spec, Device device, const Scalar& value)> fill;

/// Element i is start + i * step: in int64 if both are integers, and otherwise in float64.
extern WICK_API Op<Tensor(int64_t count, ScalarType dtype, Device device, const Scalar& start, const Scalar& step)>
    arange;

/// In float64, the first half counting from `start` and the second from `end`, so that both ends are exact.
extern WICK_API Op<Tensor(int64_t count, ScalarType dtype, Device device, double start, double end)> linspace;

}  // namespace wick::ops
