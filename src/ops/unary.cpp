#include <wick/ops/unary.h>

#include <wick/dispatch/op.h>
#include <wick/ops/complex.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/core/visit_dtype.h"
#include "src/ops/forms.h"
#include "src/ops/pointwise_rules.h"

#include <cmath>
#include <numbers>

namespace wick {
namespace ops {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;

TensorSpec nan_to_num_rule(const Tensor& self, const Tensor& nan, const Tensor& posinf, const Tensor& neginf) {
  return pointwise_spec({&self, &nan, &posinf, &neginf}, self.scalar_type());
}

}  // namespace

/// The tags of a function whose result or slope soon leaves float16's range.
constexpr Tags kNeedsRange = kAnalytic | Tags::AutocastFloatOnGpu;

// clang-format off
constinit UnaryOp abs{"abs(self)", rules::numeric, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * self.sign(); })};
constinit UnaryOp neg{"neg(self)", rules::numeric, kAnalytic,
    gradient("self", "grad", [](const Tensor& grad) { return -grad; })};
constinit UnaryOp sign{"sign(self)", rules::promoted, Tags::Pointwise, zero_gradient("self")};
constinit UnaryOp reciprocal{"reciprocal(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return -grad * result.square(); })};
constinit UnaryOp square{"square(self)", rules::promoted, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * (2 * self); })};
constinit UnaryOp cube{"cube(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * (3 * self.square()); })};
constinit UnaryOp inverse_square{"inverse_square(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * (-2 * inverse_square(self) / self); })};
constinit UnaryOp sqrt{"sqrt(self)", rules::floating, kAnalytic,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return grad / (2 * result); })};
constinit UnaryOp rsqrt{"rsqrt(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return -0.5 * grad * result.pow(3); })};

constinit UnaryOp exp{"exp(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return grad * result; })};
constinit UnaryOp exp2{"exp2(self)", rules::floating, kAnalytic,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return grad * result * ln2; })};
constinit UnaryOp expm1{"expm1(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return grad * (result + 1); })};
constinit UnaryOp log{"log(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad / self; })};
constinit UnaryOp log2{"log2(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad / (self * ln2); })};
constinit UnaryOp log10{"log10(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad / (self * ln10); })};
constinit UnaryOp log1p{"log1p(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad / (self + 1); })};

constinit UnaryOp sin{"sin(self)", rules::floating, kAnalytic,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * self.cos(); })};
constinit UnaryOp cos{"cos(self)", rules::floating, kAnalytic,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * -self.sin(); })};
constinit UnaryOp tan{"tan(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return grad * (1 + result.square()); })};
constinit UnaryOp asin{"asin(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * (1 - self.square()).rsqrt(); })};
constinit UnaryOp acos{"acos(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return -grad * (1 - self.square()).rsqrt(); })};
constinit UnaryOp atan{"atan(self)", rules::floating, kAnalytic,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad / (1 + self.square()); })};
constinit UnaryOp sinh{"sinh(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * self.cosh(); })};
constinit UnaryOp cosh{"cosh(self)", rules::floating, kNeedsRange,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * self.sinh(); })};
constinit UnaryOp tanh{"tanh(self)", rules::floating, kAnalytic,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return tanh_backward(grad, result); })};
constinit UnaryOp erf{"erf(self)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * (2 * inv_sqrtpi) * (-self.square()).exp(); })};
constinit UnaryOp sigmoid{"sigmoid(self)", rules::floating, kAnalytic,
    gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return sigmoid_backward(grad, result); })};

constinit UnaryOp floor{"floor(self)", rules::numeric, Tags::Pointwise, zero_gradient("self")};
constinit UnaryOp ceil{"ceil(self)", rules::numeric, Tags::Pointwise, zero_gradient("self")};
constinit UnaryOp round{"round(self)", rules::numeric, Tags::Pointwise, zero_gradient("self")};
constinit UnaryOp trunc{"trunc(self)", rules::numeric, Tags::Pointwise, zero_gradient("self")};

constinit UnaryOp isnan{"isnan(self)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit UnaryOp isinf{"isinf(self)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit UnaryOp isfinite{"isfinite(self)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit UnaryOp logical_not{"logical_not(self)", rules::boolean, kAnalytic, kNotDifferentiable};
constinit UnaryOp bitwise_not{"bitwise_not(self)", rules::integral, Tags::Pointwise, kNotDifferentiable};

constinit QuaternaryOp nan_to_num{"nan_to_num(self, nan, posinf, neginf)", nan_to_num_rule, Tags::Pointwise,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * self.isfinite(); })};
// clang-format on

constinit BinaryOp sigmoid_backward{
    "sigmoid_backward(grad_output, output)", rules::floating, kAnalytic,
    gradient("grad_output", "grad, output",
             [](const Tensor& grad, const Tensor& y) { return sigmoid_backward(grad, y); }),
    gradient("output", "grad, grad_output, output", [](const Tensor& grad, const Tensor& grad_output, const Tensor& y) {
      return grad * grad_output * (1 - 2 * y);
    })};

constinit BinaryOp tanh_backward{
    "tanh_backward(grad_output, output)", rules::floating, kAnalytic,
    gradient("grad_output", "grad, output", [](const Tensor& grad, const Tensor& y) { return tanh_backward(grad, y); }),
    gradient("output", "grad, grad_output, output", [](const Tensor& grad, const Tensor& grad_output, const Tensor& y) {
      return grad * grad_output * (-2 * y);
    })};

}  // namespace ops

namespace {

constexpr auto abs_body = []<class To>(const To& to, const Tensor& self) -> decltype(auto) {
  if constexpr (std::is_same_v<To, forms::InPlace>) require_real("self", self.scalar_type());
  return to(self.defined() && self.is_complex() ? ops::magnitude : ops::abs, self);
};

constexpr auto square_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  return self.scalar_type() == kBool ? to(ops::square, self.to(kLong)) : to(ops::square, self);
};

constexpr auto bitwise_not_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  return to(self.scalar_type() == kBool ? ops::logical_not : ops::bitwise_not, self);
};

constexpr auto round_body = [](const auto& to, const Tensor& self, int64_t decimals) -> decltype(auto) {
  if (decimals == 0) return to(ops::round, self);
  require(self.is_floating_point(), "{} has no decimals; convert to a floating dtype with .to()", self.scalar_type());
  // 10^n is exact and 10^-n is not, so a negative count divides by the scale.
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const Tensor wide = self.to(widened(self.scalar_type()));
  const Tensor rounded = decimals > 0 ? (wide * scale).round() / scale : (wide / scale).round() * scale;
  // Where scaling overflows, the number has no such digits to lose.
  return to(ops::where, rounded.isinf(), self, rounded.to(self.scalar_type()));
};

double largest_finite(ScalarType type) {
  return visit_dtype(type, []<class T> { return static_cast<double>(std::numeric_limits<T>::max()); });
}

constexpr auto nan_to_num_body = [](const auto& to, const Tensor& self, optional<double> nan, optional<double> posinf,
                                    optional<double> neginf) -> decltype(auto) {
  if (self.is_complex()) {
    const Tensor parts = nan_to_num(view_as_real(self), nan, posinf, neginf);
    return to(ops::complex, parts.select(-1, 0), parts.select(-1, 1));
  }
  const double largest = largest_finite(self.scalar_type());
  return to(ops::nan_to_num, self, nan.value_or(0), posinf.value_or(largest), neginf.value_or(-largest));
};

}  // namespace

WICK_UNARY(abs, abs_body);
WICK_UNARY(neg, ops::neg);
WICK_UNARY(sign, ops::sign);
WICK_UNARY(reciprocal, ops::reciprocal);
WICK_UNARY(sqrt, ops::sqrt);
WICK_UNARY(rsqrt, ops::rsqrt);
WICK_UNARY(exp, ops::exp);
WICK_UNARY(exp2, ops::exp2);
WICK_UNARY(expm1, ops::expm1);
WICK_UNARY(log, ops::log);
WICK_UNARY(log2, ops::log2);
WICK_UNARY(log10, ops::log10);
WICK_UNARY(log1p, ops::log1p);
WICK_UNARY(sin, ops::sin);
WICK_UNARY(cos, ops::cos);
WICK_UNARY(tan, ops::tan);
WICK_UNARY(asin, ops::asin);
WICK_UNARY(acos, ops::acos);
WICK_UNARY(atan, ops::atan);
WICK_UNARY(sinh, ops::sinh);
WICK_UNARY(cosh, ops::cosh);
WICK_UNARY(tanh, ops::tanh);
WICK_UNARY(erf, ops::erf);
WICK_UNARY(sigmoid, ops::sigmoid);
WICK_UNARY(floor, ops::floor);
WICK_UNARY(ceil, ops::ceil);
WICK_UNARY(round, ops::round);
WICK_UNARY(trunc, ops::trunc);
WICK_UNARY(logical_not, ops::logical_not);
WICK_UNARY(square, square_body);
WICK_UNARY(bitwise_not, bitwise_not_body);

Tensor isnan(const Tensor& self) { return ops::isnan(self); }
Tensor isinf(const Tensor& self) { return ops::isinf(self); }
Tensor& isnan_out(Tensor& out, const Tensor& self) { return forms::Out{out}(ops::isnan, self); }
Tensor& isinf_out(Tensor& out, const Tensor& self) { return forms::Out{out}(ops::isinf, self); }
Tensor isfinite(const Tensor& self) { return ops::isfinite(self); }
Tensor Tensor::isnan() const { return ops::isnan(*this); }
Tensor Tensor::isinf() const { return ops::isinf(*this); }
Tensor Tensor::isfinite() const { return ops::isfinite(*this); }

WICK_ALL_FORMS(round, round_body, (const Tensor& self, int64_t decimals));
WICK_ALL_FORMS(nan_to_num, nan_to_num_body,
               (const Tensor& self, optional<double> nan, optional<double> posinf, optional<double> neginf));

}  // namespace wick
