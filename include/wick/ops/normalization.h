#pragma once

#include <wick/tensor.h>

namespace wick {

/// Normalises each channel of input [N, C, ...], then scales by `weight` and shifts by `bias`. In training it uses the
/// batch's statistics and moves the running ones toward them by `momentum`; otherwise it uses the running ones.
/// `cudnn_enabled` has no effect.
WICK_API Tensor batch_norm(const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
                           const optional<Tensor>& running_mean, const optional<Tensor>& running_var, bool training,
                           double momentum, double eps, bool cudnn_enabled);

}  // namespace wick
