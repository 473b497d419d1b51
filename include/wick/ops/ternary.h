#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Selecting and blending", "The operands are broadcast together.");

WICK_DOC("`self` where the bool `condition` holds and `other` elsewhere, all three broadcast together.");
WICK_FUNCTION(where, ".self", (const Tensor& condition, const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(where, ".ScalarOther", (const Tensor& condition, const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(where, ".ScalarSelf", (const Tensor& condition, const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(where, ".Scalar", (const Tensor& condition, const Scalar& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(where_out, ".self_out",
              (Tensor& out, const Tensor& condition, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("`self`, held within the bounds that are given. Where they cross, `max` wins.");
WICK_FUNCTION(clamp, "",
              (const Tensor& self, const optional<Scalar>& min WICK_DEFAULT(nullopt),
               const optional<Scalar>& max = nullopt) -> Tensor);
WICK_FUNCTION(clamp_, "",
              (const Tensor& self, const optional<Scalar>& min WICK_DEFAULT(nullopt),
               const optional<Scalar>& max = nullopt) -> Tensor&);
WICK_FUNCTION(clamp_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Scalar>& min WICK_DEFAULT(nullopt),
               const optional<Scalar>& max = nullopt) -> Tensor&);
WICK_FUNCTION(clamp, ".Tensor",
              (const Tensor& self, const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt)
                  -> Tensor);
WICK_FUNCTION(clamp_, ".Tensor",
              (const Tensor& self, const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt)
                  -> Tensor&);
WICK_FUNCTION(clamp_out, ".Tensor_out",
              (Tensor& out, const Tensor& self, const optional<Tensor>& min = nullopt,
               const optional<Tensor>& max = nullopt) -> Tensor&);

WICK_DOC("`self`, held at or above `min`.");
WICK_FUNCTION(clamp_min, ".Tensor", (const Tensor& self, const Tensor& min) -> Tensor);
WICK_FUNCTION(clamp_min_, ".Tensor", (const Tensor& self, const Tensor& min) -> Tensor&);
WICK_FUNCTION(clamp_min_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& min) -> Tensor&);
WICK_FUNCTION(clamp_min, "", (const Tensor& self, const Scalar& min) -> Tensor);
WICK_FUNCTION(clamp_min_, "", (const Tensor& self, const Scalar& min) -> Tensor&);
WICK_FUNCTION(clamp_min_out, ".out", (Tensor& out, const Tensor& self, const Scalar& min) -> Tensor&);

WICK_DOC("`self`, held at or below `max`.");
WICK_FUNCTION(clamp_max, ".Tensor", (const Tensor& self, const Tensor& max) -> Tensor);
WICK_FUNCTION(clamp_max_, ".Tensor", (const Tensor& self, const Tensor& max) -> Tensor&);
WICK_FUNCTION(clamp_max_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& max) -> Tensor&);
WICK_FUNCTION(clamp_max, "", (const Tensor& self, const Scalar& max) -> Tensor);
WICK_FUNCTION(clamp_max_, "", (const Tensor& self, const Scalar& max) -> Tensor&);
WICK_FUNCTION(clamp_max_out, ".out", (Tensor& out, const Tensor& self, const Scalar& max) -> Tensor&);

WICK_DOC("self + weight * (end - self), exact at both ends.");
WICK_FUNCTION(lerp, ".Tensor", (const Tensor& self, const Tensor& end, const Tensor& weight) -> Tensor);
WICK_FUNCTION(lerp_out, ".Tensor_out",
              (Tensor& out, const Tensor& self, const Tensor& end, const Tensor& weight) -> Tensor&);
WICK_FUNCTION(lerp, ".Scalar", (const Tensor& self, const Tensor& end, const Scalar& weight) -> Tensor);
WICK_FUNCTION(lerp_out, ".Scalar_out",
              (Tensor& out, const Tensor& self, const Tensor& end, const Scalar& weight) -> Tensor&);

WICK_DOC("self + value * tensor1 * tensor2.");
WICK_FUNCTION(addcmul, "",
              (const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) -> Tensor);
WICK_FUNCTION(addcmul_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1)
                  -> Tensor&);

WICK_DOC("self + value * tensor1 / tensor2.");
WICK_FUNCTION(addcdiv, "",
              (const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) -> Tensor);
WICK_FUNCTION(addcdiv_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1)
                  -> Tensor&);

}  // namespace wick

namespace wick::ops {

// These take the arguments of the public functions, in their order.
WICK_PRIMITIVE(clamp_min, BinaryOp);
WICK_PRIMITIVE(clamp_max, BinaryOp);
WICK_PRIMITIVE(clamp, TernaryOp);
WICK_PRIMITIVE(lerp, TernaryOp);
WICK_PRIMITIVE(where, TernaryOp);
WICK_PRIMITIVE(addcmul, QuaternaryOp);
WICK_PRIMITIVE(addcdiv, QuaternaryOp);

/// (grad_output, self, min, max): the gradient where `self` is strictly between the bounds, and otherwise 0.
WICK_PRIMITIVE(clamp_backward, QuaternaryOp);

}  // namespace wick::ops
