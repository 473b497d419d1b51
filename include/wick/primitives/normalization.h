#pragma once

#include <wick/dispatch/op.h>

// The input is [N, C, ...], and a result of its sizes is channels last if it is. The other tensors are [C], of the
// input's dtype or of the one in which that is computed, which the outputs `mean` and `inverse_std` always have.

namespace wick::ops {

/// (input, weight, bias, running_mean, running_var, momentum, eps) -> result, mean, inverse_std.
/// Normalises by the batch's own statistics, and moves the running ones toward them if they are defined.
extern WICK_API Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, const Tensor&,
                                                      const Tensor&, double, double)>
    batch_norm_training;

/// (input, weight, bias, running_mean, running_var, eps) -> result, mean, inverse_std.
/// Normalises by the running statistics.
extern WICK_API Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, const Tensor&,
                                                      const Tensor&, double)>
    batch_norm_inference;

/// (grad_output, input, weight, mean, inverse_std, training) -> grad_input, grad_weight, grad_bias.
/// The last two have the dtype of `mean`.
extern WICK_API Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, const Tensor&,
                                                      const Tensor&, bool)>
    batch_norm_backward;

}  // namespace wick::ops
