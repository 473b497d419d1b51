#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Special functions",
            "Integers are converted to the default floating dtype, and two operands are broadcast together.");

WICK_DOC("1 - erf(x), accurate where that is small.");
WICK_FUNCTION(erfc, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(erfc_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(erfc_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The inverse of `erf`.");
WICK_FUNCTION(erfinv, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(erfinv_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("exp(x^2) * erfc(x), without its overflow.");
WICK_FUNCTION(special_erfcx, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_erfcx_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The quantile of the standard normal distribution.");
WICK_FUNCTION(special_ndtri, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_ndtri_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The logarithm of `special_ndtr`, without its underflow.");
WICK_FUNCTION(special_log_ndtr, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_log_ndtr_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The logarithm of the gamma function's absolute value.");
WICK_FUNCTION(lgamma, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(lgamma_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The derivative of `lgamma`.");
WICK_FUNCTION(digamma, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(digamma_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The share of the integral of gamma(self) that lies below `other`. Only `other` has a gradient.");
WICK_FUNCTION(igamma, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(igamma_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("1 - igamma, accurate where that is small.");
WICK_FUNCTION(igammac, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(igammac_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Hurwitz's zeta function: the sum of (other + k)^-self over k from 0 on. Only `other` has a gradient.");
WICK_FUNCTION(special_zeta, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_zeta_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(special_zeta, ".self_scalar", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_zeta_out, ".self_scalar_out", (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(special_zeta, ".other_scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(special_zeta_out, ".other_scalar_out", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("The modified Bessel function of the first kind and order 0.");
WICK_FUNCTION(i0, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(i0_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(i0_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("exp(-|x|) * i0(x).");
WICK_FUNCTION(special_i0e, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_i0e_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The modified Bessel function of the first kind and order 1.");
WICK_FUNCTION(special_i1, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_i1_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("exp(-|x|) * special_i1(x).");
WICK_FUNCTION(special_i1e, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_i1e_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("-x * log(x), which is 0 at 0 and minus infinity below.");
WICK_FUNCTION(special_entr, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_entr_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("sin(pi * x) / (pi * x), which is 1 at 0.");
WICK_FUNCTION(sinc, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(sinc_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(sinc_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("log(x / (1 - x)), with x held within [eps, 1 - eps] if `eps` is given.");
WICK_FUNCTION(logit, "", (const Tensor& self, optional<double> eps = nullopt) -> Tensor);
WICK_FUNCTION(logit_, "", (const Tensor& self, optional<double> eps = nullopt) -> Tensor&);
WICK_FUNCTION(logit_out, ".out", (Tensor& out, const Tensor& self, optional<double> eps = nullopt) -> Tensor&);

WICK_DOC("self * log(other), which is 0 where `self` is.");
WICK_FUNCTION(xlogy, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(xlogy_, ".Tensor", (const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(xlogy_out, ".OutTensor", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(xlogy, ".Scalar_Self", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(xlogy_out, ".OutScalar_Self", (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(xlogy, ".Scalar_Other", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(xlogy_, ".Scalar_Other", (const Tensor& self, const Scalar& other) -> Tensor&);
WICK_FUNCTION(xlogy_out, ".OutScalar_Other", (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("self * log1p(other), which is 0 where `self` is.");
WICK_FUNCTION(special_xlog1py, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_xlog1py_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(special_xlog1py, ".self_scalar", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_xlog1py_out, ".self_scalar_out",
              (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(special_xlog1py, ".other_scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(special_xlog1py_out, ".other_scalar_out",
              (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("The distribution function of the standard normal distribution.");
WICK_FUNCTION(special_ndtr, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_ndtr_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The `n`-th derivative of `digamma`.");
WICK_FUNCTION(polygamma, "", (int64_t n, const Tensor& self) -> Tensor);
WICK_FUNCTION(polygamma_out, ".out", (Tensor& out, int64_t n, const Tensor& self) -> Tensor&);

WICK_DOC("The logarithm of the gamma function in `p` dimensions.");
WICK_FUNCTION(mvlgamma, "", (const Tensor& self, int64_t p) -> Tensor);
WICK_FUNCTION(mvlgamma_out, ".out", (Tensor& out, const Tensor& self, int64_t p) -> Tensor&);

WICK_DOC("Another name for `sigmoid`.");
WICK_FUNCTION(special_expit, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_expit_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `lgamma`.");
WICK_FUNCTION(special_gammaln, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_gammaln_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `digamma`.");
WICK_FUNCTION(special_digamma, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_digamma_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `digamma`.");
WICK_FUNCTION(special_psi, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_psi_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `polygamma`.");
WICK_FUNCTION(special_polygamma, "", (int64_t n, const Tensor& self) -> Tensor);
WICK_FUNCTION(special_polygamma_out, ".out", (Tensor& out, int64_t n, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `mvlgamma`.");
WICK_FUNCTION(special_multigammaln, "", (const Tensor& self, int64_t p) -> Tensor);
WICK_FUNCTION(special_multigammaln_out, ".out", (Tensor& out, const Tensor& self, int64_t p) -> Tensor&);

WICK_DOC("Another name for `igamma`.");
WICK_FUNCTION(special_gammainc, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_gammainc_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `igammac`.");
WICK_FUNCTION(special_gammaincc, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_gammaincc_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);

WICK_DOC("Another name for `erf`.");
WICK_FUNCTION(special_erf, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_erf_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `erfc`.");
WICK_FUNCTION(special_erfc, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_erfc_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `erfinv`.");
WICK_FUNCTION(special_erfinv, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_erfinv_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `exp2`.");
WICK_FUNCTION(special_exp2, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_exp2_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `expm1`.");
WICK_FUNCTION(special_expm1, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_expm1_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `log1p`.");
WICK_FUNCTION(special_log1p, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_log1p_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `i0`.");
WICK_FUNCTION(special_i0, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_i0_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `logit`.");
WICK_FUNCTION(special_logit, "", (const Tensor& self, optional<double> eps = nullopt) -> Tensor);
WICK_FUNCTION(special_logit_out, ".out", (Tensor& out, const Tensor& self, optional<double> eps = nullopt) -> Tensor&);

WICK_DOC("Another name for `sinc`.");
WICK_FUNCTION(special_sinc, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(special_sinc_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("Another name for `xlogy`.");
WICK_FUNCTION(special_xlogy, "", (const Tensor& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_xlogy_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(special_xlogy, ".self_scalar", (const Scalar& self, const Tensor& other) -> Tensor);
WICK_FUNCTION(special_xlogy_out, ".self_scalar_out", (Tensor& out, const Scalar& self, const Tensor& other) -> Tensor&);
WICK_FUNCTION(special_xlogy, ".other_scalar", (const Tensor& self, const Scalar& other) -> Tensor);
WICK_FUNCTION(special_xlogy_out, ".other_scalar_out",
              (Tensor& out, const Tensor& self, const Scalar& other) -> Tensor&);

WICK_DOC("Another name for `round`.");
WICK_FUNCTION(special_round, "", (const Tensor& self, int64_t decimals = 0) -> Tensor);
WICK_FUNCTION(special_round_out, ".out", (Tensor& out, const Tensor& self, int64_t decimals = 0) -> Tensor&);

WICK_DOC("Another name for `softmax`.");
WICK_FUNCTION(special_softmax, "", (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);

WICK_DOC("Another name for `log_softmax`.");
WICK_FUNCTION(special_log_softmax, "",
              (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);

WICK_DOC("Another name for `logsumexp`.");
WICK_FUNCTION(special_logsumexp, "", (const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor);
WICK_FUNCTION(special_logsumexp_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor&);

}  // namespace wick

namespace wick::ops {
WICK_PRIMITIVE(complementary_erf, UnaryOp);
WICK_PRIMITIVE(erfcx, UnaryOp);
WICK_PRIMITIVE(erfinv, UnaryOp);
WICK_PRIMITIVE(ndtri, UnaryOp);
WICK_PRIMITIVE(log_ndtr, UnaryOp);
WICK_PRIMITIVE(log_gamma, UnaryOp);
WICK_PRIMITIVE(digamma, UnaryOp);
WICK_PRIMITIVE(trigamma, UnaryOp);
WICK_PRIMITIVE(i0, UnaryOp);
WICK_PRIMITIVE(i0e, UnaryOp);
WICK_PRIMITIVE(i1, UnaryOp);
WICK_PRIMITIVE(i1e, UnaryOp);
WICK_PRIMITIVE(entr, UnaryOp);
WICK_PRIMITIVE(sinc, UnaryOp);
WICK_PRIMITIVE(zeta, BinaryOp);
WICK_PRIMITIVE(igamma, BinaryOp);
WICK_PRIMITIVE(igammac, BinaryOp);
WICK_PRIMITIVE(xlogy, BinaryOp);
WICK_PRIMITIVE(xlog1py, BinaryOp);

/// (self, eps). With a negative `eps`, nothing is clamped.
WICK_PRIMITIVE(logit, BinaryOp);

}  // namespace wick::ops
