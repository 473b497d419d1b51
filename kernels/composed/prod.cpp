#include "kernels/composed/prod.h"

#include <wick/ops.h>

#include "kernels/composed/devices.h"
#include "src/common/pieces.h"
#include "src/common/reduction.h"

namespace wick::cpu {
namespace {

/// The products along a dimension, which is kept. Long lines are taken a stretch at a time.
Tensor line_products(const Tensor& lines, int64_t dim, ScalarType dtype) {
  const int64_t length = lines.size(dim);
  const int64_t stretch =
      std::max<int64_t>(piece_size(lines.device()) / std::max<int64_t>(lines.numel() / length, 1), 1);
  if (length <= stretch) return ops::cumprod(lines, dim, dtype).narrow(dim, -1, 1).clone(MemoryFormat::Contiguous);
  const ScalarType running = isFloatingType(dtype) ? kDouble : dtype;
  Tensor products = ones_like(lines.narrow(dim, 0, 1), running);
  for (const Tensor& factors : lines.split(stretch, dim))
    products = ops::cumprod(cat({products, factors.to(dtype)}, dim), dim, running).narrow(dim, -1, 1).clone();
  return products.to(dtype, /*non_blocking=*/false, /*copy=*/true, MemoryFormat::Contiguous);
}

}  // namespace

void prod_by_scans(const Tensor& out, const Tensor& self, int64_t dim, ScalarType dtype) {
  write_output(out, map_pieces(self, reduced_flags(self.sizes().size(), dim),
                               [&](TensorList lines) { return line_products(lines[0], dim, dtype); }));
}

void register_prod_kernels() {
  ops::prod.set_kernel(kCUDA, prod_by_scans);
  set_composed_complex_kernel(ops::prod, prod_by_scans);
}

}  // namespace wick::cpu
