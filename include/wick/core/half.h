#pragma once

#include <wick/core/export.h>

#include <cstdint>
#include <cstring>
#include <limits>
#include <ostream>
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

/// A tag that says that a constructor's argument is a bit pattern, and not a number to convert.
struct FromBits {};

}  // namespace detail

/// IEEE 754 binary16. Conversion and arithmetic round to nearest, ties to even.
struct Half {
  uint16_t x;

  Half() = default;
  WICK_HOST_DEVICE Half(float value) : x(encode(value)) {}
  WICK_HOST_DEVICE constexpr Half(uint16_t bits, detail::FromBits /*tag*/) : x(bits) {}
  static constexpr detail::FromBits from_bits() { return {}; }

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

/// The upper half of a float. Conversion and arithmetic round to nearest, ties to even.
struct BFloat16 {
  uint16_t x;

  BFloat16() = default;
  WICK_HOST_DEVICE BFloat16(float value) : x(encode(value)) {}
  WICK_HOST_DEVICE constexpr BFloat16(uint16_t bits, detail::FromBits /*tag*/) : x(bits) {}
  static constexpr detail::FromBits from_bits() { return {}; }

  WICK_HOST_DEVICE operator float() const { return detail::bit_cast<float>(static_cast<uint32_t>(x) << 16); }

 private:
  static constexpr uint32_t kNan = 0x7fc0;

  WICK_HOST_DEVICE static uint16_t encode(float value) {
    const auto bits = detail::bit_cast<uint32_t>(value);
    const uint32_t rounded = (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16;
    return static_cast<uint16_t>((bits & ~detail::kFloatSign) > detail::kFloatInfinity ? kNan : rounded);
  }
};

namespace detail {

template <class T>
concept SixteenBitFloat = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

}  // namespace detail

// Arithmetic between a 16-bit float and its own type or an integer gives the 16-bit type. With a float or a double it
// gives that wider type. The right operand of `+=` is deduced, since clang otherwise rejects `sum += half`.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define WICK_ARITHMETIC(symbol)                                              \
  template <detail::SixteenBitFloat T, class Other>                          \
    requires(std::is_same_v<Other, T> || std::is_integral_v<Other>)          \
  WICK_HOST_DEVICE T operator symbol(T left, Other right) {                  \
    return static_cast<float>(left) symbol static_cast<float>(right);        \
  }                                                                          \
  template <class Integer, detail::SixteenBitFloat T>                        \
    requires(std::is_integral_v<Integer>)                                    \
  WICK_HOST_DEVICE T operator symbol(Integer left, T right) {                \
    return static_cast<float>(left) symbol static_cast<float>(right);        \
  }                                                                          \
  template <detail::SixteenBitFloat T, class Other>                          \
    requires requires(Other other) { static_cast<float>(other); }            \
  WICK_HOST_DEVICE T& operator symbol##=(T & left, Other right) {            \
    return left = static_cast<float>(left) symbol static_cast<float>(right); \
  }
// NOLINTEND(bugprone-macro-parentheses)
WICK_ARITHMETIC(+)
WICK_ARITHMETIC(-)
WICK_ARITHMETIC(*)
WICK_ARITHMETIC(/)
#undef WICK_ARITHMETIC

template <detail::SixteenBitFloat T>
WICK_HOST_DEVICE T operator-(T value) {
  return -static_cast<float>(value);
}

inline std::ostream& operator<<(std::ostream& out, Half value) { return out << static_cast<float>(value); }
inline std::ostream& operator<<(std::ostream& out, BFloat16 value) { return out << static_cast<float>(value); }

namespace detail {

/// `std::numeric_limits` for a 16-bit float with `Fraction` bits of mantissa. It inherits what is the same for `float`.
template <class T, int Fraction>
class ReducedLimits : public std::numeric_limits<float> {
  static constexpr int kBias = (1 << (14 - Fraction)) - 1;
  static constexpr int kInfinity = ((2 * kBias) + 1) << Fraction;
  static constexpr T from(int bits) { return {static_cast<uint16_t>(bits), FromBits()}; }
  /// log10(2^exponent), rounded toward 0.
  static constexpr int decimal(int exponent) { return exponent * 30103 / 100000; }

 public:
  static constexpr bool is_iec559 = std::is_same_v<T, Half>;
  static constexpr int digits = Fraction + 1;
  static constexpr int digits10 = decimal(Fraction);
  static constexpr int max_digits10 = decimal(digits) + 2;
  static constexpr int min_exponent = 2 - kBias;
  static constexpr int min_exponent10 = decimal(1 - kBias);
  static constexpr int max_exponent = kBias + 1;
  static constexpr int max_exponent10 = decimal(max_exponent);

  static constexpr T min() { return from(1 << Fraction); }
  static constexpr T max() { return from(kInfinity - 1); }
  static constexpr T lowest() { return from(0x8000 | (kInfinity - 1)); }
  static constexpr T epsilon() { return from((kBias - Fraction) << Fraction); }
  static constexpr T round_error() { return from((kBias - 1) << Fraction); }
  static constexpr T infinity() { return from(kInfinity); }
  static constexpr T quiet_NaN() { return from(kInfinity | (1 << (Fraction - 1))); }
  static constexpr T signaling_NaN() { return from(kInfinity | (1 << (Fraction - 2))); }
  static constexpr T denorm_min() { return from(1); }
};

}  // namespace detail
}  // namespace wick

template <>
class std::numeric_limits<wick::Half> : public wick::detail::ReducedLimits<wick::Half, 10> {};
template <>
class std::numeric_limits<wick::BFloat16> : public wick::detail::ReducedLimits<wick::BFloat16, 7> {};
