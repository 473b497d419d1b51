#pragma once

#include "kernels/cpu/resample.h"

namespace wick::cpu::WICK_SIMD {

/// Resizes an axis that has few elements inside it, with a line in each lane of a vector. It returns false, having done
/// nothing, if transposing the lines would not pay.
template <class T>
bool try_resizing_in_lanes(T* out, const T* in, loops::BandView<T> band, loops::ResampledShape shape);

}  // namespace wick::cpu::WICK_SIMD
