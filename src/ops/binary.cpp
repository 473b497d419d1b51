#include <wick/ops/binary.h>

#include <wick/dispatch/op.h>
#include <wick/ops/complex.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>
#include <wick/ops/unary.h>

#include "src/core/visit_dtype.h"
#include "src/ops/forms.h"
#include "src/ops/pointwise_rules.h"

namespace wick {
namespace ops {
namespace {

void reject_bool_difference(const Tensor& self, const Tensor& other) {
  require(self.scalar_type() != kBool && other.scalar_type() != kBool,
          "a bool cannot be subtracted, or subtracted from; use ^ or ~, or convert with .to()");
}

TensorSpec sub_rule(const Tensor& self, const Tensor& other) {
  reject_bool_difference(self, other);
  return rules::promoted(self, other);
}

TensorSpec add_scaled_rule(const Tensor& self, const Tensor& other, const Tensor& alpha) {
  const ScalarType type = promoted_type({&self, &other});
  require(can_cast(alpha.scalar_type(), type == kBool ? kLong : type),
          "alpha is {} but the result is {}; pass a number of that kind, or convert with .to()",
          alpha.is_complex() ? "complex" : "a real number", type);
  require(type == kBool || alpha.scalar_type() != kBool, "alpha is a bool but the result is {}; pass a number", type);
  return pointwise_spec({&self, &other, &alpha}, type);
}

/// Converts an operand to `dtype`. A wrapped number is always copied, because arithmetic on wrapped numbers alone uses
/// the default dtype.
Tensor as_tensor_of(ScalarType dtype, const Tensor& operand) {
  return operand.to(dtype, /*non_blocking=*/false, /*copy=*/operand.impl().wrapped_number);
}

/// The gradient of one operand of `maximum` or `minimum`: zero where the other was chosen, and half where they tied.
Tensor share_on_tie(const Tensor& grad, const Tensor& tie, const Tensor& lost) {
  return wick::where(lost, 0, wick::where(tie, grad / 2, grad));
}

Tensor over_squared_radius(const Tensor& value, const Tensor& y, const Tensor& x) {
  const Tensor squared = (y * y) + (x * x);
  return value * wick::where(squared == 0, 0, squared.reciprocal());
}

}  // namespace

constinit BinaryOp add{"add(self, other)", rules::promoted, kAnalytic, same_gradient("self"), same_gradient("other")};

constinit BinaryOp sub{"sub(self, other)", sub_rule, kAnalytic, same_gradient("self"),
                       gradient("other", "grad", [](const Tensor& grad) { return -grad; })};

constinit TernaryOp add_scaled{
    "add_scaled(self, other, alpha)", add_scaled_rule, kAnalytic, same_gradient("self"),
    gradient("other", "grad, alpha", [](const Tensor& grad, const Tensor& alpha) { return grad * alpha; })};

constinit BinaryOp mul{
    "mul(self, other)", rules::promoted, kAnalytic,
    gradient("self", "grad, other", [](const Tensor& grad, const Tensor& other) { return grad * other; }),
    gradient("other", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * self; })};

constinit BinaryOp div{
    "div(self, other)", rules::floating, kAnalytic,
    gradient("self", "grad, other", [](const Tensor& grad, const Tensor& other) { return grad / other; }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& self, const Tensor& other) {
      return -grad * (self / other / other);
    })};

constinit BinaryOp trunc_divide{"trunc_divide(self, other)", rules::numeric, Tags::Pointwise | Tags::ChecksElements,
                                zero_gradient("self"), zero_gradient("other")};

constinit BinaryOp floor_divide{"floor_divide(self, other)", rules::numeric, Tags::Pointwise | Tags::ChecksElements,
                                zero_gradient("self"), zero_gradient("other")};

constinit BinaryOp remainder{
    "remainder(self, other)", rules::numeric, Tags::Pointwise | Tags::ChecksElements, same_gradient("self"),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& self, const Tensor& other) {
      return -grad * floor_divide(self, other);
    })};

constinit BinaryOp fmod{
    "fmod(self, other)", rules::numeric, Tags::Pointwise | Tags::ChecksElements, same_gradient("self"),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& self, const Tensor& other) {
      return -grad * trunc_divide(self, other);
    })};

constinit BinaryOp pow{
    "pow(self, other)", rules::numeric, Tags::Pointwise | Tags::AutocastFloatOnGpu | Tags::Holomorphic,
    gradient("self", "grad, self, other",
             [](const Tensor& grad, const Tensor& self, const Tensor& other) {
               const Tensor exponent =
                   as_tensor_of(other.dim() == 0 ? widest_like(other.scalar_type()) : grad.scalar_type(), other);
               return wick::where(exponent == 0, 0, grad * (exponent * pow(self, exponent - 1)));
             }),
    gradient("other", "grad, self, other, result",
             [](const Tensor& grad, const Tensor& self, const Tensor& other, const Tensor& result) {
               const Tensor base = as_tensor_of(widened(result.scalar_type()), self);
               return grad * wick::where((base == 0) & (real(other) >= 0), 0, result * base.log());
             })};

constinit BinaryOp atan2{
    "atan2(self, other)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, other",
             [](const Tensor& grad, const Tensor& y, const Tensor& x) { return over_squared_radius(grad * x, y, x); }),
    gradient("other", "grad, self, other", [](const Tensor& grad, const Tensor& y, const Tensor& x) {
      return over_squared_radius(-grad * y, y, x);
    })};

constinit BinaryOp hypot{
    "hypot(self, other)", rules::floating, Tags::Pointwise,
    gradient("self", "grad, self, result",
             [](const Tensor& grad, const Tensor& self, const Tensor& result) { return grad * (self / result); }),
    gradient("other", "grad, other, result",
             [](const Tensor& grad, const Tensor& other, const Tensor& result) { return grad * (other / result); })};

constinit BinaryOp maximum{
    "maximum(self, other)", rules::promoted, Tags::Pointwise,
    gradient("self", "grad, self, other",
             [](const Tensor& grad, const Tensor& a, const Tensor& b) { return share_on_tie(grad, a == b, a < b); }),
    gradient("other", "grad, self, other",
             [](const Tensor& grad, const Tensor& a, const Tensor& b) { return share_on_tie(grad, a == b, b < a); })};

constinit BinaryOp minimum{
    "minimum(self, other)", rules::promoted, Tags::Pointwise,
    gradient("self", "grad, self, other",
             [](const Tensor& grad, const Tensor& a, const Tensor& b) { return share_on_tie(grad, a == b, a > b); }),
    gradient("other", "grad, self, other",
             [](const Tensor& grad, const Tensor& a, const Tensor& b) { return share_on_tie(grad, a == b, b > a); })};

constinit BinaryOp bitwise_and{"bitwise_and(self, other)", rules::integral, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp bitwise_or{"bitwise_or(self, other)", rules::integral, Tags::Pointwise, kNotDifferentiable};
constinit BinaryOp bitwise_xor{"bitwise_xor(self, other)", rules::integral, Tags::Pointwise, kNotDifferentiable};

}  // namespace ops

namespace {

bool is_plain_one(const Scalar& alpha) { return alpha.type() == kLong && alpha.toDouble() == 1; }

constexpr auto add_body = [](const auto& to, const Tensor& self, const auto& other,
                             const Scalar& alpha) -> decltype(auto) {
  return is_plain_one(alpha) ? to(ops::add, self, other) : to(ops::add_scaled, self, other, alpha);
};

constexpr auto sub_body = [](const auto& to, const auto& self, const auto& other,
                             const Scalar& alpha) -> decltype(auto) {
  if (is_plain_one(alpha)) return to(ops::sub, self, other);
  ops::reject_bool_difference(forms::operand(self), forms::operand(other));
  return to(ops::add_scaled, self, other, -alpha);
};

constexpr auto rounded_div_body = [](const auto& to, const Tensor& self, const auto& other,
                                     optional<std::string_view> mode) -> decltype(auto) {
  if (!mode) return to(ops::div, self, other);
  require(mode == "trunc" || mode == "floor", R"(the rounding mode is "{}"; use "trunc", "floor" or nullopt)", *mode);
  return to(mode == "trunc" ? ops::trunc_divide : ops::floor_divide, self, other);
};

constexpr auto number_to_power_body = [](const auto& to, const Scalar& base, const Tensor& exponent) -> decltype(auto) {
  return to(ops::pow, base, to.for_contiguous_result(exponent));
};

/// The commonest powers have cheaper operators.
constexpr auto pow_of_number_body = [](const auto& to, const Tensor& base, const Scalar& exponent) -> decltype(auto) {
  const bool is_functional = std::is_same_v<decltype(to), const forms::Functional&>;
  const optional<ScalarType> dtype =
      is_functional ? autocast::choose(nullopt, Tags::AutocastFloatOnGpu, base) : nullopt;
  const Tensor converted = dtype ? base.to(*dtype) : Tensor();
  const Tensor& self = dtype ? converted : base;
  if (exponent.isComplex()) return to(ops::pow, self, exponent);
  const double power = exponent.toDouble();
  if (isIntegralType(self.scalar_type(), /*include_bool=*/true)) {
    require(exponent.isFloatingPoint() || power >= 0,
            "an integer to the power {} is a fraction; convert to a floating dtype with .to()", exponent);
    return to(ops::pow, self, exponent);
  }
  if (power == 1) return to(ops::mul, self, 1);
  if (power == 2) return to(ops::square, self);
  if (power == 0.5) return to(ops::sqrt, self);
  if (power == -0.5) return to(ops::rsqrt, self);
  if (power == -1) return to(ops::reciprocal, self);
  if (power == 3 && self.is_floating_point()) return to(ops::cube, self);
  if (power == -2 && self.is_floating_point()) return to(ops::inverse_square, self);
  return to(ops::pow, self, exponent);
};

}  // namespace

WICK_BINARY(add, add_body, const Scalar& alpha);
WICK_BINARY(sub, sub_body, const Scalar& alpha);
WICK_BINARY(mul, ops::mul);
WICK_BINARY(div, ops::div);
WICK_BINARY(div, rounded_div_body, optional<std::string_view> rounding_mode);
WICK_BINARY(floor_divide, ops::floor_divide);
WICK_BINARY(remainder, ops::remainder);
WICK_BINARY(fmod, ops::fmod);
WICK_BINARY(bitwise_and, ops::bitwise_and);
WICK_BINARY(bitwise_or, ops::bitwise_or);
WICK_BINARY(bitwise_xor, ops::bitwise_xor);
WICK_FORMS(pow, ops::pow, (const Tensor& self, const Tensor& other));
WICK_FORMS(pow, pow_of_number_body, (const Tensor& self, const Scalar& other));
WICK_FORMS(atan2, ops::atan2, (const Tensor& self, const Tensor& other));
WICK_FORMS(hypot, ops::hypot, (const Tensor& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(remainder, ops::remainder, (const Scalar& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(pow, number_to_power_body, (const Scalar& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(bitwise_and, ops::bitwise_and, (const Scalar& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(bitwise_or, ops::bitwise_or, (const Scalar& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(bitwise_xor, ops::bitwise_xor, (const Scalar& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(maximum, ops::maximum, (const Tensor& self, const Tensor& other));
WICK_FUNCTIONAL_AND_OUT(minimum, ops::minimum, (const Tensor& self, const Tensor& other));

Tensor Tensor::maximum(const Tensor& other) const { return ops::maximum(*this, other); }
Tensor Tensor::minimum(const Tensor& other) const { return ops::minimum(*this, other); }
Tensor max(const Tensor& self, const Tensor& other) { return ops::maximum(self, other); }
Tensor min(const Tensor& self, const Tensor& other) { return ops::minimum(self, other); }
Tensor& max_out(Tensor& out, const Tensor& self, const Tensor& other) { return maximum_out(out, self, other); }
Tensor& min_out(Tensor& out, const Tensor& self, const Tensor& other) { return minimum_out(out, self, other); }

Tensor __and__(const Tensor& self, const Tensor& other) { return self.bitwise_and(other); }
Tensor __and__(const Tensor& self, const Scalar& other) { return self.bitwise_and(other); }
Tensor& __iand__(const Tensor& self, const Tensor& other) { return self.bitwise_and_(other); }
Tensor& __iand__(const Tensor& self, const Scalar& other) { return self.bitwise_and_(other); }
Tensor __or__(const Tensor& self, const Tensor& other) { return self.bitwise_or(other); }
Tensor __or__(const Tensor& self, const Scalar& other) { return self.bitwise_or(other); }
Tensor& __ior__(const Tensor& self, const Tensor& other) { return self.bitwise_or_(other); }
Tensor& __ior__(const Tensor& self, const Scalar& other) { return self.bitwise_or_(other); }
Tensor __xor__(const Tensor& self, const Tensor& other) { return self.bitwise_xor(other); }
Tensor __xor__(const Tensor& self, const Scalar& other) { return self.bitwise_xor(other); }
Tensor& __ixor__(const Tensor& self, const Tensor& other) { return self.bitwise_xor_(other); }
Tensor& __ixor__(const Tensor& self, const Scalar& other) { return self.bitwise_xor_(other); }
WICK_AS_METHOD(__and__, (const Tensor& self, const Tensor& other)->Tensor);
WICK_AS_METHOD(__and__, (const Tensor& self, const Scalar& other)->Tensor);
WICK_AS_METHOD(__or__, (const Tensor& self, const Tensor& other)->Tensor);
WICK_AS_METHOD(__or__, (const Tensor& self, const Scalar& other)->Tensor);
WICK_AS_METHOD(__xor__, (const Tensor& self, const Tensor& other)->Tensor);
WICK_AS_METHOD(__xor__, (const Tensor& self, const Scalar& other)->Tensor);

WICK_COMPOSITE(rsub, (const Tensor& self, const Tensor& other, const Scalar& alpha) -> Tensor) {
  return sub_body(forms::Functional{}, other, self, alpha);
}
WICK_COMPOSITE(rsub, (const Tensor& self, const Scalar& other, const Scalar& alpha) -> Tensor) {
  return sub_body(forms::Functional{}, other, self, alpha);
}

ScalarType result_type(const Tensor& a, const Tensor& b) { return promoted_type({&a, &b}); }
ScalarType result_type(const Tensor& a, const Scalar& b) { return result_type(a, wrap_number(b)); }
ScalarType result_type(const Scalar& a, const Tensor& b) { return result_type(wrap_number(a), b); }
ScalarType result_type(const Scalar& a, const Scalar& b) { return result_type(wrap_number(a), wrap_number(b)); }

ScalarType detail::promote_types(ScalarType type1, ScalarType type2) { return wick::promote_types(type1, type2); }
bool detail::can_cast(ScalarType from_, ScalarType to) { return wick::can_cast(from_, to); }

}  // namespace wick
