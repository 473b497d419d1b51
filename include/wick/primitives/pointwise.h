#pragma once

#include <wick/dispatch/op.h>

// Pointwise primitives take tensors alone: a number arrives as a 0-dim CPU tensor. The kernel broadcasts the operands
// and converts them to the output's dtype, or to `promoted_type` where the output is a comparison's bool.

namespace wick::ops {

using UnaryOp = Op<Tensor(const Tensor&)>;
using BinaryOp = Op<Tensor(const Tensor&, const Tensor&)>;
using TernaryOp = Op<Tensor(const Tensor&, const Tensor&, const Tensor&)>;
using QuaternaryOp = Op<Tensor(const Tensor&, const Tensor&, const Tensor&, const Tensor&)>;

extern WICK_API UnaryOp abs, neg, sign, reciprocal, square, sqrt, rsqrt;
extern WICK_API UnaryOp exp, exp2, expm1, log, log2, log10, log1p;
extern WICK_API UnaryOp sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, erf, sigmoid;
extern WICK_API UnaryOp floor, ceil, round, trunc;
extern WICK_API UnaryOp isnan, isinf, isfinite, logical_not, bitwise_not;
extern WICK_API UnaryOp relu, gelu, gelu_tanh, silu, hardsigmoid, hardswish, log_sigmoid;

// These take the arguments of the public functions, in their order. A bound, a slope and the like is a number.
extern WICK_API BinaryOp leaky_relu, clamp_min, clamp_max;
extern WICK_API TernaryOp softplus, clamp, lerp;
extern WICK_API QuaternaryOp elu, addcmul, addcdiv;

/// (self, target) and (self, target, delta): each element's loss.
extern WICK_API BinaryOp binary_cross_entropy;
extern WICK_API TernaryOp huber;

/// (self, nan, posinf, neginf)
extern WICK_API QuaternaryOp nan_to_num;

extern WICK_API BinaryOp add, sub, mul, div, trunc_divide, floor_divide, remainder, fmod, pow, atan2, maximum, minimum;
extern WICK_API BinaryOp bitwise_and, bitwise_or, bitwise_xor;
extern WICK_API BinaryOp eq, ne, lt, le, gt, ge, logical_and, logical_or, logical_xor;

/// (self, other, alpha): self + alpha * other.
extern WICK_API TernaryOp add_scaled;
/// (condition, self, other)
extern WICK_API TernaryOp where;
/// (self, mask, scale): self * mask * scale, where the mask is bool.
extern WICK_API TernaryOp masked_scale;

/// (grad_output, output): the gradient of the input, from the output that was saved.
extern WICK_API BinaryOp relu_backward, sigmoid_backward, tanh_backward;

/// (grad_output, self) and (grad_output, self, negative_slope): the same from the input.
extern WICK_API BinaryOp gelu_backward, gelu_tanh_backward, silu_backward;
extern WICK_API TernaryOp leaky_relu_backward;

}  // namespace wick::ops
