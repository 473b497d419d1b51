#include "kernels/common/register_families.h"

namespace wick::gpu {

/// See Note [Registering kernels].
void register_kernels() { WICK_KERNEL_FAMILIES }

}  // namespace wick::gpu
