#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Comparisons and logic", "The operands are broadcast and promoted, and the result is bool.");

WICK_DOC("self == other.");
WICK_FUNCTION(eq, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(eq, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(eq_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(eq_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("self != other.");
WICK_FUNCTION(ne, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(ne, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(ne_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(ne_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("self < other.");
WICK_FUNCTION(lt, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(lt, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(lt_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(lt_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("self <= other.");
WICK_FUNCTION(le, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(le, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(le_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(le_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("self > other.");
WICK_FUNCTION(gt, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(gt, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(gt_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(gt_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("self >= other.");
WICK_FUNCTION(ge, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(ge, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(ge_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(ge_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("Whether both are non-zero.");
WICK_FUNCTION(logical_and, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(logical_and_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Whether either is non-zero.");
WICK_FUNCTION(logical_or, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(logical_or_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Whether exactly one is non-zero.");
WICK_FUNCTION(logical_xor, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(logical_xor_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("For each element, whether |self - other| <= atol + rtol * |other|.");
WICK_FUNCTION(isclose, "",
              (const Tensor& self, const Tensor& other, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false)
                  -> Tensor);

WICK_DOC("Whether `isclose` holds for every element.");
WICK_FUNCTION(allclose, "",
              (const Tensor& self, const Tensor& other, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false)
                  -> bool);

WICK_DOC("Whether both have the same sizes and the same elements.");
WICK_FUNCTION(equal, "", (const Tensor& self, const Tensor& other) -> bool);

}  // namespace wick

namespace wick::ops {

WICK_PRIMITIVE(eq, BinaryOp);
WICK_PRIMITIVE(ne, BinaryOp);
WICK_PRIMITIVE(lt, BinaryOp);
WICK_PRIMITIVE(le, BinaryOp);
WICK_PRIMITIVE(gt, BinaryOp);
WICK_PRIMITIVE(ge, BinaryOp);
WICK_PRIMITIVE(logical_and, BinaryOp);
WICK_PRIMITIVE(logical_or, BinaryOp);
WICK_PRIMITIVE(logical_xor, BinaryOp);

}  // namespace wick::ops
