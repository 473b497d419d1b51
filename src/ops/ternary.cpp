#include <wick/ops/ternary.h>

#include <wick/dispatch/op.h>
#include <wick/ops/binary.h>
#include <wick/ops/operators.h>

#include "src/ops/forms.h"

namespace wick {
namespace ops {
namespace {

TensorSpec where_rule(const Tensor& condition, const Tensor& self, const Tensor& other) {
  require(condition.scalar_type() == kBool || condition.scalar_type() == kByte,
          "the condition is {}, not bool; compare it with 0 first", condition.scalar_type());
  return pointwise_spec({&condition, &self, &other}, promoted_type({&self, &other}));
}

TensorSpec lerp_rule(const Tensor& self, const Tensor& end, const Tensor& weight) {
  require_dtype("end", end, self.scalar_type());
  if (weight.dim() > 0) require_dtype("weight", weight, self.scalar_type());
  TensorSpec spec = rules::promoted(self, end, weight);
  require_floating_or_complex("the input", self.scalar_type());
  return spec;
}

TensorSpec addcmul_rule(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Tensor& value) {
  return pointwise_spec({&self, &tensor1, &tensor2, &value}, rules::numeric(self, tensor1, tensor2).dtype);
}

TensorSpec addcdiv_rule(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Tensor& value) {
  require(!isIntegralType(promote_types(tensor1.scalar_type(), tensor2.scalar_type()), /*include_bool=*/true),
          "{} would be divided by {}; convert one to a floating dtype with .to()", tensor1.scalar_type(),
          tensor2.scalar_type());
  return addcmul_rule(self, tensor1, tensor2, value);
}

/// Where the input equals a bound, it gets no gradient if the bound is a number, and half if the bound is a tensor.
Tensor clamped_gradient(const Tensor& grad, const Tensor& self, const Tensor& low, const Tensor& high) {
  if (low.impl().wrapped_number) return clamp_backward(grad, self, low, high);
  const Tensor is_tie = ((self == low) | (self == high)) & (low < high);
  return wick::where((self < low) | (self > high), 0, wick::where(is_tie, grad / 2, grad));
}

Tensor bound_gradient(const Tensor& grad, const Tensor& wins, const Tensor& ties) {
  return wick::where(wins, grad, wick::where(ties, grad / 2, 0));
}

}  // namespace

// clang-format off
constinit BinaryOp clamp_min{"clamp_min(self, min)", rules::promoted, Tags::Pointwise,
  gradient("self", "grad, self, min", [](const Tensor& grad, const Tensor& self, const Tensor& low) { return wick::where(self > low, grad, 0); })};
constinit BinaryOp clamp_max{"clamp_max(self, max)", rules::promoted, Tags::Pointwise,
  gradient("self", "grad, self, max", [](const Tensor& grad, const Tensor& self, const Tensor& high) { return wick::where(self < high, grad, 0); })};

constinit TernaryOp clamp{"clamp(self, min, max)", rules::numeric, Tags::Pointwise,
  gradient("self", "grad, self, min, max", [](const Tensor& grad, const Tensor& self, const Tensor& low, const Tensor& high) {
    return clamped_gradient(grad, self, low, high);
  }),
  gradient("min", "grad, self, min, max", [](const Tensor& grad, const Tensor& self, const Tensor& low, const Tensor& high) {
    return bound_gradient(grad, (self < low) & (low <= high), (self == low) & (low < high));
  }),
  gradient("max", "grad, self, min, max", [](const Tensor& grad, const Tensor& self, const Tensor& low, const Tensor& high) {
    return bound_gradient(grad, (self > high) | (low > high), (self == high) & (low < high));
  })};

constinit QuaternaryOp clamp_backward{"clamp_backward(grad_output, self, min, max)", rules::floating, Tags::Pointwise,
  gradient("grad_output", "grad, self, min, max", [](const Tensor& grad, const Tensor& self, const Tensor& low, const Tensor& high) {
    return clamp_backward(grad, self, low, high);
  }),
  zero_gradient("self")};

constinit TernaryOp lerp{"lerp(self, end, weight)", lerp_rule, kAnalytic,
  gradient("self", "grad, weight", [](const Tensor& grad, const Tensor& weight) { return grad - (grad * weight); }),
  gradient("end", "grad, weight", [](const Tensor& grad, const Tensor& weight) { return grad * weight; }),
  gradient("weight", "grad, self, end", [](const Tensor& grad, const Tensor& self, const Tensor& end) { return grad * (end - self); })};

constexpr auto kScaledProduct = [](const Tensor& grad, const Tensor& other, const Tensor& value) { return grad * value * other; };
constinit QuaternaryOp addcmul{"addcmul(self, tensor1, tensor2, value)", addcmul_rule, kAnalytic, same_gradient("self"),
  gradient("tensor1", "grad, tensor2, value", kScaledProduct), gradient("tensor2", "grad, tensor1, value", kScaledProduct)};

constinit QuaternaryOp addcdiv{"addcdiv(self, tensor1, tensor2, value)", addcdiv_rule, kAnalytic, same_gradient("self"),
  gradient("tensor1", "grad, tensor2, value", [](const Tensor& grad, const Tensor& b, const Tensor& value) { return grad * value / b; }),
  gradient("tensor2", "grad, tensor1, tensor2, value", [](const Tensor& grad, const Tensor& a, const Tensor& b, const Tensor& value) {
    return -grad * value * (a / b / b);
  })};
// clang-format on

constinit TernaryOp where{
    "where(condition, self, other)", where_rule, kAnalytic,
    gradient("self", "grad, condition",
             [](const Tensor& grad, const Tensor& condition) { return wick::where(condition, grad, 0); }),
    gradient("other", "grad, condition",
             [](const Tensor& grad, const Tensor& condition) { return wick::where(condition, 0, grad); })};

}  // namespace ops

namespace {

/// Returns the bound. It throws if an integer result cannot hold the bound, which would then wrap around.
Scalar checked_bound(const Tensor& self, const Scalar& bound) {
  const ScalarType dtype = result_type(self, bound);
  require(isFloatingType(dtype) || bound.fits(dtype), "the bound {} does not fit in {}; convert the tensor with .to()",
          bound, dtype);
  return bound;
}

constexpr auto clamp_min_body = []<class Bound>(const auto& to, const Tensor& self,
                                                const Bound& low) -> decltype(auto) {
  if constexpr (std::is_same_v<Bound, Tensor>) {
    return to(ops::maximum, self, low);
  } else {
    return to(ops::clamp_min, self, checked_bound(self, low));
  }
};

constexpr auto clamp_max_body = []<class Bound>(const auto& to, const Tensor& self,
                                                const Bound& high) -> decltype(auto) {
  if constexpr (std::is_same_v<Bound, Tensor>) {
    return to(ops::minimum, self, high);
  } else {
    return to(ops::clamp_max, self, checked_bound(self, high));
  }
};

bool is_given(const optional<Scalar>& bound) { return bound.has_value(); }
bool is_given(const optional<Tensor>& bound) { return bound && bound->defined(); }

constexpr auto clamp_body = []<class Bound>(const auto& to, const Tensor& self, const optional<Bound>& low,
                                            const optional<Bound>& high) -> decltype(auto) {
  require(is_given(low) || is_given(high), "there is no bound; give min, max or both");
  if (!is_given(high)) return clamp_min_body(to, self, *low);
  if (!is_given(low)) return clamp_max_body(to, self, *high);
  if constexpr (std::is_same_v<Bound, Tensor>) {
    return to(ops::clamp, self, *low, *high);
  } else {
    return to(ops::clamp, self, checked_bound(self, *low), checked_bound(self, *high));
  }
};

}  // namespace

WICK_ALL_FORMS(clamp, clamp_body, (const Tensor& self, const optional<Scalar>& min, const optional<Scalar>& max));
WICK_ALL_FORMS(clamp, clamp_body, (const Tensor& self, const optional<Tensor>& min, const optional<Tensor>& max));
WICK_ALL_FORMS(clamp_min, clamp_min_body, (const Tensor& self, const Scalar& other));
WICK_ALL_FORMS(clamp_min, clamp_min_body, (const Tensor& self, const Tensor& other));
WICK_ALL_FORMS(clamp_max, clamp_max_body, (const Tensor& self, const Scalar& other));
WICK_ALL_FORMS(clamp_max, clamp_max_body, (const Tensor& self, const Tensor& other));
WICK_FORMS(lerp, ops::lerp, (const Tensor& self, const Tensor& end, const Scalar& weight));
WICK_FORMS(lerp, ops::lerp, (const Tensor& self, const Tensor& end, const Tensor& weight));
WICK_FORMS(addcmul, ops::addcmul,
           (const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value));
WICK_FORMS(addcdiv, ops::addcdiv,
           (const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value));

Tensor where(const Tensor& condition, const Tensor& self, const Tensor& other) {
  return ops::where(condition, self, other);
}
Tensor where(const Tensor& condition, const Tensor& self, const Scalar& other) {
  return ops::where(condition, self, wrap_number(other));
}
Tensor where(const Tensor& condition, const Scalar& self, const Tensor& other) {
  return ops::where(condition, wrap_number(self), other);
}
Tensor where(const Tensor& condition, const Scalar& self, const Scalar& other) {
  return ops::where(condition, wrap_number(self), wrap_number(other));
}
Tensor& where_out(Tensor& out, const Tensor& condition, const Tensor& self, const Tensor& other) {
  return forms::Out{out}(ops::where, condition, self, other);
}

Tensor Tensor::where(const Tensor& condition, const Tensor& other) const {
  return wick::where(condition, *this, other);
}
Tensor Tensor::where(const Tensor& condition, const Scalar& other) const {
  return wick::where(condition, *this, other);
}

}  // namespace wick
