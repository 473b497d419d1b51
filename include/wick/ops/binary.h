#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Arithmetic", "The two operands are broadcast together and promoted to `result_type`.");

WICK_DOC("self + alpha * other.");
WICK_FUNCTION(add, ".Tensor", (const Tensor& self, const Tensor& other, const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(add, ".Scalar", (const Tensor& self, const Scalar& other, const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(add_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& other, const Scalar& alpha = 1) -> Tensor&);
WICK_FUNCTION(add_out, ".Scalar_out",
              (Tensor& out, const Tensor& self, const Scalar& other, const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("self - alpha * other.");
WICK_FUNCTION(sub, ".Tensor", (const Tensor& self, const Tensor& other, const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(sub, ".Scalar", (const Tensor& self, const Scalar& other, const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(sub_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& other, const Scalar& alpha = 1) -> Tensor&);
WICK_FUNCTION(sub_out, ".Scalar_out",
              (Tensor& out, const Tensor& self, const Scalar& other, const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("self * other.");
WICK_FUNCTION(mul, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(mul, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(mul_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(mul_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("self / other, which is floating even for integers.");
WICK_FUNCTION(div, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(div, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(div_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(div_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(div, ".Tensor_mode",
              (const Tensor& self, const Tensor& other, optional<std::string_view> rounding_mode) -> Tensor);
WICK_FUNCTION(div, ".Scalar_mode",
              (const Tensor& self, const Scalar& other, optional<std::string_view> rounding_mode) -> Tensor);
WICK_FUNCTION(div_out, ".out_mode",
              (Tensor& out, const Tensor& self, const Tensor& other, optional<std::string_view> rounding_mode)
                  -> Tensor&);
WICK_FUNCTION(div_out, ".Scalar_mode_out",
              (Tensor& out, const Tensor& self, const Scalar& other, optional<std::string_view> rounding_mode)
                  -> Tensor&);

WICK_DOC("self / other, rounded down.");
WICK_FUNCTION(floor_divide, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(floor_divide, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(floor_divide_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(floor_divide_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("The remainder of `floor_divide`, which has the sign of `other`.");
WICK_FUNCTION(remainder, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(remainder, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(remainder, ".Scalar_Tensor", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(remainder_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(remainder_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(remainder_out, ".Scalar_Tensor_out", (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);

WICK_DOC("The remainder of division toward zero, which has the sign of `self`.");
WICK_FUNCTION(fmod, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(fmod, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(fmod_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(fmod_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("The first operand to the power of the second.");
WICK_FUNCTION(pow, ".Tensor_Tensor", (const Tensor& self, const Tensor& exponent) -> Tensor);
WICK_FUNCTION(pow, ".Tensor_Scalar", (const Tensor& self, const Scalar& exponent) -> Tensor);
WICK_FUNCTION(pow, ".Scalar", (const Scalar& self, const Tensor& exponent) -> Tensor);
WICK_FUNCTION(pow_out, ".Tensor_Tensor_out", (Tensor& out, const Tensor& self, const Tensor& exponent) -> Tensor&);
WICK_FUNCTION(pow_out, ".Tensor_Scalar_out", (Tensor& out, const Tensor& self, const Scalar& exponent) -> Tensor&);
WICK_FUNCTION(pow_out, ".Scalar_out", (Tensor& out, const Scalar& self, const Tensor& exponent) -> Tensor&);

WICK_DOC("The angle of the point (other, self).");
WICK_FUNCTION(atan2, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(atan2_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("sqrt(self^2 + other^2), without overflow or underflow in the squares.");
WICK_FUNCTION(hypot, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(hypot_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The larger of the two; NaN if either is.");
WICK_FUNCTION(maximum, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(maximum_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The smaller of the two; NaN if either is.");
WICK_FUNCTION(minimum, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(minimum_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The bits that are set in both operands.");
WICK_FUNCTION(bitwise_and, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_and, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(bitwise_and, ".Scalar_Tensor", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_and_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(bitwise_and_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(bitwise_and_out, ".Scalar_Tensor_out", (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);

WICK_DOC("The bits that are set in either operand.");
WICK_FUNCTION(bitwise_or, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_or, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(bitwise_or, ".Scalar_Tensor", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_or_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(bitwise_or_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(bitwise_or_out, ".Scalar_Tensor_out", (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);

WICK_DOC("The bits that are set in exactly one operand.");
WICK_FUNCTION(bitwise_xor, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_xor, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(bitwise_xor, ".Scalar_Tensor", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_xor_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(bitwise_xor_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(bitwise_xor_out, ".Scalar_Tensor_out", (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);

WICK_DOC("ATen's name for the operator `&`, which is `bitwise_and`.");
WICK_FUNCTION(__and__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(__and__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_DOC("ATen's name for the operator `&=`.");
WICK_FUNCTION(__iand__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(__iand__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("ATen's name for the operator `|`, which is `bitwise_or`.");
WICK_FUNCTION(__or__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(__or__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_DOC("ATen's name for the operator `|=`.");
WICK_FUNCTION(__ior__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(__ior__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("ATen's name for the operator `^`, which is `bitwise_xor`.");
WICK_FUNCTION(__xor__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(__xor__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_DOC("ATen's name for the operator `^=`.");
WICK_FUNCTION(__ixor__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(__ixor__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("other - alpha * self.");
WICK_FUNCTION(rsub, ".Tensor", (const Tensor& self, const Tensor& other, const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(rsub, ".Scalar", (const Tensor& self, const Scalar& other, const Scalar& alpha = 1) -> Tensor);

WICK_DOC("With two tensors, another name for `maximum`.");
WICK_FUNCTION(max, ".other", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(max_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("With two tensors, another name for `minimum`.");
WICK_FUNCTION(min, ".other", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(min_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC(
    "The dtype that arithmetic on the two operands gives. A number or a 0-dim tensor counts only if it is of a higher "
    "kind (bool, integer, floating).");
WICK_FUNCTION(result_type, ".Tensor", (const Tensor& tensor, const Tensor& other) -> ScalarType);
WICK_FUNCTION(result_type, ".Scalar", (const Tensor& tensor, const Scalar& other) -> ScalarType);
WICK_FUNCTION(result_type, ".Scalar_Tensor", (const Scalar& scalar, const Tensor& tensor) -> ScalarType);
WICK_FUNCTION(result_type, ".Scalar_Scalar", (const Scalar& scalar1, const Scalar& scalar2) -> ScalarType);

// C++ programs call the functions of these names in <wick/core/scalar_type.h>.
namespace detail {

WICK_DOC("The smallest dtype of the higher kind (bool, integer, floating) that holds both.");
WICK_FUNCTION(promote_types, "", (ScalarType type1, ScalarType type2) -> ScalarType);
WICK_DOC("Whether a result of one dtype may be written to a tensor of another, which must not be of a lower kind.");
WICK_FUNCTION(can_cast, "", (ScalarType from_, ScalarType to) -> bool);

}  // namespace detail

}  // namespace wick

namespace wick::ops {

WICK_PRIMITIVE(add, BinaryOp);
WICK_PRIMITIVE(sub, BinaryOp);
WICK_PRIMITIVE(mul, BinaryOp);
WICK_PRIMITIVE(div, BinaryOp);
WICK_PRIMITIVE(trunc_divide, BinaryOp);
WICK_PRIMITIVE(floor_divide, BinaryOp);
WICK_PRIMITIVE(remainder, BinaryOp);
WICK_PRIMITIVE(fmod, BinaryOp);
WICK_PRIMITIVE(pow, BinaryOp);
WICK_PRIMITIVE(atan2, BinaryOp);
WICK_PRIMITIVE(hypot, BinaryOp);
WICK_PRIMITIVE(maximum, BinaryOp);
WICK_PRIMITIVE(minimum, BinaryOp);
WICK_PRIMITIVE(bitwise_and, BinaryOp);
WICK_PRIMITIVE(bitwise_or, BinaryOp);
WICK_PRIMITIVE(bitwise_xor, BinaryOp);

/// (self, other, alpha): self + alpha * other.
WICK_PRIMITIVE(add_scaled, TernaryOp);

}  // namespace wick::ops
