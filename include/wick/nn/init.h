#pragma once

#include <wick/nn/enum.h>
#include <wick/tensor.h>

#include <variant>

// Each function fills a tensor outside the autograd graph, and returns it. A weight is [outputs, inputs, window...];
// its fan-in is inputs x window and its fan-out is outputs x window.

namespace wick::nn::init {

using NonlinearityType =
    std::variant<enumtype::kLinear, enumtype::kConv1D, enumtype::kConv2D, enumtype::kConv3D, enumtype::kConvTranspose1D,
                 enumtype::kConvTranspose2D, enumtype::kConvTranspose3D, enumtype::kSigmoid, enumtype::kTanh,
                 enumtype::kReLU, enumtype::kLeakyReLU>;
using FanModeType = std::variant<enumtype::kFanIn, enumtype::kFanOut>;

/// The factor on a weight's standard deviation that makes up for `nonlinearity`. `slope` is that of `kLeakyReLU`.
WICK_API double calculate_gain(const NonlinearityType& nonlinearity, double slope = 0.01);

WICK_API Tensor constant_(const Tensor& tensor, const Scalar& value);
WICK_API Tensor zeros_(const Tensor& tensor);
WICK_API Tensor ones_(const Tensor& tensor);
WICK_API Tensor uniform_(const Tensor& tensor, double low = 0, double high = 1);
WICK_API Tensor normal_(const Tensor& tensor, double mean = 0, double std = 1);

/// Random numbers with variance gain^2 * 2 / (fan-in + fan-out).
WICK_API Tensor xavier_uniform_(const Tensor& tensor, double gain = 1);
WICK_API Tensor xavier_normal_(const Tensor& tensor, double gain = 1);

// The defaults below are overloads, since a default argument would have every includer compile the variants.

/// Random numbers with variance gain^2 / fan. The defaults are `kFanIn` and `kLeakyReLU`.
WICK_API Tensor kaiming_uniform_(const Tensor& tensor, double slope = 0);
WICK_API Tensor kaiming_uniform_(const Tensor& tensor, double slope, const FanModeType& mode);
WICK_API Tensor kaiming_uniform_(const Tensor& tensor, double slope, const FanModeType& mode,
                                 const NonlinearityType& nonlinearity);
WICK_API Tensor kaiming_normal_(const Tensor& tensor, double slope = 0);
WICK_API Tensor kaiming_normal_(const Tensor& tensor, double slope, const FanModeType& mode);
WICK_API Tensor kaiming_normal_(const Tensor& tensor, double slope, const FanModeType& mode,
                                const NonlinearityType& nonlinearity);

}  // namespace wick::nn::init
