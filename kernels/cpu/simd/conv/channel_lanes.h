#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// Convolutions whose vectors run along the target's channels. They suit any stride and any size of image, and groups
// with enough channels to fill a vector.

namespace wick::cpu::WICK_SIMD {

/// Writes the target as patches [pixels, sources x taps] by weights [sources x taps, targets]. It may skip the gaps
/// that the correlation leaves.
template <class T>
void correlate_in_channel_lanes(const Correlation& shape, const Operands<T>& operands);

/// Lays the weights of one group out for `Operands::packed`, which takes that many elements.
int64_t channel_lanes_packed_size(ImageDims weight);
void pack_for_channel_lanes(const Filters<float>& weight, ImageDims sizes, float* packed);

/// Writes the weight's gradient as patches [sources x taps, pixels] by the target's gradient [pixels, targets].
template <class T>
void weight_gradient_in_channel_lanes(const Correlation& shape, const Operands<T>& operands);

}  // namespace wick::cpu::WICK_SIMD
