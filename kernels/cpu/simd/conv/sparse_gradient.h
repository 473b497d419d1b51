#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// The weight's gradient as direct sums over the source's nonzero elements. After the ReLUs of a trained network those
// are a fifth or so, which makes this quicker than Winograd's algorithm, whose results are then mostly in doubt.

namespace wick::cpu::WICK_SIMD {

/// For a dense 3 x 3 window with no stride. Returns false, and leaves the work to another algorithm, if the source is
/// not sparse or an operand is not finite.
[[nodiscard]] bool try_sparse_weight_gradient(const Correlation& shape, const Operands<float>& operands);

}  // namespace wick::cpu::WICK_SIMD
