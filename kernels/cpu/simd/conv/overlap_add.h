#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// The input's gradient, or a transposed convolution, with a long stride and few channels, as for frames of audio and
// patches of images. Each phase of such a correlation has too little work to fill a tile. So a matrix product gives the
// whole window of each pixel of the source, and the windows are added to the target.

namespace wick::cpu::WICK_SIMD::overlap_add {

bool suits(const Correlation& shape);

/// The target is zero to begin with.
template <class T>
void correlate(const Correlation& shape, const Operands<T>& operands);

}  // namespace wick::cpu::WICK_SIMD::overlap_add
