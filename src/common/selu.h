#pragma once

// From Klambauer, Unterthiner, Mayr and Hochreiter, "Self-normalizing neural networks" (2017).

namespace wick {

inline constexpr double kSeluAlpha = 1.6732632423543772;
inline constexpr double kSeluScale = 1.0507009873554805;

}  // namespace wick
