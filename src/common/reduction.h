#pragma once

#include <wick/dispatch/rules.h>

#include "src/core/arithmetic.h"

// What a reduction's list of dimensions means, for rules and for every device's kernels.

namespace wick {

/// For each of `rank` dimensions, 1 if `dims` names it or is empty, and otherwise 0.
inline Dims reduced_flags(size_t rank, IntArrayRef dims) {
  Dims flags(rank, dims.empty() ? 1 : 0);
  for (const int64_t dim : wrap_dims(dims, static_cast<int64_t>(rank))) {
    if (rank > 0) flags[dim] = 1;
  }
  return flags;
}

/// The number of elements that are combined into each element of the result.
inline int64_t term_count(IntArrayRef sizes, IntArrayRef dims) {
  const Dims reduced = reduced_flags(sizes.size(), dims);
  int64_t count = 1;
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    if (reduced[dim] != 0) count = checked_mul(count, sizes[dim]);
  }
  return count;
}

/// `self`, which is converted to `dtype` only if summing it without the conversion would give a different result.
inline Tensor summands(const Tensor& self, ScalarType dtype) {
  const ScalarType own = self.scalar_type();
  const bool widens = isIntegralType(own, true) == isIntegralType(dtype, true) && promote_types(own, dtype) == dtype;
  return widens ? self : self.to(dtype);
}

}  // namespace wick
