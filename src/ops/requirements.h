#pragma once

#include <wick/tensor.h>

#include "src/core/check.h"

#include <algorithm>
#include <limits>

// Checks that the rules of several families make.

namespace wick {

inline void require_floating(std::string_view name, ScalarType dtype) {
  require(isFloatingType(dtype), "{} is {} but must be floating; convert it with .to()", name, dtype);
}

inline void require_floating_or_complex(std::string_view name, ScalarType dtype) {
  require(isFloatingType(dtype) || isComplexType(dtype),
          "{} is {} but must be floating or complex; convert it with .to()", name, dtype);
}

inline void require_real(std::string_view name, ScalarType dtype) {
  require(!isComplexType(dtype), "{} is {} but must be real; take its real part or its abs()", name, dtype);
}

inline void require_rank(std::string_view name, const Tensor& tensor, int64_t least, int64_t most = INT64_MAX) {
  require(tensor.dim() >= least, "{} has sizes {} but needs at least {} dimensions; unsqueeze it", name, tensor.sizes(),
          least);
  require(tensor.dim() <= most, "{} has sizes {} but may have at most {} dimensions; reshape it", name, tensor.sizes(),
          most);
}

inline void require_sizes(std::string_view name, const Tensor& tensor, IntArrayRef sizes) {
  require(tensor.sizes() == sizes, "{} has sizes {} but must have {}", name, tensor.sizes(), sizes);
}

inline void require_dtype(std::string_view name, const Tensor& tensor, ScalarType dtype) {
  require(tensor.scalar_type() == dtype, "{} is {} but must be {}; convert it with .to()", name, tensor.scalar_type(),
          dtype);
}

/// Whether a tensor that indexes another says which elements to take, and not their positions.
inline bool is_mask(const Tensor& index) { return index.scalar_type() == kBool || index.scalar_type() == kByte; }

/// For windows, strides, paddings and dilations. They stay within 32 bits, so that kernels may multiply them.
inline void require_steps(std::string_view name, IntArrayRef values, size_t count, int64_t least) {
  constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
  require(values.size() == count, "{} {} must have {} values", name, values, count);
  require(std::ranges::all_of(values, [least](int64_t value) { return value >= least && value <= kMost; }),
          "each value of {} {} must be from {} to {}", name, values, least, kMost);
}

/// A list of one value or of one for each axis, as the latter.
inline Dims per_axis(std::string_view name, IntArrayRef values, size_t axes = 2) {
  require(values.size() == 1 || values.size() == axes, "{} {} must have 1 value, or one for each of {} axes", name,
          values, axes);
  return values.size() == axes ? Dims(values) : Dims(axes, values[0]);
}

}  // namespace wick
