#pragma once

#include "kernels/common/integer_math.h"
#include "kernels/common/math_functions.h"

#include <cmath>
#include <type_traits>

// The types and functions that kernels/common/formulas.h is written in, for one element in one GPU thread.

#define WICK_FORMULA __device__ __forceinline__
#define WICK_LONG_FORMULA __device__ __attribute__((noinline))

namespace wick::gpu {

struct Mask {
  friend WICK_FORMULA Mask operator&(Mask a, Mask b) { return {a.is_true && b.is_true}; }
  friend WICK_FORMULA Mask operator|(Mask a, Mask b) { return {a.is_true || b.is_true}; }
  friend WICK_FORMULA Mask operator^(Mask a, Mask b) { return {a.is_true != b.is_true}; }
  friend WICK_FORMULA Mask operator!(Mask a) { return {!a.is_true}; }
  friend WICK_FORMULA bool all_of(Mask mask) { return mask.is_true; }

  bool is_true;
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

  friend WICK_FORMULA Mask operator==(Number a, Number b) { return {a.value == b.value}; }
  friend WICK_FORMULA Mask operator!=(Number a, Number b) { return {a.value != b.value}; }
  friend WICK_FORMULA Mask operator<(Number a, Number b) { return {a.value < b.value}; }
  friend WICK_FORMULA Mask operator<=(Number a, Number b) { return {a.value <= b.value}; }
  friend WICK_FORMULA Mask operator>(Number a, Number b) { return {a.value > b.value}; }
  friend WICK_FORMULA Mask operator>=(Number a, Number b) { return {a.value >= b.value}; }

  friend WICK_FORMULA Mask is_nan(Number x) { return x != x; }  // NOLINT(misc-redundant-expression)
  friend WICK_FORMULA Number select(Mask condition, Number yes, Number no) { return condition.is_true ? yes : no; }
  friend WICK_FORMULA Number maximum(Number a, Number b) { return select((a > b) | is_nan(a), a, b); }
  friend WICK_FORMULA Number minimum(Number a, Number b) { return select((a < b) | is_nan(a), a, b); }
  // clang-format on

  T value;
};

#define WICK_REAL_FUNCTION(name)                               \
  template <class T, class... Others>                          \
    requires Number<T>::kIsReal                                \
  WICK_FORMULA Number<T> name(Number<T> x, Others... others) { \
    return std::name(x.value, Number<T>(others).value...);     \
  }
WICK_FOR_EACH_MATH_FUNCTION(WICK_REAL_FUNCTION)
#undef WICK_REAL_FUNCTION

// The math functions that take integers too.
#define WICK_INTEGER_FUNCTION      \
  template <class T>               \
    requires std::is_integral_v<T> \
  WICK_FORMULA Number<T>
// clang-format off
WICK_INTEGER_FUNCTION floor(Number<T> x) { return x; }
WICK_INTEGER_FUNCTION ceil(Number<T> x) { return x; }
WICK_INTEGER_FUNCTION trunc(Number<T> x) { return x; }
WICK_INTEGER_FUNCTION nearbyint(Number<T> x) { return x; }
WICK_INTEGER_FUNCTION pow(Number<T> a, Number<T> b) { return integer::power(a.value, b.value); }
WICK_INTEGER_FUNCTION fmod(Number<T> a, Number<T> b) { return integer::modulo(a.value, b.value); }
// clang-format on
#undef WICK_INTEGER_FUNCTION

/// Applies a function of plain numbers.
template <class Function, class T, class... Others>
WICK_FORMULA Number<T> per_lane(Function function, Number<T> x, Others... others) {
  return function(x.value, others.value...);
}

template <class T>
WICK_FORMULA Number<T> abs(Number<T> x) {
  if constexpr (Number<T>::kIsReal) {
    return fabs(x);
  } else {
    return select(x < 0, -x, x);
  }
}

template <class T>
WICK_FORMULA Number<T> mul_add(Number<T> a, Number<T> b, Number<T> c) {
  if constexpr (Number<T>::kIsReal) {
    return fma(a, b, c);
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
