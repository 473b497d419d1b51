#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// Convolutions with a quarter of the multiplications. See Note [Winograd].

namespace wick::cpu::WICK_SIMD::winograd {

/// Whether the window is a dense 3 x 3 with no stride, and the channels fill a cache line.
bool applies(const Correlation& shape);
/// Whether it applies, and there are enough channels and pixels to be worth the transforms.
bool suits(const Correlation& shape);

/// These meet Note [Winograd's error], or return false and leave the work to the kernel with channels in lanes.
[[nodiscard]] bool try_to_correlate(const Correlation& shape, const Operands<float>& operands);
[[nodiscard]] bool try_weight_gradient(const Correlation& shape, const Operands<float>& operands);

/// Transforms the weights of one group for `Operands::packed`, which takes that many elements. Those that
/// `try_to_correlate` would refuse are packed for the other kernel.
int64_t packed_size(ImageDims weight);
void pack(const Filters<float>& weight, ImageDims sizes, float* packed);

}  // namespace wick::cpu::WICK_SIMD::winograd
