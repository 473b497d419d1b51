#pragma once

#include "kernels/cpu/simd/vec.h"

// What keeps a micro-kernel's sums and pointers in registers.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

/// Calls `visit(sum, row, first lane)` on each vector of a tile. The loops are unrolled, or the sums would not stay in
/// registers.
template <class T, int Rows, int Vectors, class Visit>
HWY_INLINE void for_each_sum(Vec<T> (&sums)[Rows][Vectors], Visit visit) {
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 8
    for (int j = 0; j < Vectors; ++j) visit(sums[i][j], i, j * kLanes<T>);
  }
}

/// Hides where a pointer came from. Otherwise the compiler factors a common base out of several, and pays for it with
/// an instruction in each step.
template <class T>
HWY_INLINE const T* opaque(const T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
