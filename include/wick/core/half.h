#pragma once

#include <wick/core/export.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace wick {
namespace detail {

/// `std::bit_cast`, in a form that GPU code may call too.
template <class To, class From>
WICK_HOST_DEVICE inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

constexpr uint32_t kFloatSign = 0x80000000;
constexpr uint32_t kFloatInfinity = 0x7f800000;

}  // namespace detail

/// IEEE 754 binary16. Arithmetic happens in float; conversion rounds to nearest, ties to even.
struct Half {
  uint16_t x;

  Half() = default;
  WICK_HOST_DEVICE Half(float value) : x(encode(value)) {}

  WICK_HOST_DEVICE operator float() const {
    const uint32_t sign = (x & 0x8000U) << 16;
    const uint32_t magnitude = x & 0x7fffU;
    const uint32_t shifted = magnitude << kDroppedBits;
    const uint32_t subnormal = detail::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    const uint32_t finite = magnitude < 0x0400U ? subnormal : shifted + kBiasDifference;
    return detail::bit_cast<float>(sign | (magnitude >= kInfinity ? shifted | detail::kFloatInfinity : finite));
  }

 private:
  static constexpr int kDroppedBits = 23 - 10;
  static constexpr uint32_t kBiasDifference = (127U - 15U) << 23;
  static constexpr uint32_t kInfinity = 0x7c00;
  static constexpr uint32_t kNan = 0x7e00;

  WICK_HOST_DEVICE static uint16_t encode(float value) {
    const auto bits = detail::bit_cast<uint32_t>(value);
    const uint32_t magnitude = bits & ~detail::kFloatSign;
    // Floats next to 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
    const uint32_t subnormal =
        detail::bit_cast<uint32_t>(detail::bit_cast<float>(magnitude) + 0.5F) - detail::bit_cast<uint32_t>(0.5F);
    const uint32_t odd = (magnitude >> kDroppedBits) & 1U;
    const uint32_t normal = (magnitude - kBiasDifference + 0x0fffU + odd) >> kDroppedBits;
    const uint32_t special = magnitude > detail::kFloatInfinity ? kNan : kInfinity;
    const uint32_t large = normal < kInfinity ? normal : special;
    const uint32_t encoded = magnitude < detail::bit_cast<uint32_t>(0x1p-14F) ? subnormal : large;
    return static_cast<uint16_t>(((bits & detail::kFloatSign) >> 16) | encoded);
  }
};

/// The upper half of a float. Arithmetic happens in float; conversion rounds to nearest, ties to even.
struct BFloat16 {
  uint16_t x;

  BFloat16() = default;
  WICK_HOST_DEVICE BFloat16(float value) : x(encode(value)) {}

  WICK_HOST_DEVICE operator float() const { return detail::bit_cast<float>(static_cast<uint32_t>(x) << 16); }

 private:
  static constexpr uint32_t kNan = 0x7fc0;

  WICK_HOST_DEVICE static uint16_t encode(float value) {
    const auto bits = detail::bit_cast<uint32_t>(value);
    const uint32_t rounded = (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16;
    return static_cast<uint16_t>((bits & ~detail::kFloatSign) > detail::kFloatInfinity ? kNan : rounded);
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define WICK_COMPOUND_ASSIGNMENT(symbol)                             \
  template <class T>                                                 \
    requires(std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>) \
  T& operator symbol##=(T & left, float right) {                     \
    return left = static_cast<float>(left) symbol right;             \
  }
// NOLINTEND(bugprone-macro-parentheses)
WICK_COMPOUND_ASSIGNMENT(+)
WICK_COMPOUND_ASSIGNMENT(-)
WICK_COMPOUND_ASSIGNMENT(*)
WICK_COMPOUND_ASSIGNMENT(/)
#undef WICK_COMPOUND_ASSIGNMENT

}  // namespace wick
