#include "kernels/cpu/simd/kernels.h"

namespace wick::cpu::WICK_SIMD {

void register_loss_kernels() {}

}  // namespace wick::cpu::WICK_SIMD
