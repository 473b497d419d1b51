#include "kernels/composed/determinant.h"

#include <wick/ops.h>

#include "kernels/composed/devices.h"

namespace wick::cpu {
namespace {

/// The diagonal of U, with the sign changed wherever rows were exchanged.
Tensor signed_pivots(const Tensor& self) {
  const auto [packed, pivots, info] = ops::lu(self);
  const Tensor diagonal = packed.diagonal(0, -2, -1);
  return where(pivots == arange(1, self.size(-1) + 1, pivots.options()), diagonal, -diagonal);
}

void log_determinant_kernel(const Tensor& sign, const Tensor& size, const Tensor& self) {
  const Tensor factors = signed_pivots(self);
  write_output(sign, factors.sgn().prod(-1));
  write_output(size, factors.abs().log_().sum(-1));
}

}  // namespace

void determinant_by_lu(const Tensor& out, const Tensor& self) { write_output(out, signed_pivots(self).prod(-1)); }

void register_determinant_kernels() {
  ops::determinant.set_kernel(kCUDA, determinant_by_lu);
  set_composed_kernel(ops::log_determinant, log_determinant_kernel);
  set_composed_kernel(ops::pseudoinverse,
                      [](const Tensor& out, const Tensor& /*self*/, const Tensor& value) { write_output(out, value); });
}

}  // namespace wick::cpu
