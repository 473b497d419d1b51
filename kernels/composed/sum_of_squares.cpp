#include <wick/ops.h>

#include "kernels/composed/devices.h"
#include "src/common/pieces.h"
#include "src/common/widen.h"

namespace wick::cpu {

void register_sum_of_squares_kernels() {
  ops::sum_of_squares.set_kernel(kCUDA, [](const Tensor& out, const Tensor& self, IntArrayRef dims) {
    write_output(out, sum_pieces(self, dims, [](TensorList pieces) { return widen(pieces[0]).square(); }));
  });
}

}  // namespace wick::cpu
