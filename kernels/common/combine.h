#pragma once

#include <wick/core/half.h>

#include <type_traits>

namespace wick {

/// a * b or a + b. Integers wrap around, and bools stay bools.
template <bool kMultiplies, class T>
WICK_HOST_DEVICE constexpr T combine(T a, T b) {
  if constexpr (std::is_same_v<T, bool>) {
    return kMultiplies ? a && b : a || b;
  } else {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    return static_cast<T>(kMultiplies ? static_cast<Wrapping>(a) * static_cast<Wrapping>(b)
                                      : static_cast<Wrapping>(a) + static_cast<Wrapping>(b));
  }
}

/// The larger or the smaller number, or NaN if either is.
template <class T>
WICK_HOST_DEVICE constexpr T extreme_of(bool largest, T a, T b) {
  // NOLINTNEXTLINE(misc-redundant-expression): NaN alone differs from itself
  return a != a ? a : (largest ? a > b : a < b) ? a : b;
}

}  // namespace wick
