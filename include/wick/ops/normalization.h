#pragma once

#include <wick/tensor.h>

namespace wick {

/// Normalises each channel of input [N, C, ...], then scales by `weight` and shifts by `bias`. In training it uses the
/// batch's statistics and moves the running ones toward them by `momentum`; otherwise it uses the running ones.
/// `cudnn_enabled` has no effect.
WICK_API Tensor batch_norm(const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
                           const optional<Tensor>& running_mean, const optional<Tensor>& running_var, bool training,
                           double momentum, double eps, bool cudnn_enabled);

/// Normalises over the last dimensions, whose sizes are `normalized_shape`, as are those of `weight` and `bias`.
WICK_API Tensor layer_norm(const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight = nullopt,
                           const optional<Tensor>& bias = nullopt, double eps = 1e-5, bool cudnn_enabled = true);

/// The same by the root mean square, with no centring. `eps` defaults to the epsilon of the type that computes.
WICK_API Tensor rms_norm(const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight = nullopt,
                         optional<double> eps = nullopt);

/// Normalises each group of channels of each sample of input [N, C, ...]. `weight` and `bias` are [C].
WICK_API Tensor group_norm(const Tensor& input, int64_t num_groups, const optional<Tensor>& weight = nullopt,
                           const optional<Tensor>& bias = nullopt, double eps = 1e-5, bool cudnn_enabled = true);

}  // namespace wick
