#include <wick/ops/activation.h>

#include <wick/dispatch/op.h>
#include <wick/ops/operators.h>
#include <wick/ops/random.h>
#include <wick/ops/ternary.h>
#include <wick/ops/unary.h>

#include "src/common/gelu.h"
#include "src/common/selu.h"
#include "src/ops/forms.h"

namespace wick {
namespace ops {
namespace {

/// The gradient of an activation that has a backward primitive. That primitive is linear in `grad_output`, so this is
/// also its own gradient for that argument.
template <const BinaryOp& kBackward>
constexpr auto by_backward_primitive(std::string_view input) {
  return gradient(input, "grad, self", [](const Tensor& grad, const Tensor& self) { return kBackward(grad, self); });
}

/// A backward primitive's gradient for `self`, from the activation's second derivative.
template <Tensor (*kSecond)(const Tensor&)>
constexpr auto kSecondDerivative =
    gradient("self", "grad, grad_output, self", [](const Tensor& grad, const Tensor& grad_output, const Tensor& self) {
      return grad * grad_output * kSecond(self);
    });

Tensor gelu_second_derivative(const Tensor& x) { return (x.square() * -0.5).exp() * kNormalPeak * (2 - x.square()); }

/// The second derivative of x * sigmoid(u), given u and its first two derivatives.
Tensor gated_second_derivative(const Tensor& x, const Tensor& u, const Tensor& slope, const Tensor& bend) {
  const Tensor gate = u.sigmoid();
  return gate * (1 - gate) * ((2 * slope) + (x * (((1 - 2 * gate) * slope.square()) + bend)));
}

Tensor silu_second_derivative(const Tensor& x) { return gated_second_derivative(x, x, ones_like(x), zeros_like(x)); }

Tensor gelu_tanh_second_derivative(const Tensor& x) {
  const Tensor cubic = x.square() * kGeluCubic;
  return gated_second_derivative(x, x * (cubic + kGeluLinear), (3 * cubic) + kGeluLinear, x * (6 * kGeluCubic));
}

Tensor mish_second_derivative(const Tensor& x) {
  const Tensor gate = wick::softplus(x).tanh();
  const Tensor rise = x.sigmoid();
  return (1 - gate.square()) * rise * (2 + (x * (1 - rise - (2 * gate * rise))));
}

TensorSpec threshold_rule(const Tensor& self, const Tensor& limit, const Tensor& value) {
  return pointwise_spec({&self, &limit, &value}, rules::numeric(self).dtype);
}

constexpr auto kShrinkGradient =
    gradient("self", "grad, self, lambd", [](const Tensor& grad, const Tensor& self, const Tensor& lambd) {
      return wick::where(self.abs() <= lambd, 0, grad);
    });

constexpr auto kLeakyGradient = [](const Tensor& grad, const Tensor& self, const Tensor& slope) {
  return leaky_relu_backward(grad, self, slope);
};

}  // namespace

// clang-format off
constinit UnaryOp relu{"relu(self)", rules::numeric, Tags::Pointwise,
  gradient("self", "grad, result", [](const Tensor& grad, const Tensor& result) { return relu_backward(grad, result); })};
constinit BinaryOp relu_backward{"relu_backward(grad_output, output)", rules::floating, Tags::Pointwise,
  gradient("grad_output", "grad, output", [](const Tensor& grad, const Tensor& y) { return relu_backward(grad, y); }),
  zero_gradient("output")};

constinit BinaryOp leaky_relu{"leaky_relu(self, slope)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self, slope", kLeakyGradient)};
constinit TernaryOp leaky_relu_backward{"leaky_relu_backward(grad_output, self, slope)", rules::real, Tags::Pointwise,
  gradient("grad_output", "grad, self, slope", kLeakyGradient), zero_gradient("self")};

constinit UnaryOp gelu{"gelu(self)", rules::real, Tags::Pointwise, by_backward_primitive<gelu_backward>("self")};
constinit BinaryOp gelu_backward{"gelu_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  by_backward_primitive<gelu_backward>("grad_output"), kSecondDerivative<gelu_second_derivative>};

constinit UnaryOp gelu_tanh{"gelu_tanh(self)", rules::real, Tags::Pointwise, by_backward_primitive<gelu_tanh_backward>("self")};
constinit BinaryOp gelu_tanh_backward{"gelu_tanh_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  by_backward_primitive<gelu_tanh_backward>("grad_output"), kSecondDerivative<gelu_tanh_second_derivative>};

constinit UnaryOp silu{"silu(self)", rules::real, Tags::Pointwise, by_backward_primitive<silu_backward>("self")};
constinit BinaryOp silu_backward{"silu_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  by_backward_primitive<silu_backward>("grad_output"), kSecondDerivative<silu_second_derivative>};

constinit QuaternaryOp elu{"elu(self, alpha, scale, input_scale)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self, alpha, scale, input_scale",
    [](const Tensor& grad, const Tensor& self, const Tensor& alpha, const Tensor& scale, const Tensor& input_scale) {
      const Tensor slope = elu_slope(self, alpha, scale, input_scale);
      return GradMode::is_enabled() ? slope * grad : slope.mul_(grad);
    })};
constinit QuaternaryOp elu_slope{"elu_slope(self, alpha, scale, input_scale)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self, result, input_scale",
    [](const Tensor& grad, const Tensor& self, const Tensor& result, const Tensor& input_scale) {
      return wick::where(self > 0, 0, grad * result * input_scale);
    })};

constinit TernaryOp softplus{"softplus(self, beta, threshold)", rules::real, Tags::Pointwise | Tags::AutocastFloatOnGpu,
  gradient("self", "grad, self, beta, threshold",
    [](const Tensor& grad, const Tensor& self, const Tensor& beta, const Tensor& threshold) {
      const Tensor scaled = self * beta;
      return wick::where(scaled > threshold, grad, grad * scaled.sigmoid());
    })};

constinit UnaryOp log_sigmoid{"log_sigmoid(self)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return grad * (-self).sigmoid(); })};

constinit UnaryOp hardsigmoid{"hardsigmoid(self)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) { return wick::where(self.abs() < 3, grad / 6, 0); })};

constinit UnaryOp hardswish{"hardswish(self)", rules::real, Tags::Pointwise, by_backward_primitive<hardswish_backward>("self")};
constinit BinaryOp hardswish_backward{"hardswish_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  by_backward_primitive<hardswish_backward>("grad_output"),
  gradient("self", "grad, grad_output, self", [](const Tensor& grad, const Tensor& first, const Tensor& self) {
    return wick::where(self.abs() < 3, grad * first / 3, 0);
  })};

constinit UnaryOp mish{"mish(self)", rules::real, Tags::Pointwise, by_backward_primitive<mish_backward>("self")};
constinit BinaryOp mish_backward{"mish_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  by_backward_primitive<mish_backward>("grad_output"), kSecondDerivative<mish_second_derivative>};

constinit BinaryOp prelu{"prelu(self, slope)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self, slope", [](const Tensor& grad, const Tensor& self, const Tensor& slope) {
    return slope.requires_grad() && GradMode::is_enabled() ? wick::where(self > 0, grad, grad * slope) : leaky_relu_backward(grad, self, slope);
  }),
  gradient("slope", "grad, self", [](const Tensor& grad, const Tensor& self) { return self.clamp_max(0).mul_(grad); })};

constinit BinaryOp glu{"glu(self, gate)", rules::real, Tags::Pointwise,
  gradient("self", "grad, gate", [](const Tensor& grad, const Tensor& gate) { return glu(grad, gate); }),
  gradient("gate", "grad, self, gate", [](const Tensor& grad, const Tensor& self, const Tensor& gate) { return glu_backward(grad, self, gate); })};
constinit TernaryOp glu_backward{"glu_backward(grad_output, self, gate)", rules::real, Tags::Pointwise,
  gradient("grad_output", "grad, self, gate", [](const Tensor& grad, const Tensor& self, const Tensor& gate) { return glu_backward(grad, self, gate); }),
  gradient("self", "grad, grad_output, gate", [](const Tensor& grad, const Tensor& first, const Tensor& gate) { return glu_backward(grad, first, gate); }),
  gradient("gate", "grad, result, gate", [](const Tensor& grad, const Tensor& result, const Tensor& gate) { return grad * result * (1 - (2 * gate.sigmoid())); })};

constinit TernaryOp threshold{"threshold(self, threshold, value)", threshold_rule, Tags::Pointwise,
  gradient("self", "grad, self, threshold", [](const Tensor& grad, const Tensor& self, const Tensor& limit) { return wick::where(self <= limit, 0, grad); })};

constinit BinaryOp hardshrink{"hardshrink(self, lambd)", rules::real, Tags::Pointwise, kShrinkGradient};
constinit BinaryOp softshrink{"softshrink(self, lambd)", rules::real, Tags::Pointwise, kShrinkGradient};
// clang-format on

}  // namespace ops

namespace {

constexpr auto hardtanh_body = [](const auto& to, const Tensor& self, const Scalar& low,
                                  const Scalar& high) -> decltype(auto) {
  if (self.is_floating_point()) return to(ops::clamp, self, low, high);
  require(self.scalar_type() != kBool, "bool is not supported; convert the tensor with .to()");
  return to(ops::clamp, self, low.toLong(), high.toLong());
};

constexpr auto relu6_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  return hardtanh_body(to, self, 0, 6);
};

constexpr auto log_sigmoid_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  return to(ops::log_sigmoid, to.for_contiguous_result(self));
};

constexpr auto selu_body = [](const auto& to, const Tensor& self) -> decltype(auto) {
  return to(ops::elu, self, kSeluAlpha, kSeluScale, 1);
};

constexpr auto celu_body = [](const auto& to, const Tensor& self, const Scalar& alpha) -> decltype(auto) {
  require(alpha.toDouble() != 0, "alpha is 0, by which x would be divided; use another");
  return to(ops::elu, self, alpha, 1, 1 / alpha.toDouble());
};

constexpr auto softshrink_body = [](const auto& to, const Tensor& self, const Scalar& lambd) -> decltype(auto) {
  require(lambd.toDouble() >= 0, "lambd is {}; use 0 or more", lambd);
  return to(ops::softshrink, self, lambd);
};

constexpr auto gelu_body = [](const auto& to, const Tensor& self, std::string_view approximate) -> decltype(auto) {
  require(approximate == "none" || approximate == "tanh", R"(approximate is "{}"; use "none" or "tanh")", approximate);
  return to(approximate == "none" ? ops::gelu : ops::gelu_tanh, self);
};

}  // namespace

WICK_UNARY(relu, ops::relu);
WICK_FUNCTION_FORMS(silu, ops::silu, (const Tensor& self));
WICK_FUNCTION_FORMS(hardsigmoid, ops::hardsigmoid, (const Tensor& self));
WICK_FUNCTION_FORMS(hardswish, ops::hardswish, (const Tensor& self));
WICK_FUNCTION_FORMS(gelu, gelu_body, (const Tensor& self, std::string_view approximate));
WICK_FUNCTION_FORMS(leaky_relu, ops::leaky_relu, (const Tensor& self, const Scalar& negative_slope));
WICK_FUNCTION_FORMS(hardtanh, hardtanh_body, (const Tensor& self, const Scalar& min_val, const Scalar& max_val));
WICK_FUNCTION_FORMS(elu, ops::elu,
                    (const Tensor& self, const Scalar& alpha, const Scalar& scale, const Scalar& input_scale));
WICK_FUNCTIONAL_AND_OUT(softplus, ops::softplus, (const Tensor& self, const Scalar& beta, const Scalar& threshold));
WICK_FUNCTIONAL_AND_OUT(log_sigmoid, log_sigmoid_body, (const Tensor& self));

WICK_FUNCTIONAL_FORM(relu6, relu6_body, (const Tensor& self));
WICK_IN_PLACE_FORM(relu6, relu6_body, (const Tensor& self));

WICK_FUNCTION_FORMS(mish, ops::mish, (const Tensor& self));
WICK_FUNCTION_FORMS(threshold, ops::threshold, (const Tensor& self, const Scalar& threshold, const Scalar& value));
WICK_FUNCTIONAL_AND_OUT(hardshrink, ops::hardshrink, (const Tensor& self, const Scalar& lambd));
WICK_FUNCTIONAL_AND_OUT(softshrink, softshrink_body, (const Tensor& self, const Scalar& lambd));
WICK_AS_METHOD(hardshrink, (const Tensor& self, const Scalar& lambd)->Tensor);
WICK_FUNCTIONAL_FORM(selu, selu_body, (const Tensor& self));
WICK_IN_PLACE_FORM(selu, selu_body, (const Tensor& self));
WICK_FUNCTION_FORMS(celu, celu_body, (const Tensor& self, const Scalar& alpha));

WICK_AUTOCAST_COMPOSITE_FORMS(prelu, Tags::AutocastLow, (METHOD), (const Tensor& self, const Tensor& weight)->Tensor) {
  require_dtype("weight", weight, self.scalar_type());
  const int64_t channels = self.dim() > 1 ? self.size(1) : 1;
  require(weight.dim() <= 1 && (weight.numel() == 1 || weight.numel() == channels),
          "weight {} does not fit input {}; give 1 or {} slopes", weight.sizes(), self.sizes(), channels);
  return ops::prelu(self, weight.numel() == 1 ? weight.reshape({}) : along(weight, 1, self.dim()));
}

WICK_COMPOSITE_FORMS(rrelu, (IN_PLACE),
                     (const Tensor& self, const Scalar& lower, const Scalar& upper, bool training,
                      const optional<Generator>& generator)
                         ->Tensor) {
  require(lower.toDouble() <= upper.toDouble(), "lower is {} and upper is {}; exchange them", lower, upper);
  if (!training) return ops::leaky_relu(self, wrap_number((lower.toDouble() + upper.toDouble()) / 2));
  return ops::leaky_relu(self, empty_like(self).uniform_(lower.toDouble(), upper.toDouble(), generator));
}

WICK_COMPOSITE_FORMS(glu, (OUT), (const Tensor& self, int64_t dim)->Tensor) {
  require(self.size(dim) % 2 == 0, "dimension {} of sizes {} has no halves; make it even", dim, self.sizes());
  const int64_t half = self.size(dim) / 2;
  return ops::glu(self.narrow(dim, 0, half), self.narrow(dim, half, half));
}

}  // namespace wick
