#pragma once

namespace wick::gpu {

/// Offers `compile` generated kernels and CUDA graphs.
void register_fuser();

}  // namespace wick::gpu
