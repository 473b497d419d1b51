#pragma once

#include "kernels/common/integer_math.h"

#include <cmath>
#include <type_traits>

// The vocabulary of kernels/common/formulas.h, for one element in one thread.

#define WICK_FORMULA __device__ __forceinline__

namespace wick::gpu {

struct Truth {
  friend WICK_FORMULA Truth operator&(Truth a, Truth b) { return {a.holds && b.holds}; }
  friend WICK_FORMULA Truth operator|(Truth a, Truth b) { return {a.holds || b.holds}; }
  friend WICK_FORMULA Truth operator^(Truth a, Truth b) { return {a.holds != b.holds}; }
  friend WICK_FORMULA Truth operator!(Truth a) { return {!a.holds}; }

  bool holds;
};

/// A float, double, int32 or int64. Integers wrap around.
template <class T>
struct Number {
  static_assert(std::is_arithmetic_v<T>, "formulas compute in float, double, int32 or int64");
  using Element = T;
  static constexpr bool kIsReal = std::is_floating_point_v<T>;
  /// A type in which overflow is defined.
  using Wrapping = typename std::conditional_t<kIsReal, std::type_identity<T>, std::make_unsigned<T>>::type;

  template <class Plain>
    requires std::is_arithmetic_v<Plain>
  WICK_FORMULA Number(Plain plain) : value(static_cast<T>(plain)) {}

  // clang-format off
  friend WICK_FORMULA Number operator-(Number x) { return -Wrapping(x.value); }
  friend WICK_FORMULA Number operator+(Number a, Number b) { return Wrapping(a.value) + Wrapping(b.value); }
  friend WICK_FORMULA Number operator-(Number a, Number b) { return Wrapping(a.value) - Wrapping(b.value); }
  friend WICK_FORMULA Number operator*(Number a, Number b) { return Wrapping(a.value) * Wrapping(b.value); }
  friend WICK_FORMULA Number operator/(Number a, Number b) { return a.value / b.value; }
  friend WICK_FORMULA Number operator&(Number a, Number b) { return a.value & b.value; }
  friend WICK_FORMULA Number operator|(Number a, Number b) { return a.value | b.value; }
  friend WICK_FORMULA Number operator^(Number a, Number b) { return a.value ^ b.value; }

  friend WICK_FORMULA Truth operator==(Number a, Number b) { return {a.value == b.value}; }
  friend WICK_FORMULA Truth operator!=(Number a, Number b) { return {a.value != b.value}; }
  friend WICK_FORMULA Truth operator<(Number a, Number b) { return {a.value < b.value}; }
  friend WICK_FORMULA Truth operator<=(Number a, Number b) { return {a.value <= b.value}; }
  friend WICK_FORMULA Truth operator>(Number a, Number b) { return {a.value > b.value}; }
  friend WICK_FORMULA Truth operator>=(Number a, Number b) { return {a.value >= b.value}; }

  friend WICK_FORMULA Truth is_nan(Number x) { return x != x; }  // NOLINT(misc-redundant-expression)
  friend WICK_FORMULA Number select(Truth condition, Number yes, Number no) { return condition.holds ? yes : no; }
  friend WICK_FORMULA Number maximum(Number a, Number b) { return select((a > b) | is_nan(a), a, b); }
  friend WICK_FORMULA Number minimum(Number a, Number b) { return select((a < b) | is_nan(a), a, b); }
  // clang-format on

  T value;
};

// Each of these is the C library's function for reals, and `for_integers` for integers.
#define WICK_UNARY_FUNCTION(name, for_integers) \
  template <class T>                            \
  WICK_FORMULA Number<T> name(Number<T> x) {    \
    if constexpr (Number<T>::kIsReal) {         \
      return std::name(x.value);                \
    } else {                                    \
      return for_integers;                      \
    }                                           \
  }
#define WICK_BINARY_FUNCTION(name, for_integers)          \
  template <class T>                                      \
  WICK_FORMULA Number<T> name(Number<T> a, Number<T> b) { \
    if constexpr (Number<T>::kIsReal) {                   \
      return std::name(a.value, b.value);                 \
    } else {                                              \
      return for_integers(a.value, b.value);              \
    }                                                     \
  }
#define WICK_REAL_FUNCTION(name)                               \
  template <class T, class... Others>                          \
  WICK_FORMULA Number<T> name(Number<T> x, Others... others) { \
    return std::name(x.value, others.value...);                \
  }

// clang-format off
WICK_UNARY_FUNCTION(abs, select(x < 0, -x, x))
WICK_UNARY_FUNCTION(floor, x) WICK_UNARY_FUNCTION(ceil, x) WICK_UNARY_FUNCTION(trunc, x) WICK_UNARY_FUNCTION(nearbyint, x)
WICK_BINARY_FUNCTION(pow, integer::power) WICK_BINARY_FUNCTION(fmod, integer::modulo)
WICK_REAL_FUNCTION(sqrt) WICK_REAL_FUNCTION(exp) WICK_REAL_FUNCTION(exp2) WICK_REAL_FUNCTION(expm1)
WICK_REAL_FUNCTION(log) WICK_REAL_FUNCTION(log2) WICK_REAL_FUNCTION(log10) WICK_REAL_FUNCTION(log1p)
WICK_REAL_FUNCTION(sin) WICK_REAL_FUNCTION(cos) WICK_REAL_FUNCTION(tan) WICK_REAL_FUNCTION(asin)
WICK_REAL_FUNCTION(acos) WICK_REAL_FUNCTION(atan) WICK_REAL_FUNCTION(sinh) WICK_REAL_FUNCTION(cosh)
WICK_REAL_FUNCTION(tanh) WICK_REAL_FUNCTION(erf) WICK_REAL_FUNCTION(atan2) WICK_REAL_FUNCTION(copysign)
// clang-format on
#undef WICK_UNARY_FUNCTION
#undef WICK_BINARY_FUNCTION
#undef WICK_REAL_FUNCTION

                            template <class T>
                            WICK_FORMULA Number<T> mul_add(Number<T> a, Number<T> b, Number<T> c) {
  if constexpr (Number<T>::kIsReal) {
    return std::fma(a.value, b.value, c.value);
  } else {
    return (a * b) + c;
  }
}

template <class T>
WICK_FORMULA Number<T> trunc_divide(Number<T> a, Number<T> b) {
  if constexpr (Number<T>::kIsReal) {
    return trunc(a / b);
  } else {
    return integer::quotient(a.value, b.value);
  }
}

}  // namespace wick::gpu
