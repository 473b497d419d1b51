#pragma once

#include "kernels/cpu/tiles.h"

namespace wick::cpu::WICK_SIMD {

/// Copies rows of a few bytes to consecutive memory, several rows with one shuffle, as a mirrored photo or one of its
/// colours needs. Returns how many of the first rows it has copied, which is 0 if the source is spread too widely.
int64_t copy_by_shuffles(const Block& to, const Block& from, int64_t rows, int64_t columns);

}  // namespace wick::cpu::WICK_SIMD
