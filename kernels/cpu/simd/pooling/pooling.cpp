#include "kernels/cpu/simd/pooling/pooling.h"

#include "kernels/cpu/simd/kernels.h"

namespace wick::cpu::WICK_SIMD {

void register_pooling_kernels() {
  register_average_pooling_kernels();
  register_max_pooling_kernels();
}

}  // namespace wick::cpu::WICK_SIMD
