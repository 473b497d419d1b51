#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/parameter_free_layer.h>

#include <variant>

namespace wick::detail {

/// `kNearest` rounds a position down, and `kNearestExact` rounds it to the closest pixel. The linear modes are for 1, 2
/// and 3 dimensions, and `kBicubic` is for 2. `kArea` is adaptive average pooling.
using InterpolationMode = std::variant<enumtype::kNearest, enumtype::kNearestExact, enumtype::kLinear,
                                       enumtype::kBilinear, enumtype::kTrilinear, enumtype::kBicubic, enumtype::kArea>;

}  // namespace wick::detail

namespace wick::nn {
namespace functional {

struct InterpolateFuncOptions {
  using mode_t = detail::InterpolationMode;

  /// Give one of these two, with a value for each dimension after the channels.
  WICK_ARG(optional<std::vector<int64_t>>, size);
  WICK_ARG(optional<std::vector<double>>, scale_factor);
  WICK_ARG(mode_t, mode);
  /// Whether the centres of the corner pixels line up, and not their outer edges. It is for the linear modes and
  /// `kBicubic`.
  WICK_ARG(optional<bool>, align_corners);
  /// Whether positions follow from the rounded size, and not from `scale_factor`.
  WICK_ARG(optional<bool>, recompute_scale_factor);
  /// Whether shrinking averages over all the pixels that it passes. It is for `kBilinear` and `kBicubic`.
  WICK_ARG(bool, antialias) = false;
};

/// Resizes the dimensions after the channels of [N, C, ...].
WICK_API Tensor interpolate(const Tensor& input, const InterpolateFuncOptions& options = {});

}  // namespace functional

/// `InterpolateFuncOptions` describes these.
struct WICK_API UpsampleOptions {
  using mode_t = detail::InterpolationMode;

  WICK_ARG(optional<std::vector<int64_t>>, size);
  WICK_ARG(optional<std::vector<double>>, scale_factor);
  WICK_ARG(mode_t, mode);
  WICK_ARG(optional<bool>, align_corners);
};

/// `functional::interpolate` as a module.
class WICK_API UpsampleImpl : public detail::ParameterFreeLayer<UpsampleImpl, UpsampleOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input);
};
using Upsample = ModuleHolder<UpsampleImpl>;

}  // namespace wick::nn
