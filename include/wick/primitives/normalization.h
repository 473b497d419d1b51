#pragma once

#include <wick/dispatch/op.h>

// Weights and the like have the input's dtype, or the one in which that is computed, as `inverse_std` always has.

namespace wick::ops {

// The input is [N, C, ...], and a result of its sizes is channels last if it is. The other tensors are [C].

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

// The last dimension of the input is normalised. The weight and the bias are vectors of its length, and `mean`, which
// is float64, and `inverse_std` have an element for each row. Results are contiguous.

/// (input, weight, bias, eps, centres) -> result, mean, inverse_std. Unless it centres, the mean counts as 0.
extern WICK_API Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, double, bool)>
    layer_norm;

/// (grad_output, input, weight, mean, inverse_std, centres) -> grad_input, grad_weight, grad_bias.
/// The last two have the dtype of `inverse_std`.
extern WICK_API Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, const Tensor&,
                                                      const Tensor&, bool)>
    layer_norm_backward;

// The same for the last two dimensions of an input [N, groups, channels in a group, pixels], with a weight and a bias
// [groups, channels in a group].

/// (input, weight, bias, eps) -> result, mean, inverse_std.
extern WICK_API Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, double)> group_norm;

/// (grad_output, input, weight, mean, inverse_std) -> grad_input, grad_weight, grad_bias.
extern WICK_API
    Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, const Tensor&, const Tensor&)>
        group_norm_backward;

}  // namespace wick::ops
