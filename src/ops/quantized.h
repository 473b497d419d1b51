#pragma once

#include "src/common/quantized_layout.h"

namespace wick {

/// Throws unless every element of a floating tensor is finite as a float32.
void require_finite_weight(const Tensor& weight, std::string_view name);

/// `embedding` with a quantised weight.
Tensor quantized_embedding(const Tensor& weight, const Tensor& indices, ScalarType dtype);

}  // namespace wick
