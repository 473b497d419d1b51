// Group norm as layer norm of each group, and pointwise kernels for the parameters.

#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>
#include <wick/ops/operators.h>

#include "kernels/cuda/kernels.h"
#include "src/common/widen.h"

namespace wick::gpu {
namespace {

/// Writes through `data()`, so that the version counter, which the dispatcher has bumped, is not bumped again.
void write(const Tensor& out, const Tensor& values) { out.data().copy_(values); }

void forward_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                    const Tensor& weight, const Tensor& bias, double eps) {
  const auto [rows, means, inverse_stds] = ops::layer_norm(widen(input).flatten(2), Tensor(), Tensor(), eps, true);
  const Tensor normalised = rows.view(input.sizes());
  if (weight.defined()) normalised.mul_(weight.unsqueeze(2));
  if (bias.defined()) normalised.add_(bias.unsqueeze(2));
  write(result, normalised);
  write(mean, means);
  write(inverse_std, inverse_stds);
}

void backward_kernel(const Tensor& grad_input, const Tensor& grad_weight, const Tensor& grad_bias,
                     const Tensor& grad_output, const Tensor& input, const Tensor& weight, const Tensor& mean,
                     const Tensor& inverse_std) {
  const Tensor grad = widen(grad_output);
  const Tensor rows = widen(input).flatten(2);
  const Tensor weighted = weight.defined() ? grad * weight.unsqueeze(2) : grad;
  const Tensor grad_rows =
      std::get<0>(ops::layer_norm_backward(weighted.flatten(2), rows, Tensor(), mean, inverse_std, true));
  const Tensor centred = (rows - mean.unsqueeze(2)).to(rows.scalar_type());
  write(grad_input, grad_rows.view(input.sizes()));
  write(grad_weight, (grad * (centred * inverse_std.unsqueeze(2)).reshape(input.sizes())).sum({0, 3}));
  write(grad_bias, grad.sum({0, 3}));
}

}  // namespace

void register_group_norm_kernels() {
  set_kernel<forward_kernel>(ops::group_norm);
  set_kernel<backward_kernel>(ops::group_norm_backward);
}

}  // namespace wick::gpu
