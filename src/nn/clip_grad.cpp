#include <wick/nn/clip_grad.h>

#include <wick/core/grad_mode.h>
#include <wick/ops/copy.h>

#include "src/autograd/stored_grad.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"

#include <cmath>

namespace wick::nn::utils {
namespace {

std::vector<Tensor> gradients_of(TensorList parameters) {
  std::vector<Tensor> gradients;
  for (const Tensor& parameter : parameters) {
    if (autograd::stored_grad(parameter).numel() > 0) gradients.push_back(parameter.grad());
  }
  return gradients;
}

}  // namespace

WICK_COMPOSITE(clip_grad_norm_,
               (TensorList parameters, double max_norm, double norm_type, bool error_if_nonfinite) -> double) {
  const NoGradGuard no_grad;
  const std::vector<Tensor> gradients = gradients_of(parameters);
  if (gradients.empty()) return 0.0;
  std::vector<Tensor> norms = gradients;
  for (Tensor& norm : norms)
    norm = norm.norm(norm_type, widened(norm.scalar_type())).to(gradients[0].device(), kDouble);
  const auto total = stack(norms).norm(norm_type).item<double>();
  require(std::isfinite(total) || !error_if_nonfinite,
          "the gradients' norm is {}; look for its cause, or pass error_if_nonfinite=false", total);

  // PyTorch adds the same margin, which also avoids a division by zero.
  constexpr double kMargin = 1e-6;
  const double factor = max_norm / (total + kMargin);
  if (factor >= 1) return total;
  for (const Tensor& gradient : gradients) gradient.mul_(factor);
  return total;
}

WICK_COMPOSITE(clip_grad_value_, (TensorList parameters, double clip_value) -> void) {
  const NoGradGuard no_grad;
  for (const Tensor& gradient : gradients_of(parameters)) gradient.clamp_(-clip_value, clip_value);
}

}  // namespace wick::nn::utils
