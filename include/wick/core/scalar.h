#pragma once

#include <wick/core/scalar_type.h>

namespace wick {

/// A bool, an integer or a real number that remembers which of the three it is.
class WICK_API Scalar {
 public:
  constexpr Scalar() = default;
  Scalar(Half value) : Scalar(static_cast<float>(value)) {}
  Scalar(BFloat16 value) : Scalar(static_cast<float>(value)) {}

  template <class T>
    requires std::is_floating_point_v<T>
  constexpr Scalar(T value) : real_(static_cast<double>(value)), type_(kDouble) {}

  template <class T>
    requires std::is_integral_v<T>
  constexpr Scalar(T value) : integer_(static_cast<int64_t>(value)), type_(std::is_same_v<T, bool> ? kBool : kLong) {}

  /// `kBool`, `kLong` or `kDouble`.
  constexpr ScalarType type() const { return type_; }
  constexpr bool isBoolean() const { return type_ == kBool; }
  constexpr bool isFloatingPoint() const { return type_ == kDouble; }
  constexpr bool isIntegral(bool include_bool) const { return isIntegralType(type_, include_bool); }

  /// Whether the value is within the range of `type`. Rounding and truncation are allowed.
  bool fits(ScalarType type) const;

  /// The value as a `T`. Throws if the value is out of range for `T`.
  template <class T>
  T to() const {
    static_assert(std::is_arithmetic_v<T> || detail::SixteenBitFloat<T>, "a Scalar converts only to a real number");
    if constexpr (!std::is_same_v<T, double> && !std::is_same_v<T, bool>) {
      check_fits(kScalarTypeOf<T> == ScalarType::Undefined ? kLong : kScalarTypeOf<T>);
    }
    if constexpr (detail::SixteenBitFloat<T>) {
      return T(static_cast<float>(toDouble()));
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      return static_cast<T>(isFloatingPoint() ? static_cast<int64_t>(real_) : integer_);
    } else {
      return isFloatingPoint() ? static_cast<T>(real_) : static_cast<T>(integer_);
    }
  }
  double toDouble() const { return isFloatingPoint() ? real_ : static_cast<double>(integer_); }
  float toFloat() const { return to<float>(); }
  int64_t toLong() const { return to<int64_t>(); }
  int32_t toInt() const { return to<int32_t>(); }
  int16_t toShort() const { return to<int16_t>(); }
  int8_t toChar() const { return to<int8_t>(); }
  uint8_t toByte() const { return to<uint8_t>(); }
  Half toHalf() const { return to<Half>(); }
  BFloat16 toBFloat16() const { return to<BFloat16>(); }
  bool toBool() const { return to<bool>(); }

  Scalar operator-() const;

 private:
  void check_fits(ScalarType type) const;

  double real_ = 0;
  int64_t integer_ = 0;
  ScalarType type_ = kLong;
};

WICK_API std::ostream& operator<<(std::ostream& out, const Scalar& value);

}  // namespace wick
