#pragma once

#include "src/cuda/communicator.h"

namespace wick::gpu {

/// Null if NCCL cannot be loaded, or if the module was built without its header.
const detail::CollectiveLibrary* nccl_library();

}  // namespace wick::gpu
