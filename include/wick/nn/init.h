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

/// Normal numbers that lie from `a` to `b`.
WICK_API Tensor trunc_normal_(const Tensor& tensor, double mean = 0, double std = 1, double a = -2, double b = 2);

/// The identity: as a matrix, and as the weight of a convolution.
WICK_API Tensor eye_(const Tensor& tensor);
WICK_API Tensor dirac_(const Tensor& tensor, int64_t groups = 1);

/// A random matrix, of the first dimension by the others, whose rows or columns are orthogonal and have the length
/// `gain`.
WICK_API Tensor orthogonal_(const Tensor& tensor, double gain = 1);

/// A normal matrix in which that share of each column is 0.
WICK_API Tensor sparse_(const Tensor& tensor, double sparsity, double std = 0.01);

/// The fan-in and the fan-out.
WICK_API std::tuple<int64_t, int64_t> _calculate_fan_in_and_fan_out(const Tensor& tensor);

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
