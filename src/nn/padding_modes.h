#pragma once

#include <array>

namespace wick::nn {

/// What `wick::pad` calls the modes, in the order in which options list them.
inline constexpr std::array kModeNames{"constant", "reflect", "replicate", "circular"};

}  // namespace wick::nn
