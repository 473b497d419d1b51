#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Further elementary functions", "Two operands are broadcast together and promoted, as in arithmetic.");

WICK_DOC("The inverse hyperbolic sine.");
WICK_FUNCTION(asinh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(asinh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(asinh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The inverse hyperbolic cosine.");
WICK_FUNCTION(acosh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(acosh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(acosh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The inverse hyperbolic tangent.");
WICK_FUNCTION(atanh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(atanh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(atanh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("An angle in degrees, in radians.");
WICK_FUNCTION(deg2rad, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(deg2rad_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(deg2rad_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("An angle in radians, in degrees.");
WICK_FUNCTION(rad2deg, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(rad2deg_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(rad2deg_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("x - trunc(x).");
WICK_FUNCTION(frac, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(frac_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(frac_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("`sign`, and x / |x| for a complex number.");
WICK_FUNCTION(sgn, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(sgn_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Whether the sign bit is set, as it is in -0.");
WICK_FUNCTION(signbit, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(signbit_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The magnitude of `self` with the sign of `other`.");
WICK_FUNCTION(copysign, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(copysign_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(copysign, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(copysign_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("The number next to `self` in the direction of `other`.");
WICK_FUNCTION(nextafter, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(nextafter_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("0 where `self` is negative, 1 where it is positive, and `values` where it is zero.");
WICK_FUNCTION(heaviside, "", (const Tensor& self, const Tensor& values) -> Tensor);
WICK_FUNCTION(heaviside_out, ".out", (Tensor& out, const Tensor& self, const Tensor& values) -> Tensor&);

WICK_DOC("The larger of the two, or the one that is not NaN.");
WICK_FUNCTION(fmax, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(fmax_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The smaller of the two, or the one that is not NaN.");
WICK_FUNCTION(fmin, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(fmin_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("log(exp(self) + exp(other)), without its overflow.");
WICK_FUNCTION(logaddexp, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(logaddexp_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("`logaddexp` in base 2.");
WICK_FUNCTION(logaddexp2, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(logaddexp2_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The greatest common divisor of integers.");
WICK_FUNCTION(gcd, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(gcd_, "", (const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(gcd_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("The least common multiple of integers.");
WICK_FUNCTION(lcm, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(lcm_, "", (const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(lcm_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Shifts the bits of an integer to the left. A negative count shifts them all out.");
WICK_FUNCTION(bitwise_left_shift, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_left_shift_out, ".Tensor_out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(bitwise_left_shift, ".Tensor_Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(bitwise_left_shift_out, ".Tensor_Scalar_out",
              (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(bitwise_left_shift, ".Scalar_Tensor", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_left_shift_out, ".Scalar_Tensor_out",
              (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);

WICK_DOC("Shifts the bits of an integer to the right, and keeps its sign. A negative count shifts them all out.");
WICK_FUNCTION(bitwise_right_shift, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_right_shift_out, ".Tensor_out",
              (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(bitwise_right_shift, ".Tensor_Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(bitwise_right_shift_out, ".Tensor_Scalar_out",
              (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(bitwise_right_shift, ".Scalar_Tensor", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(bitwise_right_shift_out, ".Scalar_Tensor_out",
              (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);

WICK_DOC("ATen's name for Python's operator `<<`.");
WICK_FUNCTION(__lshift__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(__lshift__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);

WICK_DOC("ATen's name for Python's operator `>>`.");
WICK_FUNCTION(__rshift__, ".Scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(__rshift__, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);

WICK_DOC("Whether each element is plus infinity.");
WICK_FUNCTION(isposinf, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(isposinf_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Whether each element is minus infinity.");
WICK_FUNCTION(isneginf, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(isneginf_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("`pow` in float64, or in complex128.");
WICK_FUNCTION(float_power, ".Tensor_Tensor", (const Tensor& self, const Tensor& exponent) -> Tensor);
WICK_FUNCTION(float_power_out, ".Tensor_Tensor_out",
              (Tensor& out, const Tensor& self, const Tensor& exponent) -> Tensor&);
WICK_FUNCTION(float_power, ".Scalar", (const Scalar& self, const Tensor& exponent) -> Tensor);
WICK_FUNCTION(float_power_out, ".Scalar_out", (Tensor& out, const Scalar& self, const Tensor& exponent) -> Tensor&);
WICK_FUNCTION(float_power, ".Tensor_Scalar", (const Tensor& self, const Scalar& exponent) -> Tensor);
WICK_FUNCTION(float_power_out, ".Tensor_Scalar_out",
              (Tensor& out, const Tensor& self, const Scalar& exponent) -> Tensor&);

WICK_DOC("self * 2^other.");
WICK_FUNCTION(ldexp, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(ldexp_, "", (const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(ldexp_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("A mantissa whose magnitude is in [1/2, 1), and the int32 exponent of 2 that scales it to `self`.");
WICK_FUNCTION(frexp, ".Tensor", (const Tensor& self) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(frexp_out, ".Tensor_out",
              (Tensor& mantissa, Tensor& exponent, const Tensor& self) -> std::tuple<Tensor&, Tensor&>);

}  // namespace wick

namespace wick::ops {
WICK_PRIMITIVE(asinh, UnaryOp);
WICK_PRIMITIVE(acosh, UnaryOp);
WICK_PRIMITIVE(atanh, UnaryOp);
WICK_PRIMITIVE(frac, UnaryOp);
WICK_PRIMITIVE(signbit, UnaryOp);
WICK_PRIMITIVE(copysign, BinaryOp);
WICK_PRIMITIVE(nextafter, BinaryOp);
WICK_PRIMITIVE(heaviside, BinaryOp);
WICK_PRIMITIVE(logaddexp, BinaryOp);
WICK_PRIMITIVE(logaddexp2, BinaryOp);
WICK_PRIMITIVE(gcd, BinaryOp);
WICK_PRIMITIVE(lcm, BinaryOp);
WICK_PRIMITIVE(shift_left, BinaryOp);
WICK_PRIMITIVE(shift_right, BinaryOp);

/// `fmax` and `fmin`.
WICK_PRIMITIVE(max_number, BinaryOp);
WICK_PRIMITIVE(min_number, BinaryOp);

/// floor(log2(|x|)), exactly.
WICK_PRIMITIVE(logb, UnaryOp);

}  // namespace wick::ops
