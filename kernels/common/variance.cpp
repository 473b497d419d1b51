#include "kernels/common/variance.h"

#include "src/common/centred.h"
#include "src/common/pieces.h"
#include "src/common/reduction.h"

namespace wick {
namespace {

/// Of the deviations from the mean. A large tensor is centred twice as in `centred`, but piece by piece.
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

void var_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, double freedom, bool takes_root) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  for_each_piece({self, out.data()}, reduced_flags(self.sizes().size(), dims), [&](TensorList pieces) {
    const Tensor variance = sum_of_squares(pieces[0], dims).div_(freedom);
    pieces[1].copy_(takes_root ? variance.sqrt_() : variance);
  });
}

}  // namespace wick
