#pragma once

#include <wick/dispatch/op.h>

// The tensors have one dtype, which is not bool. The result is contiguous.

namespace wick::ops {

/// The public `matmul`, in all of its rank cases. `mm`, `bmm`, `mv` and `dot` are this operator.
extern WICK_API Op<Tensor(const Tensor& self, const Tensor& other)> matmul;

/// beta * self + alpha * (a [m, k] by b [k, n]), where `self` broadcasts to [m, n] and is not read if `beta` is 0.
extern WICK_API
    Op<Tensor(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta, const Scalar& alpha)>
        addmm;

/// input [..., in] by the transpose of weight [out, in], plus an optional bias [out].
extern WICK_API Op<Tensor(const Tensor& input, const Tensor& weight, const Tensor& bias)> linear;

}  // namespace wick::ops
