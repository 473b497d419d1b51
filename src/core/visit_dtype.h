#pragma once

#include "src/core/check.h"

namespace wick {

/// The type in which arithmetic on `T` is done: float for the 16-bit floats.
template <class T>
using Widened = std::conditional_t<std::is_class_v<T>, float, T>;

constexpr ScalarType widened(ScalarType type) { return isReducedFloatingType(type) ? kFloat : type; }

/// Calls `visitor.template operator()<T>()`, as in `[&]<class T> { ... }`, with the C++ type of a floating dtype.
template <class Visitor>
decltype(auto) visit_floating(ScalarType type, const Visitor& visitor) {
  switch (type) {
    case kFloat:
      return visitor.template operator()<float>();
    case kDouble:
      return visitor.template operator()<double>();
    case kHalf:
      return visitor.template operator()<Half>();
    case kBFloat16:
      return visitor.template operator()<BFloat16>();
    default:
      reject("{} is not supported here; convert the tensor with .to()", type);
  }
}

/// The same for any dtype.
template <class Visitor>
decltype(auto) visit_dtype(ScalarType type, const Visitor& visitor) {
  switch (type) {
    case kBool:
      return visitor.template operator()<bool>();
    case kByte:
      return visitor.template operator()<uint8_t>();
    case kChar:
      return visitor.template operator()<int8_t>();
    case kShort:
      return visitor.template operator()<int16_t>();
    case kInt:
      return visitor.template operator()<int32_t>();
    case kLong:
      return visitor.template operator()<int64_t>();
    default:
      return visit_floating(type, visitor);
  }
}

/// The same with float or double, whichever a floating dtype is computed in.
template <class Visitor>
decltype(auto) visit_widened(ScalarType type, const Visitor& visitor) {
  if (type == kDouble) return visitor.template operator()<double>();
  return visitor.template operator()<float>();
}

/// The same with int64 too, for an integer or a bool.
template <class Visitor>
decltype(auto) visit_widest(ScalarType type, const Visitor& visitor) {
  if (!isFloatingType(type)) return visitor.template operator()<int64_t>();
  return visit_widened(type, visitor);
}

}  // namespace wick
