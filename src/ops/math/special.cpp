#include <wick/ops/special.h>

#include <wick/ops.h>

#include "src/ops/forms.h"

#include <cmath>
#include <numbers>

namespace wick {
namespace ops {
namespace {

using std::numbers::pi;
constexpr double kRootOfTwoPi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
constexpr double kSlopeOfErf = 2 * std::numbers::inv_sqrtpi;

/// `x`, with ones for its zeros. A formula that divides by it then has finite derivatives where its value is replaced.
Tensor without_zeros(const Tensor& x) { return wick::where(x == 0, 1, x); }

Tensor gamma_density(const Tensor& a, const Tensor& x) {
  const Tensor shape = a.to(promote_types(a.scalar_type(), x.scalar_type()));
  return (((shape - 1) * x.log()) - x - shape.lgamma()).exp();
}

Tensor logit_gradient(const Tensor& grad, const Tensor& x, const Tensor& eps) {
  const Tensor margin = eps.clamp_min(0);
  const Tensor outside = wick::where(eps < 0, std::nan(""), 0.0);
  return wick::where((x < margin) | (x > 1 - margin), outside, grad / (x * (1 - x)));
}

}  // namespace

// clang-format off
constinit UnaryOp complementary_erf{"complementary_erf(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * -kSlopeOfErf * (-x.square()).exp(); })};
constinit UnaryOp erfcx{"erfcx(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& x, const Tensor& y) { return grad * ((2 * x * y) - kSlopeOfErf); })};
constinit UnaryOp erfinv{"erfinv(self)", rules::floating, Tags::Pointwise | Tags::AutocastFloatOnGpu,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& y) { return grad * y.square().exp() / kSlopeOfErf; })};
constinit UnaryOp ndtri{"ndtri(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& y) { return grad * (y.square() / 2).exp() * kRootOfTwoPi; })};
constinit UnaryOp log_ndtr{"log_ndtr(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) {
      // On the left, the density and its integral share a factor that would underflow.
      const Tensor x = widen(self);
      const Tensor right = wick::where(x < 0, 0, x);
      return grad * wick::where(x < 0, 2 / erfcx(wick::where(x < 0, x, 0) / -std::numbers::sqrt2), (right.square() / -2).exp() / special_ndtr(right)) / kRootOfTwoPi;
    })};

constinit UnaryOp log_gamma{"log_gamma(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * digamma(x); })};
constinit UnaryOp digamma{"digamma(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * trigamma(x); })};
constinit UnaryOp trigamma{"trigamma(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * polygamma(2, x); })};
constinit BinaryOp zeta{"zeta(self, other)", rules::floating, Tags::Pointwise,
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& s, const Tensor& q) { return -grad * s * zeta(s + 1, q); })};
constinit BinaryOp igamma{"igamma(self, other)", rules::floating, Tags::Pointwise,
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& x) { return grad * gamma_density(a, x); })};
constinit BinaryOp igammac{"igammac(self, other)", rules::floating, Tags::Pointwise,
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& x) { return -grad * gamma_density(a, x); })};

constinit UnaryOp i0{"i0(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * i1(x); })};
constinit UnaryOp i0e{"i0e(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& x, const Tensor& y) { return grad * (i1e(x) - (x.sign() * y)); })};
constinit UnaryOp i1{"i1(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& x, const Tensor& y) {
      return grad * wick::where(x == 0, 0.5, i0(x) - (y / without_zeros(x)));
    })};
constinit UnaryOp i1e{"i1e(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& x, const Tensor& y) {
      return grad * wick::where(x == 0, 0.5, i0e(x) - (y * x.sign()) - (y / without_zeros(x)));
    })};

constinit UnaryOp entr{"entr(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * (-1 - x.log()); })};
constinit UnaryOp sinc{"sinc(self)", rules::floating, kAnalytic,
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& x, const Tensor& y) {
      // Near 0 the difference cancels, so its series takes over.
      const Tensor angle = x * pi;
      const Tensor square = angle.square();
      const Tensor series = angle * (-pi / 3) * (1 - (square / 10 * (1 - (square / 28 * (1 - (square / 54))))));
      return grad * wick::where(angle.abs() < (toRealValueType(x.scalar_type()) == kDouble ? 0.05 : 0.5), series, (angle.cos() - y) / without_zeros(x));
    })};
constinit BinaryOp logit{"logit(self, eps)", [](const Tensor& self, const Tensor& /*eps*/) { return rules::floating(self); }, Tags::Pointwise,
    gradient("self", "grad, self, eps", [](const Tensor& grad, const Tensor& x, const Tensor& eps) { return logit_gradient(grad, x, eps); })};
constinit BinaryOp xlogy{"xlogy(self, other)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, other", [](const Tensor& grad, const Tensor& x, const Tensor& y) { return wick::where((x == 0) & (y <= 0), 0, xlogy(grad, y)); }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& x, const Tensor& y) { return grad * x / y; })};
constinit BinaryOp xlog1py{"xlog1py(self, other)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, other", [](const Tensor& grad, const Tensor& x, const Tensor& y) { return wick::where((x == 0) & (y <= -1), 0, xlog1py(grad, y)); }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& x, const Tensor& y) { return grad * x / (y + 1); })};
// clang-format on

}  // namespace ops

namespace {

constexpr auto logit_body = [](const auto& to, const Tensor& self, optional<double> eps) -> decltype(auto) {
  return to(ops::logit, self, eps.value_or(-1));
};

}  // namespace

WICK_UNARY(erfc, ops::complementary_erf);
WICK_FORMS(erfinv, ops::erfinv, (const Tensor& self));
WICK_FUNCTIONAL_AND_OUT(special_erfcx, ops::erfcx, (const Tensor& self));
WICK_FUNCTIONAL_AND_OUT(special_ndtri, ops::ndtri, (const Tensor& self));
WICK_FUNCTIONAL_AND_OUT(special_log_ndtr, ops::log_ndtr, (const Tensor& self));
WICK_FORMS(lgamma, ops::log_gamma, (const Tensor& self));
WICK_FORMS(digamma, ops::digamma, (const Tensor& self));
WICK_FORMS(igamma, ops::igamma, (const Tensor& self, const Tensor& other));
WICK_FORMS(igammac, ops::igammac, (const Tensor& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(special_zeta, ops::zeta, (const Tensor& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(special_zeta, ops::zeta, (const Scalar& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(special_zeta, ops::zeta, (const Tensor& self, const Scalar& other));
WICK_UNARY(i0, ops::i0);
WICK_FUNCTIONAL_AND_OUT(special_i0e, ops::i0e, (const Tensor& self));
WICK_FUNCTIONAL_AND_OUT(special_i1, ops::i1, (const Tensor& self));
WICK_FUNCTIONAL_AND_OUT(special_i1e, ops::i1e, (const Tensor& self));
WICK_FUNCTIONAL_AND_OUT(special_entr, ops::entr, (const Tensor& self));
WICK_UNARY(sinc, ops::sinc);
WICK_ALL_FORMS(logit, logit_body, (const Tensor& self, optional<double> eps));
WICK_ALL_FORMS(xlogy, ops::xlogy, (const Tensor& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(xlogy, ops::xlogy, (const Scalar& self, const Tensor& other));
WICK_ALL_FORMS(xlogy, ops::xlogy, (const Tensor& self, const Scalar& other));
WICK_FUNCTIONAL_AND_OUT(special_xlog1py, ops::xlog1py, (const Tensor& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(special_xlog1py, ops::xlog1py, (const Scalar& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(special_xlog1py, ops::xlog1py, (const Tensor& self, const Scalar& other));

WICK_COMPOSITE_FORMS(special_ndtr, (OUT), (const Tensor& self)->Tensor) {
  const Tensor x = as_inexact(self);
  return erfc(widen(x) * (-1 / std::numbers::sqrt2)).mul_(0.5).to(x.scalar_type());
}

WICK_COMPOSITE_FORMS(polygamma, (OUT), (int64_t n, const Tensor& self)->Tensor) {
  require(n >= 0, "n is {}; use 0 or more", n);
  if (n <= 1) return n == 0 ? ops::digamma(self) : ops::trigamma(self);
  const Tensor x = as_inexact(self);
  const auto order = static_cast<double>(n);
  // The factorial soon leaves the range of float32, though the product need not.
  const double factor = std::tgamma(order + 1) * (n % 2 == 0 ? -1 : 1);
  return (special_zeta(order + 1, x.to(kDouble)) * factor).to(x.scalar_type());
}

Tensor Tensor::polygamma(int64_t n) const { return wick::polygamma(n, *this); }

WICK_COMPOSITE_METHOD(polygamma_, (const Tensor& self, int64_t n) -> Tensor&) {
  return forms::call_in_place([n](const Tensor& x) { return polygamma(n, x); }, self);
}

WICK_COMPOSITE_FORMS(mvlgamma, (METHOD, IN_PLACE_METHOD, OUT), (const Tensor& self, int64_t p)->Tensor) {
  require(p >= 1, "p is {}; use 1 or more", p);
  const Tensor x = as_inexact(self);
  const Tensor shifts = arange(p, x.options().dtype(widened(x.scalar_type()))) / 2;
  const auto count = static_cast<double>(p);
  const double constant = count * (count - 1) / 4 * std::log(std::numbers::pi);
  return ((widen(x) - along(shifts, 0, x.dim() + 1)).lgamma().sum(0) + constant).to(x.scalar_type());
}

WICK_ALIAS(special_expit, sigmoid, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_gammaln, lgamma, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_digamma, digamma, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_psi, digamma, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_polygamma, polygamma, (OUT), (int64_t n, const Tensor& self)->Tensor);
WICK_ALIAS(special_multigammaln, mvlgamma, (OUT), (const Tensor& self, int64_t p)->Tensor);
WICK_ALIAS(special_gammainc, igamma, (OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(special_gammaincc, igammac, (OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(special_erf, erf, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_erfc, erfc, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_erfinv, erfinv, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_exp2, exp2, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_expm1, expm1, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_log1p, log1p, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_i0, i0, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_logit, logit, (OUT), (const Tensor& self, optional<double> eps)->Tensor);
WICK_ALIAS(special_sinc, sinc, (OUT), (const Tensor& self)->Tensor);
WICK_ALIAS(special_xlogy, xlogy, (OUT), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(special_xlogy, xlogy, (OUT), (const Scalar& self, const Tensor& other)->Tensor);
WICK_ALIAS(special_xlogy, xlogy, (OUT), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(special_round, round, (OUT), (const Tensor& self, int64_t decimals)->Tensor);
WICK_ALIAS(special_softmax, softmax, (), (const Tensor& self, int64_t dim, optional<ScalarType> dtype)->Tensor);
WICK_ALIAS(special_log_softmax, log_softmax, (), (const Tensor& self, int64_t dim, optional<ScalarType> dtype)->Tensor);
WICK_ALIAS(special_logsumexp, logsumexp, (OUT), (const Tensor& self, IntArrayRef dim, bool keepdim)->Tensor);

}  // namespace wick
