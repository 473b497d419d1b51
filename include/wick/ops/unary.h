#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Functions of one element",
            "A function that has no integer result converts integers to the default floating dtype.");

WICK_DOC("The absolute value.");
WICK_FUNCTION(abs, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(abs_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(abs_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("-x.");
WICK_FUNCTION(neg, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(neg_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(neg_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("-1, 0 or 1, and 0 for NaN.");
WICK_FUNCTION(sign, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(sign_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(sign_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("1 / x.");
WICK_FUNCTION(reciprocal, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(reciprocal_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(reciprocal_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("x * x.");
WICK_FUNCTION(square, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(square_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(square_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The square root.");
WICK_FUNCTION(sqrt, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(sqrt_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(sqrt_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("1 / sqrt(x).");
WICK_FUNCTION(rsqrt, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(rsqrt_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(rsqrt_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("e to the x.");
WICK_FUNCTION(exp, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(exp_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(exp_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("2 to the x.");
WICK_FUNCTION(exp2, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(exp2_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(exp2_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("exp(x) - 1, accurate near 0.");
WICK_FUNCTION(expm1, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(expm1_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(expm1_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The natural logarithm.");
WICK_FUNCTION(log, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(log_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(log_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The logarithm to base 2.");
WICK_FUNCTION(log2, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(log2_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(log2_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The logarithm to base 10.");
WICK_FUNCTION(log10, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(log10_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(log10_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("log(1 + x), accurate near 0.");
WICK_FUNCTION(log1p, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(log1p_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(log1p_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The sine of an angle in radians.");
WICK_FUNCTION(sin, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(sin_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(sin_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The cosine.");
WICK_FUNCTION(cos, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(cos_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(cos_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The tangent.");
WICK_FUNCTION(tan, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(tan_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(tan_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The inverse sine.");
WICK_FUNCTION(asin, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(asin_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(asin_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The inverse cosine.");
WICK_FUNCTION(acos, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(acos_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(acos_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The inverse tangent.");
WICK_FUNCTION(atan, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(atan_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(atan_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The hyperbolic sine.");
WICK_FUNCTION(sinh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(sinh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(sinh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The hyperbolic cosine.");
WICK_FUNCTION(cosh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(cosh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(cosh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The hyperbolic tangent.");
WICK_FUNCTION(tanh, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(tanh_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(tanh_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The error function.");
WICK_FUNCTION(erf, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(erf_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(erf_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("1 / (1 + exp(-x)).");
WICK_FUNCTION(sigmoid, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(sigmoid_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(sigmoid_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Rounds down.");
WICK_FUNCTION(floor, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(floor_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(floor_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Rounds up.");
WICK_FUNCTION(ceil, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(ceil_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(ceil_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Rounds to the nearest integer, or to `decimals` places, which may be negative. Ties go to the even number.");
WICK_FUNCTION(round, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(round_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(round_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);
WICK_FUNCTION(round, ".decimals", (const Tensor& self, int64_t decimals) -> Tensor);
WICK_FUNCTION(round_, ".decimals", (const Tensor& self, int64_t decimals) -> Tensor&);
WICK_FUNCTION(round_out, ".decimals_out", (Tensor& out, const Tensor& self, int64_t decimals) -> Tensor&);

WICK_DOC("Rounds toward zero.");
WICK_FUNCTION(trunc, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(trunc_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(trunc_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Whether x is zero, as bool.");
WICK_FUNCTION(logical_not, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(logical_not_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(logical_not_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Flips the bits of an integer, or negates a bool.");
WICK_FUNCTION(bitwise_not, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(bitwise_not_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(bitwise_not_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Whether each element is NaN.");
WICK_FUNCTION(isnan, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(isnan_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Whether each element is infinite.");
WICK_FUNCTION(isinf, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(isinf_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Whether each element is neither NaN nor infinite.");
WICK_FUNCTION(isfinite, "", (const Tensor& self) -> Tensor);

WICK_DOC("Replaces NaN (by 0 unless given) and the infinities (by the dtype's extremes unless given).");
WICK_FUNCTION(nan_to_num, "",
              (const Tensor& self, optional<double> nan = nullopt, optional<double> posinf = nullopt,
               optional<double> neginf = nullopt) -> Tensor);
WICK_FUNCTION(nan_to_num_, "",
              (const Tensor& self, optional<double> nan = nullopt, optional<double> posinf = nullopt,
               optional<double> neginf = nullopt) -> Tensor&);
WICK_FUNCTION(nan_to_num_out, ".out",
              (Tensor& out, const Tensor& self, optional<double> nan = nullopt, optional<double> posinf = nullopt,
               optional<double> neginf = nullopt) -> Tensor&);

}  // namespace wick

namespace wick::ops {

WICK_PRIMITIVE(abs, UnaryOp);
WICK_PRIMITIVE(neg, UnaryOp);
WICK_PRIMITIVE(sign, UnaryOp);
WICK_PRIMITIVE(reciprocal, UnaryOp);
WICK_PRIMITIVE(square, UnaryOp);
WICK_PRIMITIVE(cube, UnaryOp);
WICK_PRIMITIVE(inverse_square, UnaryOp);
WICK_PRIMITIVE(sqrt, UnaryOp);
WICK_PRIMITIVE(rsqrt, UnaryOp);
WICK_PRIMITIVE(exp, UnaryOp);
WICK_PRIMITIVE(exp2, UnaryOp);
WICK_PRIMITIVE(expm1, UnaryOp);
WICK_PRIMITIVE(log, UnaryOp);
WICK_PRIMITIVE(log2, UnaryOp);
WICK_PRIMITIVE(log10, UnaryOp);
WICK_PRIMITIVE(log1p, UnaryOp);
WICK_PRIMITIVE(sin, UnaryOp);
WICK_PRIMITIVE(cos, UnaryOp);
WICK_PRIMITIVE(tan, UnaryOp);
WICK_PRIMITIVE(asin, UnaryOp);
WICK_PRIMITIVE(acos, UnaryOp);
WICK_PRIMITIVE(atan, UnaryOp);
WICK_PRIMITIVE(sinh, UnaryOp);
WICK_PRIMITIVE(cosh, UnaryOp);
WICK_PRIMITIVE(tanh, UnaryOp);
WICK_PRIMITIVE(erf, UnaryOp);
WICK_PRIMITIVE(sigmoid, UnaryOp);
WICK_PRIMITIVE(floor, UnaryOp);
WICK_PRIMITIVE(ceil, UnaryOp);
WICK_PRIMITIVE(round, UnaryOp);
WICK_PRIMITIVE(trunc, UnaryOp);
WICK_PRIMITIVE(isnan, UnaryOp);
WICK_PRIMITIVE(isinf, UnaryOp);
WICK_PRIMITIVE(isfinite, UnaryOp);
WICK_PRIMITIVE(logical_not, UnaryOp);
WICK_PRIMITIVE(bitwise_not, UnaryOp);

/// (self, nan, posinf, neginf)
WICK_PRIMITIVE(nan_to_num, QuaternaryOp);

/// (grad_output, output): the gradient of the input, from the output that was saved.
WICK_PRIMITIVE(sigmoid_backward, BinaryOp);
WICK_PRIMITIVE(tanh_backward, BinaryOp);

}  // namespace wick::ops
