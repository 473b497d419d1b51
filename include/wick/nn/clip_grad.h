#pragma once

#include <wick/tensor.h>

// Parameters without a gradient are skipped.

namespace wick::nn::utils {

/// Scales the gradients so that their norm, as one vector, is at most `max_norm`. Returns what it was.
WICK_API double clip_grad_norm_(TensorList parameters, double max_norm, double norm_type = 2,
                                bool error_if_nonfinite = false);

/// Holds each element of the gradients within `clip_value` of zero.
WICK_API void clip_grad_value_(TensorList parameters, double clip_value);

}  // namespace wick::nn::utils
