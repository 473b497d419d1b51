#include "kernels/common/variance.h"

#include "kernels/common/pieces.h"
#include "kernels/common/reduction.h"
#include "src/core/visit_dtype.h"

// A mean is rounded, which matters where it dwarfs the spread. So the distances from it are centred once more.

namespace wick {
namespace {

Tensor wide_mean(const Tensor& self, IntArrayRef dims) { return self.mean(dims, true, widened(self.scalar_type())); }

Tensor sum_of_squares(const Tensor& lines, IntArrayRef dims) {
  if (lines.numel() <= piece_size(lines.device())) return centred(lines, dims).square_().sum(dims, true);
  const Tensor mean = wide_mean(lines, dims);
  const Tensor shift = sum_pieces({lines, mean}, dims, [](TensorList pieces) {
                         return pieces[0].sub(pieces[1]);
                       }).div_(term_count(lines.sizes(), dims));
  return sum_pieces({lines, mean, shift}, dims,
                    [](TensorList pieces) { return pieces[0].sub(pieces[1]).sub_(pieces[2]).square_(); });
}

}  // namespace

Tensor centred(const Tensor& self, IntArrayRef dims) {
  const Tensor distances = self.sub(wide_mean(self.detach(), dims));
  return distances.sub_(distances.mean(dims, true));
}

void var_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, double freedom, bool takes_root) {
  // Through data(), since the dispatcher has counted this write.
  for_each_piece({self, out.data()}, reduced_flags(self.sizes().size(), dims), [&](TensorList pieces) {
    const Tensor variance = sum_of_squares(pieces[0], dims).div_(freedom);
    pieces[1].copy_(takes_root ? variance.sqrt_() : variance);
  });
}

}  // namespace wick
