#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

// Work on many gradients at once, with few launches and no wait for a GPU. The tensors may be complex, and on several
// devices.

namespace wick::nn {

/// Calls `visit` once for each device, with the tensors that are on it, in their order.
WICK_API void for_each_device(TensorList tensors, FunctionRef<void(TensorList)> visit);

/// The parameters' gradients that are defined and not empty.
WICK_API std::vector<Tensor> gradients_of(TensorList parameters);

void zero_each(TensorList gradients);

/// `factor` is a 0-dim float64 on any device.
void scale_each(TensorList gradients, const Tensor& factor);

/// Multiplies the gradients by `inv_scale`. Returns a 0-dim bool: whether any is now infinite or NaN, or their GPU has
/// met an index out of range that the next wait will report.
WICK_API Tensor unscale_each(TensorList gradients, double inv_scale);

/// Runs a backward pass, whose gradients count as zeros for `parameters` if `skip`, a 0-dim bool, is true. They may
/// then even be NaN.
void backward_unless(const Tensor& loss, TensorList parameters, const Tensor& skip);

/// The p-norm of the gradients' p-norms, as a 0-dim float64. None may be empty, and there must be at least one.
WICK_API Tensor total_norm(TensorList gradients, double p);

/// Scales gradients whose `total_norm` is `norm`, so that it is at most `max_norm`.
WICK_API void clip_to_norm(TensorList gradients, const Tensor& norm, double max_norm);

}  // namespace wick::nn
