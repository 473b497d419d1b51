#include "kernels/cpu/simd/kernels.h"

namespace wick::cpu::WICK_SIMD {

void register_optimizer_kernels() {}

}  // namespace wick::cpu::WICK_SIMD
