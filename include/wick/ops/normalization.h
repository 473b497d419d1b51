#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Normalization", "The arguments that name cuDNN have no effect.");

WICK_DOC(
    "Normalises each channel of input [N, C, ...], then scales by `weight` and shifts by `bias`. In training it uses "
    "the batch's statistics and moves the running ones toward them by `momentum`; otherwise it uses the running ones.");
WICK_FUNCTION(batch_norm, "",
              (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
               const optional<Tensor>& running_mean, const optional<Tensor>& running_var, bool training,
               double momentum, double eps, bool cudnn_enabled) -> Tensor);

WICK_DOC(
    "Normalises over the last dimensions, whose sizes are `normalized_shape`, as are those of `weight` and `bias`.");
WICK_FUNCTION(layer_norm, "",
              (const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight = nullopt,
               const optional<Tensor>& bias = nullopt, double eps = 1e-5, bool cudnn_enable = true) -> Tensor);

WICK_DOC(
    "Divides by the root mean square over the last dimensions, and scales by `weight`. `eps` defaults to the epsilon "
    "of the dtype that the computation uses.");
WICK_FUNCTION(rms_norm, "",
              (const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight = nullopt,
               optional<double> eps = nullopt) -> Tensor);

WICK_DOC("Normalises each group of channels of each sample of input [N, C, ...]. `weight` and `bias` are [C].");
WICK_FUNCTION(group_norm, "",
              (const Tensor& input, int64_t num_groups, const optional<Tensor>& weight = nullopt,
               const optional<Tensor>& bias = nullopt, double eps = 1e-5, bool cudnn_enabled = true) -> Tensor);

WICK_DOC(
    "Normalises each channel of each sample of [N, C, ...] by its own statistics, and moves the running ones toward "
    "their mean over the batch. Without `use_input_stats` it normalises by the running ones.");
WICK_FUNCTION(instance_norm, "",
              (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
               const optional<Tensor>& running_mean, const optional<Tensor>& running_var, bool use_input_stats,
               double momentum, double eps, bool cudnn_enabled) -> Tensor);

}  // namespace wick

namespace wick::ops {

// Weights, biases and running statistics have either the input's dtype or the dtype in which the input is computed.
// `inverse_std` always has the latter.

// The input is [N, C, ...], and a result of its sizes is channels last if it is. The other tensors are [C].

/// (input, weight, bias, running_mean, running_var, momentum, eps) -> result, mean, inverse_std.
/// Normalises by the batch's own statistics, and moves the running ones toward them if they are defined.
WICK_PRIMITIVE(batch_norm_training,
               Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, const Tensor&,
                                                     const Tensor&, double, double)>);

/// (input, weight, bias, running_mean, running_var, eps) -> result, mean, inverse_std.
/// Normalises by the running statistics.
WICK_PRIMITIVE(batch_norm_inference, Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&,
                                                                           const Tensor&, const Tensor&, double)>);

/// (grad_output, input, weight, mean, inverse_std, training) -> grad_input, grad_weight, grad_bias.
/// The last two have the dtype of `mean`.
WICK_PRIMITIVE(batch_norm_backward, Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&,
                                                                          const Tensor&, const Tensor&, bool)>);

// The last dimension of the input is normalised. The weight and the bias are vectors of its length, and `mean`, which
// is float64, and `inverse_std` have an element for each row. Results are contiguous.

/// (input, weight, bias, eps, centres) -> result, mean, inverse_std. If `centres` is false, this is RMS norm: the mean
/// is taken to be 0.
WICK_PRIMITIVE(layer_norm,
               Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, double, bool)>);

/// (grad_output, input, weight, mean, inverse_std, centres) -> grad_input, grad_weight, grad_bias.
/// The last two have the dtype of `inverse_std`.
WICK_PRIMITIVE(layer_norm_backward, Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&,
                                                                          const Tensor&, const Tensor&, bool)>);

// The same for the last two dimensions of an input [N, groups, channels in a group, pixels], with a weight and a bias
// [groups, channels in a group].

/// (input, weight, bias, eps) -> result, mean, inverse_std.
WICK_PRIMITIVE(group_norm, Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, double)>);

/// (grad_output, input, weight, mean, inverse_std) -> grad_input, grad_weight, grad_bias.
WICK_PRIMITIVE(
    group_norm_backward,
    Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, const Tensor&, const Tensor&, const Tensor&, const Tensor&)>);

}  // namespace wick::ops
