#pragma once

// NVRTC has no standard library. This file stands in for all of its headers, and has what the embedded files use.

#include "kernels/common/math_functions.h"

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;

namespace std {

// clang-format off
template <class T> struct type_identity { using type = T; };
template <bool kCondition, class Yes, class No> struct conditional : type_identity<Yes> {};
template <class Yes, class No> struct conditional<false, Yes, No> : type_identity<No> {};
template <bool kCondition, class Yes, class No> using conditional_t = typename conditional<kCondition, Yes, No>::type;
template <class T> struct make_unsigned : conditional<sizeof(T) == 8, uint64_t, uint32_t> {};
template <class T> using make_unsigned_t = typename make_unsigned<T>::type;

template <class A, class B> constexpr bool is_same_v = false;
template <class T> constexpr bool is_same_v<T, T> = true;
template <class T> constexpr bool is_class_v = requires { static_cast<int T::*>(nullptr); };
template <class T> constexpr bool is_floating_point_v = is_same_v<T, float> || is_same_v<T, double>;
template <class T> constexpr bool is_arithmetic_v = !is_class_v<T>;
template <class T> constexpr bool is_integral_v = is_arithmetic_v<T> && !is_floating_point_v<T>;

template <class T> class numeric_limits {};
struct ostream { ostream& operator<<(float value); };
// clang-format on

#define WICK_BUILT_IN(name) using ::name;
WICK_FOR_EACH_MATH_FUNCTION(WICK_BUILT_IN)
#undef WICK_BUILT_IN

namespace numbers {

constexpr double pi = 3.14159265358979323846;
constexpr double ln2 = 0.69314718055994530942;
constexpr double sqrt2 = 1.41421356237309504880;
constexpr double inv_sqrtpi = 0.56418958354775628695;

}  // namespace numbers
}  // namespace std
