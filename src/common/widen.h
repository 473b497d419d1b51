#pragma once

#include <wick/tensor.h>

#include "src/core/visit_dtype.h"

namespace wick {

/// The tensor in the dtype that it is computed in, so that a chain of operators rounds to 16 bits only once.
inline Tensor widen(const Tensor& tensor) { return tensor.to(widened(tensor.scalar_type())); }

}  // namespace wick
