#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Softmax", "");

WICK_DOC("exp(x) / sum(exp(x)) along a dimension, after converting to `dtype` if given.");
WICK_FUNCTION(softmax, ".int", (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(softmax_out, ".int_out",
              (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The logarithm of `softmax`, without its underflow.");
WICK_FUNCTION(log_softmax, ".int", (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(log_softmax_out, ".int_out",
              (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor&);

}  // namespace wick

namespace wick::ops {

// The operands have one floating dtype, a negative `dim` counts from the end, and results are contiguous.

using SoftmaxOp = Op<Tensor(const Tensor& self, int64_t dim)>;
using SoftmaxBackwardOp = Op<Tensor(const Tensor& grad_output, const Tensor& output, int64_t dim)>;

WICK_PRIMITIVE(softmax, SoftmaxOp);
WICK_PRIMITIVE(log_softmax, SoftmaxOp);

/// The gradient of the input, from the output that was saved.
WICK_PRIMITIVE(softmax_backward, SoftmaxBackwardOp);
WICK_PRIMITIVE(log_softmax_backward, SoftmaxBackwardOp);

}  // namespace wick::ops
