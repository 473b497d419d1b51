#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "src/core/visit_dtype.h"

#include <cmath>

// A call costs the CPU little, so these kernels apply an operator to each tensor. They write through data(), since the
// dispatcher has bumped the version counters already.

namespace wick::cpu {
namespace {

void foreach_fill_kernel(TensorList tensors, double value) {
  for (const Tensor& tensor : tensors) tensor.data().fill_(value);
}

void foreach_clamp_kernel(TensorList tensors, double min, double max) {
  for (const Tensor& tensor : tensors) tensor.data().clamp_(min, max);
}

void foreach_mul_kernel(TensorList tensors, const Tensor& factor) {
  const double number = *factor.data_ptr<double>();
  if (number == 1) return;
  for (const Tensor& tensor : tensors) tensor.data().mul_(number);
}

void foreach_unscale_kernel(TensorList tensors, const Tensor& found_inf, double inv_scale) {
  bool& is_found = *found_inf.data_ptr<bool>();
  for (const Tensor& tensor : tensors) {
    const Tensor unscaled = tensor.data().mul_(inv_scale);
    // A sum is the quickest test, but finite elements may overflow it.
    is_found = is_found || (!std::isfinite(unscaled.sum().item<double>()) && !unscaled.isfinite().all().item<bool>());
  }
}

void foreach_norm_kernel(const Tensor& out, TensorList tensors, double p) {
  auto* norm = out.data_ptr<double>();
  for (const Tensor& tensor : tensors) *norm++ = tensor.norm(p, widened(tensor.scalar_type())).item<double>();
}

}  // namespace

void register_foreach_kernels() {
  ops::foreach_fill.set_kernel(kCPU, foreach_fill_kernel);
  ops::foreach_clamp.set_kernel(kCPU, foreach_clamp_kernel);
  ops::foreach_mul.set_kernel(kCPU, foreach_mul_kernel);
  ops::foreach_unscale.set_kernel(kCPU, foreach_unscale_kernel);
  ops::foreach_norm.set_kernel(kCPU, foreach_norm_kernel);
}

}  // namespace wick::cpu
