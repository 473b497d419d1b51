#pragma once

#include <wick/core/scalar_type.h>

namespace wick {

/// A bool, an integer, a real or a complex number that remembers which of these it is.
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

  template <class T>
  constexpr Scalar(std::complex<T> value) : real_(value.real()), imaginary_(value.imag()), type_(kComplexDouble) {}

  /// `kBool`, `kLong`, `kDouble` or `kComplexDouble`.
  constexpr ScalarType type() const { return type_; }
  constexpr bool isBoolean() const { return type_ == kBool; }
  constexpr bool isFloatingPoint() const { return type_ == kDouble; }
  constexpr bool isComplex() const { return type_ == kComplexDouble; }
  constexpr bool isIntegral(bool include_bool) const { return isIntegralType(type_, include_bool); }

  /// Whether the value is within the range of `type`. Rounding and truncation are allowed, but not
  /// the loss of an imaginary part.
  bool fits(ScalarType type) const;

  /// The value as a `T`. Throws if the value is out of range for `T`.
  template <class T>
  T to() const {
    static_assert(std::is_arithmetic_v<T> || kScalarTypeOf<T> != ScalarType::Undefined,
                  "a Scalar converts only to a number");
    if constexpr (std::is_same_v<T, double>) {
      return toDouble();
    } else if constexpr (std::is_same_v<T, bool>) {
      return integer_ != 0 || real_ != 0 || imaginary_ != 0;
    } else {
      check_fits(kScalarTypeOf<T> == ScalarType::Undefined ? kLong : kScalarTypeOf<T>);
      if constexpr (isComplexType(kScalarTypeOf<T>)) {
        return T(toComplexDouble());
      } else if constexpr (detail::SixteenBitFloat<T>) {
        return T(static_cast<float>(toDouble()));
      } else if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(isIntegral(true) ? integer_ : static_cast<int64_t>(real_));
      } else {
        return isIntegral(true) ? static_cast<T>(integer_) : static_cast<T>(real_);
      }
    }
  }
  double toDouble() const {
    if (imaginary_ != 0) check_fits(kDouble);
    return real_part();
  }
  std::complex<double> toComplexDouble() const { return {real_part(), imaginary_}; }
  std::complex<float> toComplexFloat() const { return to<std::complex<float>>(); }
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
  constexpr double real_part() const { return isIntegral(true) ? static_cast<double>(integer_) : real_; }
  void check_fits(ScalarType type) const;

  double real_ = 0;
  double imaginary_ = 0;
  int64_t integer_ = 0;
  ScalarType type_ = kLong;
};

WICK_API std::ostream& operator<<(std::ostream& out, const Scalar& value);

}  // namespace wick
