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

/// The greatest common divisor of the magnitudes, by Euclid's algorithm.
struct Gcd {
  template <class T>
  WICK_HOST_DEVICE T operator()(T first, T second) const {
    using Unsigned = std::make_unsigned_t<T>;
    Unsigned a = first < 0 ? 0 - static_cast<Unsigned>(first) : first;
    Unsigned b = second < 0 ? 0 - static_cast<Unsigned>(second) : second;
    while (b != 0) {
      const Unsigned rest = a % b;
      a = b;
      b = rest;
    }
    return static_cast<T>(a);
  }
};

// A shift by a negative count, or by the width or more, moves every bit out.

struct ShiftLeft {
  template <class T>
  WICK_HOST_DEVICE T operator()(T x, T bits) const {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<Unsigned>(bits) < 8 * sizeof(T) ? static_cast<T>(static_cast<Unsigned>(x) << bits) : 0;
  }
};

struct ShiftRight {
  template <class T>
  WICK_HOST_DEVICE T operator()(T x, T bits) const {
    constexpr T kHighest = (8 * sizeof(T)) - 1;
    return x >> (bits < 0 || bits > kHighest ? kHighest : bits);
  }
};

}  // namespace wick::integer
