#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// Convolutions whose vectors run along the pixels of one image. They read the weights in place and transpose no
// contiguous tensor, so they suit groups with few channels.

namespace wick::cpu::WICK_SIMD {

/// Writes the target as weights [targets, sources x taps] by patches [sources x taps, pixels]. It skips the gaps that
/// the correlation leaves.
template <class T>
void correlate_in_pixel_lanes(const Correlation& shape, const Operands<T>& operands);

/// Writes the weight's gradient as dot products of the target's gradient with the patches.
template <class T>
void weight_gradient_in_pixel_lanes(const Correlation& shape, const Operands<T>& operands);

}  // namespace wick::cpu::WICK_SIMD
