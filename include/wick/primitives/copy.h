#pragma once

#include <wick/dispatch/op.h>

namespace wick::ops {

/// The elements of `source`, broadcast to the sizes in `spec` and cast to its dtype.
extern WICK_API Op<Tensor(const Tensor& source, const TensorSpec& spec)> copy;

/// A dense tensor's bytes on another device. `register_backend` gives it its kernel.
extern WICK_API Op<Tensor(const Tensor& source, Device device, bool non_blocking)> transfer;

/// The tensors have one rank, and any dtypes. `dim` is not negative.
extern WICK_API Op<Tensor(TensorList tensors, int64_t dim)> cat;

}  // namespace wick::ops
