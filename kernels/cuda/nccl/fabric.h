#pragma once

#include "src/dispatch/fabric.h"

namespace wick::gpu {

/// Null if NCCL cannot be loaded, or if the module was built without its header.
const detail::Fabric* nccl_fabric();

}  // namespace wick::gpu
