#include "kernels/common/register_families.h"

namespace wick::cpu::WICK_SIMD {

/// See Note [Registering kernels].
void register_kernels() { WICK_KERNEL_FAMILIES }

}  // namespace wick::cpu::WICK_SIMD
