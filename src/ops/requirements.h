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

/// A list of one value or two, as {height, width}.
inline Dims per_axis(std::string_view name, IntArrayRef values) {
  require(values.size() == 1 || values.size() == 2, "{} {} must have 1 or 2 values", name, values);
  return {values.front(), values.back()};
}

}  // namespace wick
