#include <wick/ops/elementary.h>

#include <wick/ops.h>

#include "src/ops/forms.h"

#include <numbers>

namespace wick {
namespace ops {
namespace {

TensorSpec integers_rule(const Tensor& self, const Tensor& other) {
  rules::numeric(self, other);
  return rules::integral(self, other);
}

TensorSpec one_dtype_rule(const Tensor& self, const Tensor& values) {
  require_dtype("values", values, self.scalar_type());
  return rules::promoted(self, values);
}

/// The gradient of one operand of a choice between two that ignores NaN. A tie shares it, and of two NaNs the first has
/// it.
Tensor if_chosen(const Tensor& grad, const Tensor& wins, const Tensor& own, const Tensor& other, bool is_first) {
  return wick::where(own == other, grad / 2,
                     wick::where(wins | (is_first ? other.isnan() : other.isnan() & ~own.isnan()), grad, 0));
}

}  // namespace

// clang-format off
constinit UnaryOp asinh{"asinh(self)", rules::floating, kAnalytic,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * (x.square() + 1).rsqrt(); })};
constinit UnaryOp acosh{"acosh(self)", rules::floating, kAnalytic,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad * (x + 1).rsqrt() * (x - 1).rsqrt(); })};
constinit UnaryOp atanh{"atanh(self)", rules::floating, kAnalytic,
    gradient("self", "grad, self", [](const Tensor& grad, const Tensor& x) { return grad / (1 - x.square()); })};

constinit UnaryOp frac{"frac(self)", rules::real, Tags::Pointwise, same_gradient("self")};
constinit UnaryOp logb{"logb(self)", rules::real, Tags::Pointwise, kNotDifferentiable};
constinit UnaryOp signbit{"signbit(self)", rules::boolean, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp copysign{"copysign(self, other)", rules::floating, Tags::Pointwise, zero_gradient("other"),
    gradient("self", "grad, self, result", [](const Tensor& grad, const Tensor& x, const Tensor& y) { return grad * x.sign() * y.sign(); })};
constinit BinaryOp nextafter{"nextafter(self, other)", rules::floating, Tags::Pointwise, zero_gradient("other"),
    gradient("self", "grad, self, other", [](const Tensor& grad, const Tensor& x, const Tensor& goal) { return wick::where(x == goal, 0, grad); })};
constinit BinaryOp heaviside{"heaviside(self, values)", one_dtype_rule, Tags::Pointwise, kNotDifferentiable};

constinit BinaryOp max_number{"max_number(self, other)", rules::promoted, Tags::Pointwise,
    gradient("self", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return if_chosen(grad, a > b, a, b, true); }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return if_chosen(grad, b > a, b, a, false); })};
constinit BinaryOp min_number{"min_number(self, other)", rules::promoted, Tags::Pointwise,
    gradient("self", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return if_chosen(grad, a < b, a, b, true); }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return if_chosen(grad, b < a, b, a, false); })};

constinit BinaryOp logaddexp{"logaddexp(self, other)", rules::floating, kAnalytic,
    gradient("self", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return grad * (a - b).sigmoid(); }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return grad * (b - a).sigmoid(); })};
constinit BinaryOp logaddexp2{"logaddexp2(self, other)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return grad / (1 + (b - a).exp2()); }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& a, const Tensor& b) { return grad / (1 + (a - b).exp2()); })};

constinit BinaryOp gcd{"gcd(self, other)", integers_rule, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp lcm{"lcm(self, other)", integers_rule, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp shift_left{"shift_left(self, other)", integers_rule, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp shift_right{"shift_right(self, other)", integers_rule, Tags::Pointwise, kNotDifferentiable};
// clang-format on

}  // namespace ops

namespace {

constexpr double kRadiansInDegree = std::numbers::pi / 180;

constexpr auto deg2rad_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  require_real("self", self.scalar_type());
  return to(ops::mul, self, kRadiansInDegree);
};

constexpr auto rad2deg_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  require_real("self", self.scalar_type());
  return to(ops::mul, self, 1 / kRadiansInDegree);
};

constexpr auto sgn_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  if (!self.is_complex()) return to(ops::sign, self);
  const Tensor size = self.abs();
  return to(ops::mul, self.requires_grad() ? self.clone() : self,
            where(size == 0, 0, where(size == 0, 1, size).reciprocal()));
};

/// Kernels compute 16-bit floats in float32, whose next number would round back. Here their bits are counted on.
constexpr auto nextafter_body = [](const auto& to, const Tensor& self, const Tensor& other) -> decltype(auto) {
  const ScalarType dtype = result_type(self, other);
  if (!isReducedFloatingType(dtype)) return to(ops::nextafter, self, other);
  const Tensor x = self.detach().to(dtype);
  const Tensor goal = other.detach().to(dtype);
  const Tensor bits = x.abs().view(kShort) + where((x == 0) | ((goal > x) == (x > 0)), 1, -1).to(kShort);
  const Tensor next = copysign(bits.view(dtype), where(x == 0, goal, x));
  const Tensor with_gradient = ops::nextafter(self.requires_grad() ? self.clone() : self, other);
  with_gradient.data().copy_(where((x < goal) | (x > goal), next, with_gradient.detach()));
  return to(ops::copy, with_gradient, with_gradient.spec());
};

/// x * 2^exponent, in two steps, since the power alone may leave the range that the product is in.
Tensor scaled_by_power_of_two(const Tensor& x, const Tensor& exponent) {
  const Tensor half = (exponent.detach() / 2).trunc_().nan_to_num_(0, 0, 0);
  return x * half.exp2() * (exponent - half).exp2();
}

ScalarType double_for(const Tensor& a, const Tensor& b) { return widest_like(result_type(a, b)); }

}  // namespace

WICK_UNARY(asinh, ops::asinh);
WICK_UNARY(acosh, ops::acosh);
WICK_UNARY(atanh, ops::atanh);
WICK_UNARY(deg2rad, deg2rad_body);
WICK_UNARY(rad2deg, rad2deg_body);
WICK_UNARY(frac, ops::frac);
WICK_FORMS(sgn, sgn_body, (const Tensor& self));
WICK_FUNCTIONAL_AND_OUT(signbit, ops::signbit, (const Tensor& self));
WICK_AS_METHOD(signbit, (const Tensor& self)->Tensor);
WICK_FORMS(copysign, ops::copysign, (const Tensor& self, const Tensor& other));
WICK_FORMS(copysign, ops::copysign, (const Tensor& self, const Scalar& other));
WICK_FORMS(nextafter, nextafter_body, (const Tensor& self, const Tensor& other));
WICK_FORMS(heaviside, ops::heaviside, (const Tensor& self, const Tensor& values));
WICK_FUNCTIONAL_AND_OUT(fmax, ops::max_number, (const Tensor& self, const Tensor& other));
WICK_AS_METHOD(fmax, (const Tensor& self, const Tensor& other)->Tensor);
WICK_FUNCTIONAL_AND_OUT(fmin, ops::min_number, (const Tensor& self, const Tensor& other));
WICK_AS_METHOD(fmin, (const Tensor& self, const Tensor& other)->Tensor);
WICK_FUNCTIONAL_AND_OUT(logaddexp, ops::logaddexp, (const Tensor& self, const Tensor& other));
WICK_AS_METHOD(logaddexp, (const Tensor& self, const Tensor& other)->Tensor);
WICK_FUNCTIONAL_AND_OUT(logaddexp2, ops::logaddexp2, (const Tensor& self, const Tensor& other));
WICK_AS_METHOD(logaddexp2, (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALL_FORMS(gcd, ops::gcd, (const Tensor& self, const Tensor& other));
WICK_ALL_FORMS(lcm, ops::lcm, (const Tensor& self, const Tensor& other));
WICK_FORMS(bitwise_left_shift, ops::shift_left, (const Tensor& self, const Tensor& other));
WICK_FORMS(bitwise_left_shift, ops::shift_left, (const Tensor& self, const Scalar& other));
WICK_FUNCTIONAL_AND_OUT(bitwise_left_shift, ops::shift_left, (const Scalar& self, const Tensor& other));
WICK_FORMS(bitwise_right_shift, ops::shift_right, (const Tensor& self, const Tensor& other));
WICK_FORMS(bitwise_right_shift, ops::shift_right, (const Tensor& self, const Scalar& other));
WICK_FUNCTIONAL_AND_OUT(bitwise_right_shift, ops::shift_right, (const Scalar& self, const Tensor& other));
WICK_ALIAS(__lshift__, bitwise_left_shift, (METHOD), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(__lshift__, bitwise_left_shift, (METHOD), (const Tensor& self, const Tensor& other)->Tensor);
WICK_ALIAS(__rshift__, bitwise_right_shift, (METHOD), (const Tensor& self, const Scalar& other)->Tensor);
WICK_ALIAS(__rshift__, bitwise_right_shift, (METHOD), (const Tensor& self, const Tensor& other)->Tensor);

WICK_COMPOSITE_FORMS(isposinf, (METHOD, OUT), (const Tensor& self)->Tensor) {
  require_real("self", self.scalar_type());
  return self == std::numeric_limits<double>::infinity();
}

WICK_COMPOSITE_FORMS(isneginf, (METHOD, OUT), (const Tensor& self)->Tensor) {
  require_real("self", self.scalar_type());
  return self == -std::numeric_limits<double>::infinity();
}

WICK_COMPOSITE_FORMS(float_power, (METHOD, IN_PLACE_METHOD, OUT),
                     (const Tensor& self, const Tensor& exponent)->Tensor) {
  const ScalarType dtype = double_for(self, exponent);
  return pow(self.to(dtype), exponent.to(dtype));
}

WICK_COMPOSITE_FORMS(float_power, (OUT), (const Scalar& self, const Tensor& exponent)->Tensor) {
  return pow(self, exponent.to(double_for(wrap_number(self), exponent)));
}

WICK_COMPOSITE_FORMS(float_power, (METHOD, IN_PLACE_METHOD, OUT),
                     (const Tensor& self, const Scalar& exponent)->Tensor) {
  return pow(self.to(double_for(self, wrap_number(exponent))), exponent);
}

WICK_COMPOSITE_FORMS(ldexp, (METHOD, IN_PLACE, IN_PLACE_METHOD, OUT),
                     (const Tensor& self, const Tensor& other)->Tensor) {
  const ScalarType dtype = rules::floating(self, other).dtype;
  const ScalarType wide = widened(dtype);
  if (other.is_complex()) return self * other.to(wide).exp2();
  return scaled_by_power_of_two(self.to(wide), other.to(toRealValueType(wide))).to(dtype);
}

WICK_COMPOSITE_FORMS(frexp, (METHOD, OUT_2), (const Tensor& self)->std::tuple<Tensor, Tensor>) {
  require_floating("self", self.scalar_type());
  const Tensor exponent = ops::logb(widen(self)).add_(1).nan_to_num_(0, 0, 0);
  return {scaled_by_power_of_two(widen(self), -exponent).to(self.scalar_type()), exponent.to(kInt)};
}

}  // namespace wick
