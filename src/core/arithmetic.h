#pragma once

#include "src/core/check.h"

namespace wick {

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a / b) + (a % b > 0 ? 1 : 0); }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

/// Arithmetic on sizes, strides and offsets that come from the user. It throws where it would wrap around.
inline int64_t checked_mul(int64_t a, int64_t b) {
  int64_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), "the size {} x {} overflows 64 bits; use smaller sizes", a, b);
  return product;
}

inline int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  require(!__builtin_add_overflow(a, b, &sum), "the size {} + {} overflows 64 bits; use smaller sizes", a, b);
  return sum;
}

}  // namespace wick
