#pragma once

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

}  // namespace wick
