#pragma once

#include "kernels/cpu/tiles.h"

namespace wick::cpu::WICK_SIMD {

/// Adds each of a tile's terms, which are floats or doubles side by side, to its place among the float64 totals.
void add_to_totals(const Block& totals, const Block& terms, int64_t rows, int64_t columns);

}  // namespace wick::cpu::WICK_SIMD
