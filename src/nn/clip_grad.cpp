#include <wick/nn/clip_grad.h>

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "src/nn/gradients.h"
#include "src/ops/define.h"

#include <cmath>

namespace wick::nn::utils {

WICK_COMPOSITE(clip_grad_norm_,
               (TensorList parameters, double max_norm, double norm_type, bool error_if_nonfinite) -> double) {
  const std::vector<Tensor> gradients = gradients_of(parameters);
  if (gradients.empty()) return 0.0;
  Tensor norm = total_norm(gradients, norm_type);
  if (error_if_nonfinite) {
    norm = norm.cpu();
    require(std::isfinite(norm.item<double>()),
            "the gradients' norm is {}; look for its cause, or pass error_if_nonfinite=false", norm.item<double>());
  }
  clip_to_norm(gradients, norm, max_norm);
  return norm.item<double>();
}

WICK_COMPOSITE(clip_grad_value_, (TensorList parameters, double clip_value) -> void) {
  const NoGradGuard no_grad;
  for_each_device(gradients_of(parameters),
                  [clip_value](TensorList gradients) { ops::foreach_clamp(gradients, -clip_value, clip_value); });
}

}  // namespace wick::nn::utils
