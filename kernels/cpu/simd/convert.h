#pragma once

#include "kernels/cpu/tiles.h"

namespace wick::cpu::WICK_SIMD {

/// Copies a rectangle between blocks of any dtypes and strides. The blocks must either coincide exactly or not overlap.
void convert(Block to, Block from, int64_t rows, int64_t columns);

/// The same for `count` consecutive elements.
inline void convert(void* to, ScalarType to_type, const void* from, ScalarType from_type, int64_t count) {
  convert({static_cast<char*>(to), to_type, 1, 0}, {static_cast<char*>(const_cast<void*>(from)), from_type, 1, 0}, 1,
          count);
}

}  // namespace wick::cpu::WICK_SIMD
