#pragma once

#include <wick/ops.h>

// The special functions without their prefix: `special::entr` is `special_entr`.

namespace wick::special {

inline Tensor digamma(const Tensor& self) { return special_digamma(self); }
inline Tensor& digamma_out(Tensor& out, const Tensor& self) { return special_digamma_out(out, self); }
inline Tensor entr(const Tensor& self) { return special_entr(self); }
inline Tensor& entr_out(Tensor& out, const Tensor& self) { return special_entr_out(out, self); }
inline Tensor erf(const Tensor& self) { return special_erf(self); }
inline Tensor& erf_out(Tensor& out, const Tensor& self) { return special_erf_out(out, self); }
inline Tensor erfc(const Tensor& self) { return special_erfc(self); }
inline Tensor& erfc_out(Tensor& out, const Tensor& self) { return special_erfc_out(out, self); }
inline Tensor erfcx(const Tensor& self) { return special_erfcx(self); }
inline Tensor& erfcx_out(Tensor& out, const Tensor& self) { return special_erfcx_out(out, self); }
inline Tensor erfinv(const Tensor& self) { return special_erfinv(self); }
inline Tensor& erfinv_out(Tensor& out, const Tensor& self) { return special_erfinv_out(out, self); }
inline Tensor exp2(const Tensor& self) { return special_exp2(self); }
inline Tensor& exp2_out(Tensor& out, const Tensor& self) { return special_exp2_out(out, self); }
inline Tensor expit(const Tensor& self) { return special_expit(self); }
inline Tensor& expit_out(Tensor& out, const Tensor& self) { return special_expit_out(out, self); }
inline Tensor expm1(const Tensor& self) { return special_expm1(self); }
inline Tensor& expm1_out(Tensor& out, const Tensor& self) { return special_expm1_out(out, self); }
inline Tensor gammainc(const Tensor& self, const Tensor& other) { return special_gammainc(self, other); }
inline Tensor& gammainc_out(Tensor& out, const Tensor& self, const Tensor& other) {
  return special_gammainc_out(out, self, other);
}
inline Tensor gammaincc(const Tensor& self, const Tensor& other) { return special_gammaincc(self, other); }
inline Tensor& gammaincc_out(Tensor& out, const Tensor& self, const Tensor& other) {
  return special_gammaincc_out(out, self, other);
}
inline Tensor gammaln(const Tensor& self) { return special_gammaln(self); }
inline Tensor& gammaln_out(Tensor& out, const Tensor& self) { return special_gammaln_out(out, self); }
inline Tensor i0(const Tensor& self) { return special_i0(self); }
inline Tensor& i0_out(Tensor& out, const Tensor& self) { return special_i0_out(out, self); }
inline Tensor i0e(const Tensor& self) { return special_i0e(self); }
inline Tensor& i0e_out(Tensor& out, const Tensor& self) { return special_i0e_out(out, self); }
inline Tensor i1(const Tensor& self) { return special_i1(self); }
inline Tensor& i1_out(Tensor& out, const Tensor& self) { return special_i1_out(out, self); }
inline Tensor i1e(const Tensor& self) { return special_i1e(self); }
inline Tensor& i1e_out(Tensor& out, const Tensor& self) { return special_i1e_out(out, self); }
inline Tensor log1p(const Tensor& self) { return special_log1p(self); }
inline Tensor& log1p_out(Tensor& out, const Tensor& self) { return special_log1p_out(out, self); }
inline Tensor log_ndtr(const Tensor& self) { return special_log_ndtr(self); }
inline Tensor& log_ndtr_out(Tensor& out, const Tensor& self) { return special_log_ndtr_out(out, self); }
inline Tensor log_softmax(const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) {
  return special_log_softmax(self, dim, dtype);
}
inline Tensor logit(const Tensor& self, optional<double> eps = nullopt) { return special_logit(self, eps); }
inline Tensor& logit_out(Tensor& out, const Tensor& self, optional<double> eps = nullopt) {
  return special_logit_out(out, self, eps);
}
inline Tensor logsumexp(const Tensor& self, IntArrayRef dim, bool keepdim = false) {
  return special_logsumexp(self, dim, keepdim);
}
inline Tensor& logsumexp_out(Tensor& out, const Tensor& self, IntArrayRef dim, bool keepdim = false) {
  return special_logsumexp_out(out, self, dim, keepdim);
}
inline Tensor multigammaln(const Tensor& self, int64_t p) { return special_multigammaln(self, p); }
inline Tensor& multigammaln_out(Tensor& out, const Tensor& self, int64_t p) {
  return special_multigammaln_out(out, self, p);
}
inline Tensor ndtr(const Tensor& self) { return special_ndtr(self); }
inline Tensor& ndtr_out(Tensor& out, const Tensor& self) { return special_ndtr_out(out, self); }
inline Tensor ndtri(const Tensor& self) { return special_ndtri(self); }
inline Tensor& ndtri_out(Tensor& out, const Tensor& self) { return special_ndtri_out(out, self); }
inline Tensor polygamma(int64_t n, const Tensor& self) { return special_polygamma(n, self); }
inline Tensor& polygamma_out(Tensor& out, int64_t n, const Tensor& self) { return special_polygamma_out(out, n, self); }
inline Tensor psi(const Tensor& self) { return special_psi(self); }
inline Tensor& psi_out(Tensor& out, const Tensor& self) { return special_psi_out(out, self); }
inline Tensor round(const Tensor& self, int64_t decimals = 0) { return special_round(self, decimals); }
inline Tensor& round_out(Tensor& out, const Tensor& self, int64_t decimals = 0) {
  return special_round_out(out, self, decimals);
}
inline Tensor sinc(const Tensor& self) { return special_sinc(self); }
inline Tensor& sinc_out(Tensor& out, const Tensor& self) { return special_sinc_out(out, self); }
inline Tensor softmax(const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) {
  return special_softmax(self, dim, dtype);
}
inline Tensor xlog1py(const Tensor& self, const Tensor& other) { return special_xlog1py(self, other); }
inline Tensor xlog1py(const Scalar& self, const Tensor& other) { return special_xlog1py(self, other); }
inline Tensor xlog1py(const Tensor& self, const Scalar& other) { return special_xlog1py(self, other); }
inline Tensor& xlog1py_out(Tensor& out, const Tensor& self, const Tensor& other) {
  return special_xlog1py_out(out, self, other);
}
inline Tensor& xlog1py_out(Tensor& out, const Scalar& self, const Tensor& other) {
  return special_xlog1py_out(out, self, other);
}
inline Tensor& xlog1py_out(Tensor& out, const Tensor& self, const Scalar& other) {
  return special_xlog1py_out(out, self, other);
}
inline Tensor xlogy(const Tensor& self, const Tensor& other) { return special_xlogy(self, other); }
inline Tensor xlogy(const Scalar& self, const Tensor& other) { return special_xlogy(self, other); }
inline Tensor xlogy(const Tensor& self, const Scalar& other) { return special_xlogy(self, other); }
inline Tensor& xlogy_out(Tensor& out, const Tensor& self, const Tensor& other) {
  return special_xlogy_out(out, self, other);
}
inline Tensor& xlogy_out(Tensor& out, const Scalar& self, const Tensor& other) {
  return special_xlogy_out(out, self, other);
}
inline Tensor& xlogy_out(Tensor& out, const Tensor& self, const Scalar& other) {
  return special_xlogy_out(out, self, other);
}
inline Tensor zeta(const Tensor& self, const Tensor& other) { return special_zeta(self, other); }
inline Tensor zeta(const Scalar& self, const Tensor& other) { return special_zeta(self, other); }
inline Tensor zeta(const Tensor& self, const Scalar& other) { return special_zeta(self, other); }
inline Tensor& zeta_out(Tensor& out, const Tensor& self, const Tensor& other) {
  return special_zeta_out(out, self, other);
}
inline Tensor& zeta_out(Tensor& out, const Scalar& self, const Tensor& other) {
  return special_zeta_out(out, self, other);
}
inline Tensor& zeta_out(Tensor& out, const Tensor& self, const Scalar& other) {
  return special_zeta_out(out, self, other);
}

}  // namespace wick::special
