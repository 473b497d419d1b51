#pragma once

#include <wick/tensor.h>

// NaN stays NaN. All but `relu`, `relu6` and `hardtanh` need a floating tensor.

namespace wick {

/// max(x, 0).
WICK_API Tensor relu(const Tensor& self);
WICK_API Tensor& relu_(const Tensor& self);
WICK_API Tensor& relu_out(Tensor& out, const Tensor& self);

/// x, held within [0, 6].
WICK_API Tensor relu6(const Tensor& self);
WICK_API Tensor& relu6_(const Tensor& self);

/// x, held within the bounds, on which its gradient is 0.
WICK_API Tensor hardtanh(const Tensor& self, const Scalar& min_val = -1, const Scalar& max_val = 1);
WICK_API Tensor& hardtanh_(const Tensor& self, const Scalar& min_val = -1, const Scalar& max_val = 1);
WICK_API Tensor& hardtanh_out(Tensor& out, const Tensor& self, const Scalar& min_val = -1, const Scalar& max_val = 1);

/// x where it is positive, and negative_slope * x elsewhere.
WICK_API Tensor leaky_relu(const Tensor& self, const Scalar& negative_slope = 0.01);
WICK_API Tensor& leaky_relu_(const Tensor& self, const Scalar& negative_slope = 0.01);
WICK_API Tensor& leaky_relu_out(Tensor& out, const Tensor& self, const Scalar& negative_slope = 0.01);

/// scale * x where x is positive, and scale * alpha * (exp(input_scale * x) - 1) elsewhere.
WICK_API Tensor elu(const Tensor& self, const Scalar& alpha = 1, const Scalar& scale = 1,
                    const Scalar& input_scale = 1);
WICK_API Tensor& elu_(const Tensor& self, const Scalar& alpha = 1, const Scalar& scale = 1,
                      const Scalar& input_scale = 1);
WICK_API Tensor& elu_out(Tensor& out, const Tensor& self, const Scalar& alpha = 1, const Scalar& scale = 1,
                         const Scalar& input_scale = 1);

/// x times the standard normal distribution function of x, which `approximate` may set to "tanh".
WICK_API Tensor gelu(const Tensor& self, std::string_view approximate = "none");
WICK_API Tensor& gelu_(const Tensor& self, std::string_view approximate = "none");
WICK_API Tensor& gelu_out(Tensor& out, const Tensor& self, std::string_view approximate = "none");

/// x * sigmoid(x).
WICK_API Tensor silu(const Tensor& self);
WICK_API Tensor& silu_(const Tensor& self);
WICK_API Tensor& silu_out(Tensor& out, const Tensor& self);

/// relu6(x + 3) / 6.
WICK_API Tensor hardsigmoid(const Tensor& self);
WICK_API Tensor& hardsigmoid_(const Tensor& self);
WICK_API Tensor& hardsigmoid_out(Tensor& out, const Tensor& self);

/// x * hardsigmoid(x).
WICK_API Tensor hardswish(const Tensor& self);
WICK_API Tensor& hardswish_(const Tensor& self);
WICK_API Tensor& hardswish_out(Tensor& out, const Tensor& self);

/// log(1 + exp(beta * x)) / beta, and x itself where beta * x exceeds `threshold`.
WICK_API Tensor softplus(const Tensor& self, const Scalar& beta = 1, const Scalar& threshold = 20);
WICK_API Tensor& softplus_out(Tensor& out, const Tensor& self, const Scalar& beta = 1, const Scalar& threshold = 20);

/// log(sigmoid(x)), without its underflow.
WICK_API Tensor log_sigmoid(const Tensor& self);
WICK_API Tensor& log_sigmoid_out(Tensor& out, const Tensor& self);

}  // namespace wick
