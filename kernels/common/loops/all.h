#pragma once

#include "kernels/common/loops/bags.h"
#include "kernels/common/loops/complex.h"
#include "kernels/common/loops/counts.h"
#include "kernels/common/loops/ctc.h"
#include "kernels/common/loops/distances.h"
#include "kernels/common/loops/extremes.h"
#include "kernels/common/loops/grid_sampler.h"
#include "kernels/common/loops/quantize.h"

namespace wick::loops {

/// See Note [Shared loops].
template <class Loops>
void register_all() {
  Loops::template set_kernel<bag_sum_kernel<Loops>>(ops::bag_sum);
  Loops::template set_kernel<bag_argmax_kernel<Loops>>(ops::bag_argmax);
  Loops::template set_kernel<complex_kernel<Loops>>(ops::complex);
  Loops::template set_kernel<conj_kernel<Loops>>(ops::conj);
  Loops::template set_kernel<magnitude_kernel<Loops>>(ops::magnitude);
  Loops::template set_complex_kernel<arithmetic_kernel<Loops, false>>(ops::mul);
  Loops::template set_complex_kernel<arithmetic_kernel<Loops, true>>(ops::div);
  Loops::template set_kernel<random_counts_kernel<Loops>>(ops::random_counts);
  Loops::template set_kernel<ctc_kernel<Loops>>(ops::ctc);
  Loops::template set_kernel<ctc_backward_kernel<Loops>>(ops::ctc_backward);
  Loops::template set_kernel<distances_kernel<Loops>>(ops::distances);
  Loops::template set_kernel<distances_backward_kernel<Loops>>(ops::distances_backward);
  Loops::template set_kernel<running_extreme_kernel<Loops>>(ops::running_extreme);
  Loops::template set_kernel<logcumsumexp_kernel<Loops>>(ops::logcumsumexp);
  Loops::template set_kernel<window_argmax_kernel<Loops>>(ops::window_argmax);
  Loops::template set_kernel<grid_sample_kernel<Loops>>(ops::grid_sample);
  Loops::template set_kernel<grid_spread_kernel<Loops>>(ops::grid_spread);
  Loops::template set_kernel<grid_slopes_kernel<Loops>>(ops::grid_slopes);
  Loops::template set_kernel<quantize_kernel<Loops>>(ops::quantize_blocks);
  Loops::template set_kernel<dequantize_kernel<Loops>>(ops::dequantize_blocks);
}

}  // namespace wick::loops
