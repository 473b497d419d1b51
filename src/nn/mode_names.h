#pragma once

#include <array>

namespace wick::nn {

/// What `wick::pad` calls the modes, in the order in which options list them.
inline constexpr std::array kPadModeArguments{"constant", "reflect", "replicate", "circular"};

/// The names of the modes in messages and in printed modules, in the order of `InterpolationMode`.
inline constexpr std::array kInterpolationModeNames{"kNearest",   "kNearestExact", "kLinear", "kBilinear",
                                                    "kTrilinear", "kBicubic",      "kArea"};

}  // namespace wick::nn
