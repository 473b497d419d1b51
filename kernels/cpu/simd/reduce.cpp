#include "kernels/cpu/simd/kernels.h"

namespace wick::cpu::WICK_SIMD {

void register_reduce_kernels() {}

}  // namespace wick::cpu::WICK_SIMD
