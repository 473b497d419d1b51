#pragma once

#include <wick/tensor.h>

#include "src/core/check.h"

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

}  // namespace wick
