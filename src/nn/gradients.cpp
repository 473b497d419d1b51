#include "src/nn/gradients.h"

#include <wick/core/grad_mode.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/optimizer.h>

#include "src/autograd/stored_grad.h"
#include "src/ops/composite.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace wick::nn {
namespace {

std::vector<Tensor> reals_of(TensorList tensors) {
  std::vector<Tensor> reals(tensors.size());
  std::ranges::transform(tensors, reals.begin(), as_reals);
  return reals;
}

}  // namespace

void for_each_device(TensorList tensors, FunctionRef<void(TensorList)> visit) {
  if (tensors.empty()) return;
  const auto is_with_first = [device = tensors[0].device()](const Tensor& tensor) { return tensor.device() == device; };
  if (std::ranges::all_of(tensors, is_with_first)) return visit(tensors);
  std::vector<Tensor> with_first;
  std::vector<Tensor> others;
  for (const Tensor& tensor : tensors) (is_with_first(tensor) ? with_first : others).push_back(tensor);
  visit(with_first);
  for_each_device(others, visit);
}

std::vector<Tensor> gradients_of(TensorList parameters) {
  std::vector<Tensor> gradients;
  for (const Tensor& parameter : parameters) {
    if (autograd::stored_grad(parameter).numel() > 0) gradients.push_back(parameter.grad());
  }
  return gradients;
}

void zero_each(TensorList gradients) {
  std::vector<Tensor> reals;
  for (const Tensor& gradient : gradients) {
    // The CPU gains nothing from a list. A program may have stored any tensor as a gradient, even an expanded one.
    if (!gradient.is_cpu() && gradient.spec().is_dense() && (gradient.is_floating_point() || gradient.is_complex())) {
      reals.push_back(as_reals(gradient));
    } else {
      gradient.zero_();
    }
  }
  for_each_device(reals, [](TensorList tensors) { ops::foreach_fill(tensors, 0); });
}

void scale_each(TensorList gradients, const Tensor& factor) {
  const NoGradGuard no_grad;
  for_each_device(reals_of(gradients), [&factor](TensorList tensors) {
    const Device device = tensors[0].device();
    ops::foreach_mul(tensors, factor.to(device, /*non_blocking=*/!device.is_cpu()));
  });
}

Tensor unscale_each(TensorList gradients, double inv_scale) {
  const NoGradGuard no_grad;
  Tensor found_any;
  for_each_device(reals_of(gradients), [&](TensorList tensors) {
    const Tensor found = tensors[0].new_zeros({}, kBool);
    ops::foreach_unscale(tensors, found, inv_scale);
    found_any = found_any.defined() ? found_any.logical_or(found.to(found_any.device())) : found;
  });
  return found_any.defined() ? found_any : zeros({}, TensorOptions(kBool).device(kCPU));
}

void backward_unless(const Tensor& loss, TensorList parameters, const Tensor& skip) {
  std::unordered_map<const void*, Tensor> set_aside;
  for (const Tensor& parameter : parameters)
    set_aside[parameter.unsafeGetTensorImpl()] = std::exchange(parameter.mutable_grad(), Tensor());
  loss.backward();
  const NoGradGuard no_grad;
  for_each_device(parameters, [&](TensorList members) {
    std::vector<Tensor> sums;
    std::vector<Tensor> addends;
    std::vector<Tensor> created;
    for (const Tensor& parameter : members) {
      Tensor& sum = parameter.mutable_grad();
      const Tensor addend = std::exchange(sum, set_aside.at(parameter.unsafeGetTensorImpl()));
      if (!addend.defined()) continue;
      if (!sum.defined()) sum = created.emplace_back(empty_like(addend));
      sums.push_back(as_reals(sum));
      addends.push_back(as_reals(addend));
    }
    if (sums.empty()) return;
    zero_each(created);
    // At this rate, plain descent is an addition that the device can skip.
    ops::sgd_step(sums, addends, TensorList(), skip.to(members[0].device()), IntArrayRef(), /*lr=*/-1.0,
                  /*momentum=*/0.0, /*dampening=*/0.0,
                  /*weight_decay=*/0.0, /*nesterov=*/false);
  });
}

Tensor total_norm(TensorList gradients, double p) {
  const NoGradGuard no_grad;
  std::vector<Tensor> reals = gradients.vec();
  for (Tensor& tensor : reals) {
    // Only the Euclidean norm of complex numbers is that of their parts.
    if (tensor.is_complex()) tensor = p == 2 ? view_as_real(tensor) : tensor.abs();
  }
  std::vector<Tensor> norms;
  for_each_device(reals,
                  [&](TensorList tensors) { norms.push_back(ops::foreach_norm(tensors, p).to(reals[0].device())); });
  return ops::foreach_norm(norms.size() == 1 ? norms[0] : cat(norms), p).squeeze();
}

void clip_to_norm(TensorList gradients, const Tensor& norm, double max_norm) {
  // PyTorch adds the same margin, which also avoids a division by zero.
  constexpr double kMargin = 1e-6;
  if (norm.is_cpu() && norm.item<double>() + kMargin <= max_norm) return;
  scale_each(gradients, (wrap_number(max_norm) / (norm + kMargin)).clamp_max(1));
}

}  // namespace wick::nn
