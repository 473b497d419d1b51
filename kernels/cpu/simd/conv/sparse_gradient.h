#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// The weight's gradient as direct sums over the source's nonzero elements. After the ReLUs of a trained network, only
// about a fifth are nonzero. This is then faster than Winograd's algorithm, most of whose results would need checking.

namespace wick::cpu::WICK_SIMD {

/// For a dense 3 x 3 window with no stride. Returns false, and leaves the work to another algorithm, if the source is
/// not sparse or an operand is not finite.
[[nodiscard]] bool try_sparse_weight_gradient(const Correlation& shape, const Operands<float>& operands);

}  // namespace wick::cpu::WICK_SIMD
