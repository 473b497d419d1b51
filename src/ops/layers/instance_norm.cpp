#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {

WICK_COMPOSITE(instance_norm, (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
                               const optional<Tensor>& running_mean, const optional<Tensor>& running_var,
                               bool use_input_stats, double momentum, double eps, bool cudnn_enabled) -> Tensor) {
  if (!use_input_stats)
    return batch_norm(input.contiguous(), weight, bias, running_mean, running_var, false, momentum, eps, cudnn_enabled);
  require_rank("the input", input, 3);
  const Tensor pixels = input.flatten(2);
  require(pixels.size(2) != 1, "input {} has one value for each channel, too few for a variance; pass larger samples",
          input.sizes());
  if (or_undefined(running_mean).defined() && or_undefined(running_var).defined() && input.numel() > 0) {
    require_sizes("running_mean", *running_mean, input.size(1));
    require_sizes("running_var", *running_var, input.size(1));
    const auto [variances, means] = var_mean(widen(pixels.detach()), 2);
    running_mean->data().lerp_(means.mean(0).to(running_mean->scalar_type()), momentum);
    running_var->data().lerp_(variances.mean(0).to(running_var->scalar_type()), momentum);
  }
  return group_norm(pixels, std::max<int64_t>(input.size(1), 1), weight, bias, eps).view(input.sizes());
}

}  // namespace wick
