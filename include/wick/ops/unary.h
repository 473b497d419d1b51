#pragma once

#include <wick/tensor.h>

// Functions of one element. Those with no integer result turn integers into the default floating type.

namespace wick {

/// |x|.
WICK_API Tensor abs(const Tensor& self);
WICK_API Tensor& abs_(const Tensor& self);
WICK_API Tensor& abs_out(Tensor& out, const Tensor& self);

/// -x.
WICK_API Tensor neg(const Tensor& self);
WICK_API Tensor& neg_(const Tensor& self);
WICK_API Tensor& neg_out(Tensor& out, const Tensor& self);

/// -1, 0 or 1; 0 for NaN.
WICK_API Tensor sign(const Tensor& self);
WICK_API Tensor& sign_(const Tensor& self);
WICK_API Tensor& sign_out(Tensor& out, const Tensor& self);

/// 1 / x.
WICK_API Tensor reciprocal(const Tensor& self);
WICK_API Tensor& reciprocal_(const Tensor& self);
WICK_API Tensor& reciprocal_out(Tensor& out, const Tensor& self);

/// x * x.
WICK_API Tensor square(const Tensor& self);
WICK_API Tensor& square_(const Tensor& self);
WICK_API Tensor& square_out(Tensor& out, const Tensor& self);

/// The square root.
WICK_API Tensor sqrt(const Tensor& self);
WICK_API Tensor& sqrt_(const Tensor& self);
WICK_API Tensor& sqrt_out(Tensor& out, const Tensor& self);

/// 1 / sqrt(x).
WICK_API Tensor rsqrt(const Tensor& self);
WICK_API Tensor& rsqrt_(const Tensor& self);
WICK_API Tensor& rsqrt_out(Tensor& out, const Tensor& self);

/// e to the x.
WICK_API Tensor exp(const Tensor& self);
WICK_API Tensor& exp_(const Tensor& self);
WICK_API Tensor& exp_out(Tensor& out, const Tensor& self);

/// 2 to the x.
WICK_API Tensor exp2(const Tensor& self);
WICK_API Tensor& exp2_(const Tensor& self);
WICK_API Tensor& exp2_out(Tensor& out, const Tensor& self);

/// exp(x) - 1, accurate near 0.
WICK_API Tensor expm1(const Tensor& self);
WICK_API Tensor& expm1_(const Tensor& self);
WICK_API Tensor& expm1_out(Tensor& out, const Tensor& self);

/// The natural logarithm.
WICK_API Tensor log(const Tensor& self);
WICK_API Tensor& log_(const Tensor& self);
WICK_API Tensor& log_out(Tensor& out, const Tensor& self);

/// The logarithm to base 2.
WICK_API Tensor log2(const Tensor& self);
WICK_API Tensor& log2_(const Tensor& self);
WICK_API Tensor& log2_out(Tensor& out, const Tensor& self);

/// The logarithm to base 10.
WICK_API Tensor log10(const Tensor& self);
WICK_API Tensor& log10_(const Tensor& self);
WICK_API Tensor& log10_out(Tensor& out, const Tensor& self);

/// log(1 + x), accurate near 0.
WICK_API Tensor log1p(const Tensor& self);
WICK_API Tensor& log1p_(const Tensor& self);
WICK_API Tensor& log1p_out(Tensor& out, const Tensor& self);

/// The sine of an angle in radians.
WICK_API Tensor sin(const Tensor& self);
WICK_API Tensor& sin_(const Tensor& self);
WICK_API Tensor& sin_out(Tensor& out, const Tensor& self);

/// The cosine.
WICK_API Tensor cos(const Tensor& self);
WICK_API Tensor& cos_(const Tensor& self);
WICK_API Tensor& cos_out(Tensor& out, const Tensor& self);

/// The tangent.
WICK_API Tensor tan(const Tensor& self);
WICK_API Tensor& tan_(const Tensor& self);
WICK_API Tensor& tan_out(Tensor& out, const Tensor& self);

/// The inverse sine.
WICK_API Tensor asin(const Tensor& self);
WICK_API Tensor& asin_(const Tensor& self);
WICK_API Tensor& asin_out(Tensor& out, const Tensor& self);

/// The inverse cosine.
WICK_API Tensor acos(const Tensor& self);
WICK_API Tensor& acos_(const Tensor& self);
WICK_API Tensor& acos_out(Tensor& out, const Tensor& self);

/// The inverse tangent.
WICK_API Tensor atan(const Tensor& self);
WICK_API Tensor& atan_(const Tensor& self);
WICK_API Tensor& atan_out(Tensor& out, const Tensor& self);

/// The hyperbolic sine.
WICK_API Tensor sinh(const Tensor& self);
WICK_API Tensor& sinh_(const Tensor& self);
WICK_API Tensor& sinh_out(Tensor& out, const Tensor& self);

/// The hyperbolic cosine.
WICK_API Tensor cosh(const Tensor& self);
WICK_API Tensor& cosh_(const Tensor& self);
WICK_API Tensor& cosh_out(Tensor& out, const Tensor& self);

/// The hyperbolic tangent.
WICK_API Tensor tanh(const Tensor& self);
WICK_API Tensor& tanh_(const Tensor& self);
WICK_API Tensor& tanh_out(Tensor& out, const Tensor& self);

/// The error function.
WICK_API Tensor erf(const Tensor& self);
WICK_API Tensor& erf_(const Tensor& self);
WICK_API Tensor& erf_out(Tensor& out, const Tensor& self);

/// 1 / (1 + exp(-x)).
WICK_API Tensor sigmoid(const Tensor& self);
WICK_API Tensor& sigmoid_(const Tensor& self);
WICK_API Tensor& sigmoid_out(Tensor& out, const Tensor& self);

/// Rounds down.
WICK_API Tensor floor(const Tensor& self);
WICK_API Tensor& floor_(const Tensor& self);
WICK_API Tensor& floor_out(Tensor& out, const Tensor& self);

/// Rounds up.
WICK_API Tensor ceil(const Tensor& self);
WICK_API Tensor& ceil_(const Tensor& self);
WICK_API Tensor& ceil_out(Tensor& out, const Tensor& self);

/// Rounds to the nearest integer, ties to even.
WICK_API Tensor round(const Tensor& self);
WICK_API Tensor& round_(const Tensor& self);
WICK_API Tensor& round_out(Tensor& out, const Tensor& self);

/// Rounds toward zero.
WICK_API Tensor trunc(const Tensor& self);
WICK_API Tensor& trunc_(const Tensor& self);
WICK_API Tensor& trunc_out(Tensor& out, const Tensor& self);

/// Whether x is zero, as bool.
WICK_API Tensor logical_not(const Tensor& self);
WICK_API Tensor& logical_not_(const Tensor& self);
WICK_API Tensor& logical_not_out(Tensor& out, const Tensor& self);

/// Flips the bits of an integer, or negates a bool.
WICK_API Tensor bitwise_not(const Tensor& self);
WICK_API Tensor& bitwise_not_(const Tensor& self);
WICK_API Tensor& bitwise_not_out(Tensor& out, const Tensor& self);

/// Rounds to `decimals` places, which may be negative.
WICK_API Tensor round(const Tensor& self, int64_t decimals);
WICK_API Tensor& round_(const Tensor& self, int64_t decimals);
WICK_API Tensor& round_out(Tensor& out, const Tensor& self, int64_t decimals);

/// Whether each element is NaN, infinite, or neither.
WICK_API Tensor isnan(const Tensor& self);
WICK_API Tensor isinf(const Tensor& self);
WICK_API Tensor isfinite(const Tensor& self);
WICK_API Tensor& isnan_out(Tensor& out, const Tensor& self);
WICK_API Tensor& isinf_out(Tensor& out, const Tensor& self);

/// Replaces NaN (by 0 unless given) and the infinities (by the dtype's extremes unless given).
WICK_API Tensor nan_to_num(const Tensor& self, optional<double> nan = nullopt, optional<double> posinf = nullopt,
                           optional<double> neginf = nullopt);
WICK_API Tensor& nan_to_num_(const Tensor& self, optional<double> nan = nullopt, optional<double> posinf = nullopt,
                             optional<double> neginf = nullopt);
WICK_API Tensor& nan_to_num_out(Tensor& out, const Tensor& self, optional<double> nan = nullopt,
                                optional<double> posinf = nullopt, optional<double> neginf = nullopt);

}  // namespace wick
