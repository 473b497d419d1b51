#include "kernels/common/register_families.h"

namespace wick::cpu {

/// See Note [Registering kernels].
void register_kernels() { WICK_KERNEL_FAMILIES }

}  // namespace wick::cpu
