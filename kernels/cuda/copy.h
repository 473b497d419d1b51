#pragma once

#include <wick/tensor.h>

namespace wick::gpu {

/// The source broadcasts to the target, and may be a 0-dim tensor on the CPU.
struct TensorCopy {
  Tensor to;
  Tensor from;
};

/// Makes copies that do not depend on each other. Those between floats of up to 32 bits share launches.
void copy_all(ArrayRef<TensorCopy> copies);

}  // namespace wick::gpu
