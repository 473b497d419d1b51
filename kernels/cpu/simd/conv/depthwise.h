#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// Convolutions in which each channel has a filter of its own. They are no matrix products: vectors run along the
// channels, and each lane slides its own filter.

namespace wick::cpu::WICK_SIMD::depthwise {

/// Whether the groups are single channels, and enough for half of a stage, and the windows and strides are compact.
template <class T>
bool suits(const Correlation& shape);

template <class T>
void correlate(const Correlation& shape, const Operands<T>& operands);

template <class T>
void weight_gradient(const Correlation& shape, const Operands<T>& operands);

}  // namespace wick::cpu::WICK_SIMD::depthwise
