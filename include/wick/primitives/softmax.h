#pragma once

#include <wick/dispatch/op.h>

// The operands have one floating dtype, a negative `dim` counts from the end, and results are contiguous.

namespace wick::ops {

using SoftmaxOp = Op<Tensor(const Tensor& self, int64_t dim)>;
using SoftmaxBackwardOp = Op<Tensor(const Tensor& grad_output, const Tensor& output, int64_t dim)>;

extern WICK_API SoftmaxOp softmax, log_softmax;

/// The gradient of the input, from the output that was saved.
extern WICK_API SoftmaxBackwardOp softmax_backward, log_softmax_backward;

}  // namespace wick::ops
