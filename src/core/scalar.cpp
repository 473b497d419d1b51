#include <wick/core/scalar.h>

#include "src/core/visit_dtype.h"

#include <cmath>
#include <limits>

namespace wick {

bool Scalar::fits(ScalarType type) const {
  if (isComplexType(type))
    return Scalar(real_part()).fits(toRealValueType(type)) && Scalar(imaginary_).fits(toRealValueType(type));
  if (isComplex()) return type == kBool || (imaginary_ == 0 && Scalar(real_).fits(type));
  return visit_dtype(type, [this]<class T> {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double>) {
      return true;
    } else if constexpr (std::is_integral_v<T>) {
      // A negative integer wraps around into an unsigned type, so that `x - 1` can be `x + (-1)`.
      constexpr int64_t kHighest = std::numeric_limits<T>::max();
      constexpr int64_t kLowest = std::is_signed_v<T> ? std::numeric_limits<T>::lowest() : -kHighest;
      if (!isFloatingPoint()) return integer_ >= kLowest && integer_ <= kHighest;
      return real_ >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
             real_ < static_cast<double>(kHighest) + 1;
    } else {
      const double value = toDouble();
      return !std::isfinite(value) || std::isfinite(static_cast<float>(T(static_cast<float>(value))));
    }
  });
}

void Scalar::check_fits(ScalarType type) const {
  check(fits(type), "Scalar::to", "{} cannot be converted to {} without overflow; use a wider type", *this, type);
}

Scalar Scalar::operator-() const {
  check(!isBoolean(), "Scalar::operator-", "a bool has no negative; convert it to an integer first");
  if (isComplex()) return -toComplexDouble();
  return isFloatingPoint() ? Scalar(-real_) : Scalar(0 - static_cast<uint64_t>(integer_));
}

std::string describe(const Scalar& value) {
  if (value.isBoolean()) return value.toBool() ? "true" : "false";
  if (value.isComplex()) return fmt::format("({},{})", value.toComplexDouble().real(), value.toComplexDouble().imag());
  return value.isFloatingPoint() ? fmt::format("{}", value.toDouble()) : fmt::format("{}", value.toLong());
}

std::ostream& operator<<(std::ostream& out, const Scalar& value) {
  return value.isFloatingPoint() ? out << value.toDouble() : out << describe(value);
}

}  // namespace wick
