#pragma once

#include "kernels/cpu/simd/vec.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

template <class T>
bool all_finite(const T* values, int64_t count) {
  // Zero times a finite number leaves every bit but the sign clear.
  Vec<T> bits = 0;
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) bits = bits | (load(values + i) * 0);
  if (i < count) bits = bits | (load_first(values + i, count - i) * 0);
  return all_of(bits == 0);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
