#pragma once

#include "kernels/cpu/simd/conv/operands.h"

// A 1x1 convolution of contiguous images is a matrix product for each image: the weight times the planes, which are the
// rows of a matrix. Nothing has to be transposed or gathered into patches.

namespace wick::cpu::WICK_SIMD::plane_products {

/// Whether it is such a convolution, with planes that fill whole tiles.
template <class T>
bool suits(const Correlation& shape, const Operands<T>& operands);

template <class T>
void correlate(const Correlation& shape, const Operands<T>& operands);

template <class T>
void weight_gradient(const Correlation& shape, const Operands<T>& operands);

}  // namespace wick::cpu::WICK_SIMD::plane_products
