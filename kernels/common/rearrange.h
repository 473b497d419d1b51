#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/rearrange.h>

#include "kernels/common/iteration.h"

// Flipping and padding for any device.

namespace wick {

/// The loops that write `out` while they read `self` with negative strides along `dims`.
Iteration flipping_iteration(const Tensor& out, const Tensor& self, IntArrayRef dims);

void pad_kernel(const Tensor& out, const Tensor& self, IntArrayRef before, IntArrayRef after, ops::PadMode pad_mode,
                MemoryFormat format);

}  // namespace wick
