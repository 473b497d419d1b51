#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Activations", "NaN stays NaN. All but `relu`, `relu6` and `hardtanh` need a floating tensor.");

WICK_DOC("max(x, 0).");
WICK_FUNCTION(relu, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(relu_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(relu_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("x, held within [0, 6].");
WICK_FUNCTION(relu6, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(relu6_, "", (const Tensor& self) -> Tensor&);

WICK_DOC("x, held within the bounds, on which its gradient is 0.");
WICK_FUNCTION(hardtanh, "", (const Tensor& self, const Scalar& min_val = -1, const Scalar& max_val = 1) -> Tensor);
WICK_FUNCTION(hardtanh_, "", (const Tensor& self, const Scalar& min_val = -1, const Scalar& max_val = 1) -> Tensor&);
WICK_FUNCTION(hardtanh_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& min_val = -1, const Scalar& max_val = 1) -> Tensor&);

WICK_DOC("x where it is positive, and negative_slope * x elsewhere.");
WICK_FUNCTION(leaky_relu, "", (const Tensor& self, const Scalar& negative_slope = 0.01) -> Tensor);
WICK_FUNCTION(leaky_relu_, "", (const Tensor& self, const Scalar& negative_slope = 0.01) -> Tensor&);
WICK_FUNCTION(leaky_relu_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& negative_slope = 0.01) -> Tensor&);

WICK_DOC("scale * x where x is positive, and scale * alpha * (exp(input_scale * x) - 1) elsewhere.");
WICK_FUNCTION(elu, "",
              (const Tensor& self, const Scalar& alpha = 1, const Scalar& scale = 1, const Scalar& input_scale = 1)
                  -> Tensor);
WICK_FUNCTION(elu_, "",
              (const Tensor& self, const Scalar& alpha = 1, const Scalar& scale = 1, const Scalar& input_scale = 1)
                  -> Tensor&);
WICK_FUNCTION(elu_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& alpha = 1, const Scalar& scale = 1,
               const Scalar& input_scale = 1) -> Tensor&);

WICK_DOC("x times the standard normal distribution function of x, which `approximate` may set to \"tanh\".");
WICK_FUNCTION(gelu, "", (const Tensor& self, std::string_view approximate = "none") -> Tensor);
WICK_FUNCTION(gelu_, "", (const Tensor& self, std::string_view approximate = "none") -> Tensor&);
WICK_FUNCTION(gelu_out, ".out", (Tensor& out, const Tensor& self, std::string_view approximate = "none") -> Tensor&);

WICK_DOC("x * sigmoid(x).");
WICK_FUNCTION(silu, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(silu_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(silu_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("relu6(x + 3) / 6.");
WICK_FUNCTION(hardsigmoid, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(hardsigmoid_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(hardsigmoid_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("x * hardsigmoid(x).");
WICK_FUNCTION(hardswish, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(hardswish_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(hardswish_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("log(1 + exp(beta * x)) / beta, and x itself where beta * x exceeds `threshold`.");
WICK_FUNCTION(softplus, "", (const Tensor& self, const Scalar& beta = 1, const Scalar& threshold = 20) -> Tensor);
WICK_FUNCTION(softplus_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& beta = 1, const Scalar& threshold = 20) -> Tensor&);

WICK_DOC("log(sigmoid(x)), without its underflow.");
WICK_FUNCTION(log_sigmoid, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(log_sigmoid_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("x * tanh(softplus(x)).");
WICK_FUNCTION(mish, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(mish_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(mish_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("x where it exceeds `threshold`, and `value` elsewhere.");
WICK_FUNCTION(threshold, "", (const Tensor& self, const Scalar& threshold, const Scalar& value) -> Tensor);
WICK_FUNCTION(threshold_, "", (const Tensor& self, const Scalar& threshold, const Scalar& value) -> Tensor&);
WICK_FUNCTION(threshold_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& threshold, const Scalar& value) -> Tensor&);

WICK_DOC("0 where |x| is at most `lambd`, and x elsewhere.");
WICK_FUNCTION(hardshrink, "", (const Tensor& self, const Scalar& lambd = 0.5) -> Tensor);
WICK_FUNCTION(hardshrink_out, ".out", (Tensor& out, const Tensor& self, const Scalar& lambd = 0.5) -> Tensor&);

WICK_DOC("x, moved toward 0 by at most `lambd`.");
WICK_FUNCTION(softshrink, "", (const Tensor& self, const Scalar& lambd = 0.5) -> Tensor);
WICK_FUNCTION(softshrink_out, ".out", (Tensor& out, const Tensor& self, const Scalar& lambd = 0.5) -> Tensor&);

WICK_DOC("`elu` with the constants that keep a layer's mean at 0 and its variance at 1.");
WICK_FUNCTION(selu, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(selu_, "", (const Tensor& self) -> Tensor&);

WICK_DOC("`elu` of x / alpha, times alpha.");
WICK_FUNCTION(celu, "", (const Tensor& self, const Scalar& alpha = 1) -> Tensor);
WICK_FUNCTION(celu_, "", (const Tensor& self, const Scalar& alpha = 1) -> Tensor&);
WICK_FUNCTION(celu_out, ".out", (Tensor& out, const Tensor& self, const Scalar& alpha = 1) -> Tensor&);

WICK_DOC("`leaky_relu` with a learned slope: one in all, or one for each channel in dimension 1.");
WICK_FUNCTION(prelu, "", (const Tensor& self, const Tensor& weight) -> Tensor);

WICK_DOC(
    "`leaky_relu` with a random slope from `lower` to `upper` for each element in training, and with their mean "
    "otherwise.");
WICK_FUNCTION(rrelu, "",
              (const Tensor& self, const Scalar& lower = 0.125, const Scalar& upper = 0.3333333333333333,
               bool training = false, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(rrelu_, "",
              (const Tensor& self, const Scalar& lower = 0.125, const Scalar& upper = 0.3333333333333333,
               bool training = false, const optional<Generator>& generator = nullopt) -> Tensor&);

WICK_DOC("The first half of a dimension, times the sigmoid of the second.");
WICK_FUNCTION(glu, "", (const Tensor& self, int64_t dim = -1) -> Tensor);
WICK_FUNCTION(glu_out, ".out", (Tensor& out, const Tensor& self, int64_t dim = -1) -> Tensor&);

}  // namespace wick

namespace wick::ops {

WICK_PRIMITIVE(relu, UnaryOp);
WICK_PRIMITIVE(gelu, UnaryOp);
WICK_PRIMITIVE(gelu_tanh, UnaryOp);
WICK_PRIMITIVE(silu, UnaryOp);
WICK_PRIMITIVE(hardsigmoid, UnaryOp);
WICK_PRIMITIVE(hardswish, UnaryOp);
WICK_PRIMITIVE(log_sigmoid, UnaryOp);

// These take the arguments of the public functions, in their order.
WICK_PRIMITIVE(leaky_relu, BinaryOp);
WICK_PRIMITIVE(softplus, TernaryOp);
WICK_PRIMITIVE(elu, QuaternaryOp);

/// (grad_output, output): the gradient of the input, from the output that was saved.
WICK_PRIMITIVE(relu_backward, BinaryOp);

/// (grad_output, self): the gradient of the input, from the input that was saved.
WICK_PRIMITIVE(gelu_backward, BinaryOp);
WICK_PRIMITIVE(gelu_tanh_backward, BinaryOp);
WICK_PRIMITIVE(silu_backward, BinaryOp);
/// (grad_output, self, negative_slope)
WICK_PRIMITIVE(leaky_relu_backward, TernaryOp);
WICK_PRIMITIVE(elu_slope, QuaternaryOp);

/// These take the arguments of the public functions too.
WICK_PRIMITIVE(mish, UnaryOp);
WICK_PRIMITIVE(prelu, BinaryOp);
WICK_PRIMITIVE(hardshrink, BinaryOp);
WICK_PRIMITIVE(softshrink, BinaryOp);
WICK_PRIMITIVE(threshold, TernaryOp);

/// (grad_output, self)
WICK_PRIMITIVE(mish_backward, BinaryOp);
WICK_PRIMITIVE(hardswish_backward, BinaryOp);

/// (self, gate)
WICK_PRIMITIVE(glu, BinaryOp);
/// The gradient of its gate.
WICK_PRIMITIVE(glu_backward, TernaryOp);

}  // namespace wick::ops
