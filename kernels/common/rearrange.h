#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/rearrange.h>

#include "kernels/common/iteration.h"

namespace wick {

/// The loops that write `out` while they read `self` with negative strides along `dims`.
Iteration flipping_iteration(const Tensor& out, const Tensor& self, IntArrayRef dims);

/// `ops::pad` as a copy of each part. It suits any device and any strides.
void pad_by_parts(const Tensor& out, const Tensor& self, IntArrayRef before, IntArrayRef after, ops::PadMode pad_mode,
                  MemoryFormat format);

}  // namespace wick
