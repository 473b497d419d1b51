#pragma once

#include <wick/core/export.h>

#include <type_traits>

// Integer arithmetic that never traps: what overflows wraps around, and kernels report a zero divisor themselves.

namespace wick::integer {

template <class T>
WICK_HOST_DEVICE T quotient(T a, T b) {
  if (b == -1) return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(a));
  return b == 0 ? 0 : a / b;
}

template <class T>
WICK_HOST_DEVICE T modulo(T a, T b) {
  return b == 0 || b == -1 ? 0 : a % b;
}

/// A negative exponent gives the power rounded toward zero.
template <class T>
WICK_HOST_DEVICE T power(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  using Unsigned = std::make_unsigned_t<T>;
  Unsigned result = 1;
  auto factor = static_cast<Unsigned>(base);
  for (auto bits = static_cast<Unsigned>(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) result *= factor;
    factor *= factor;
  }
  return static_cast<T>(result);
}

}  // namespace wick::integer
