#pragma once

#include "kernels/cpu/strided_matrix.h"
#include "src/core/visit_dtype.h"

namespace wick::cpu::WICK_SIMD {

/// Copies a matrix to another with any strides, widening 16-bit floats on the way.
template <class In>
void copy_matrix(StridedMatrix<const In> from, StridedMatrix<Widened<In>> to, int64_t rows, int64_t columns);

/// Copies a block of B to panels of `kPanelWidth` columns, one after another. Their rows end in whole vectors.
template <class In>
void pack_panels(StridedMatrix<const In> from, Widened<In>* panels, int64_t rows, int64_t columns);

}  // namespace wick::cpu::WICK_SIMD
