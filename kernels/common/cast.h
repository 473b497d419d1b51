#pragma once

#include <wick/core/half.h>

#include <type_traits>

namespace wick {

/// Converts an element as `Tensor::to` does. A real that no integer holds becomes the lowest one, as on x86, where a
/// plain cast would be undefined; integers wrap around.
template <class To, class From>
WICK_HOST_DEVICE inline To cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (detail::SixteenBitFloat<From>) {
    return cast<To>(static_cast<float>(value));
  } else if constexpr (detail::SixteenBitFloat<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    using Wide = std::conditional_t<sizeof(To) == 8, int64_t, int32_t>;
    constexpr auto kLimit = static_cast<From>(uint64_t{1} << ((8 * sizeof(Wide)) - 1));
    return static_cast<To>(static_cast<Wide>(value > -kLimit && value < kLimit ? value : -kLimit));
  } else {
    static_assert(std::is_arithmetic_v<From> && std::is_arithmetic_v<To>, "cast has no rule for this pair of types");
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 holds numbers, not characters
  }
}

}  // namespace wick
