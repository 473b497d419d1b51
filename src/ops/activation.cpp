#include <wick/ops/activation.h>

#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>
#include <wick/primitives/pointwise.h>

#include "kernels/common/pointwise.h"
#include "src/ops/forms.h"

namespace wick {
namespace ops {
namespace {

/// The formula of an activation whose gradient is the primitive `kBackward`, which is also that primitive's own.
template <const BinaryOp& kBackward>
constexpr auto through(std::string_view input) {
  return gradient(input, "grad, self", [](const Tensor& grad, const Tensor& self) { return kBackward(grad, self); });
}

/// The other formula of such a primitive, from the activation's second derivative.
template <Tensor (*kCurvature)(const Tensor&)>
constexpr auto kCurving =
    gradient("self", "grad, grad_output, self", [](const Tensor& grad, const Tensor& grad_output, const Tensor& self) {
      return grad * grad_output * kCurvature(self);
    });

Tensor gelu_curvature(const Tensor& x) { return (x.square() * -0.5).exp() * kNormalPeak * (2 - x.square()); }

/// That of x * sigmoid(u), given u and its first two derivatives.
Tensor gated_curvature(const Tensor& x, const Tensor& u, const Tensor& slope, const Tensor& bend) {
  const Tensor gate = u.sigmoid();
  return gate * (1 - gate) * ((2 * slope) + (x * (((1 - 2 * gate) * slope.square()) + bend)));
}

Tensor silu_curvature(const Tensor& x) { return gated_curvature(x, x, ones_like(x), zeros_like(x)); }

Tensor gelu_tanh_curvature(const Tensor& x) {
  const Tensor cubic = x.square() * kGeluCubic;
  return gated_curvature(x, x * (cubic + kGeluLinear), (3 * cubic) + kGeluLinear, x * (6 * kGeluCubic));
}

constexpr auto kLeaking = [](const Tensor& grad, const Tensor& self, const Tensor& slope) {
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
  gradient("self", "grad, self, slope", kLeaking)};
constinit TernaryOp leaky_relu_backward{"leaky_relu_backward(grad_output, self, slope)", rules::real, Tags::Pointwise,
  gradient("grad_output", "grad, self, slope", kLeaking), zero_gradient("self")};

constinit UnaryOp gelu{"gelu(self)", rules::real, Tags::Pointwise, through<gelu_backward>("self")};
constinit BinaryOp gelu_backward{"gelu_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  through<gelu_backward>("grad_output"), kCurving<gelu_curvature>};

constinit UnaryOp gelu_tanh{"gelu_tanh(self)", rules::real, Tags::Pointwise, through<gelu_tanh_backward>("self")};
constinit BinaryOp gelu_tanh_backward{"gelu_tanh_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  through<gelu_tanh_backward>("grad_output"), kCurving<gelu_tanh_curvature>};

constinit UnaryOp silu{"silu(self)", rules::real, Tags::Pointwise, through<silu_backward>("self")};
constinit BinaryOp silu_backward{"silu_backward(grad_output, self)", rules::floating, Tags::Pointwise,
  through<silu_backward>("grad_output"), kCurving<silu_curvature>};

constinit QuaternaryOp elu{"elu(self, alpha, scale, input_scale)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self, alpha, scale, input_scale",
    [](const Tensor& grad, const Tensor& self, const Tensor& alpha, const Tensor& scale, const Tensor& input_scale) {
      return wick::where(self > 0, grad, grad * (self.clamp_max(0) * input_scale).exp() * alpha * input_scale) * scale;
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

constinit UnaryOp hardswish{"hardswish(self)", rules::real, Tags::Pointwise,
  gradient("self", "grad, self", [](const Tensor& grad, const Tensor& self) {
    return wick::where(self <= -3, 0, wick::where(self < 3, grad * ((self / 3) + 0.5), grad));
  })};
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

constexpr auto gelu_body = [](const auto& to, const Tensor& self, std::string_view approximate) -> decltype(auto) {
  require(approximate == "none" || approximate == "tanh", R"(approximate is "{}"; use "none" or "tanh")", approximate);
  return to(approximate == "none" ? ops::gelu : ops::gelu_tanh, self);
};

}  // namespace

WICK_UNARY(relu, ops::relu)
WICK_FUNCTIONS(silu, ops::silu, (), ())
WICK_FUNCTIONS(hardsigmoid, ops::hardsigmoid, (), ())
WICK_FUNCTIONS(hardswish, ops::hardswish, (), ())
WICK_FUNCTIONS(gelu, gelu_body, (std::string_view approximate), (approximate))
WICK_FUNCTIONS(leaky_relu, ops::leaky_relu, (const Scalar& negative_slope), (negative_slope))
WICK_FUNCTIONS(hardtanh, hardtanh_body, (const Scalar& min_val, const Scalar& max_val), (min_val, max_val))
WICK_FUNCTIONS(elu, ops::elu, (const Scalar& alpha, const Scalar& scale, const Scalar& input_scale),
               (alpha, scale, input_scale))
WICK_FRESH_AND_OUT(softplus, ops::softplus, (const Scalar& beta, const Scalar& threshold), (beta, threshold))
WICK_FRESH_AND_OUT(log_sigmoid, log_sigmoid_body, (), ())

Tensor relu6(const Tensor& self) { return forms::run("relu6", forms::Fresh{}, relu6_body, self); }
Tensor& relu6_(const Tensor& self) { return forms::run("relu6_", forms::Over{self}, relu6_body, self); }

}  // namespace wick
