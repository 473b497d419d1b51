#pragma once

#include <wick/core/function_ref.h>
#include <wick/primitives/rearrange.h>

#include "kernels/common/iteration.h"

// Flipping and padding for any device.

namespace wick {

/// The loops that read `self` backward along `dims`, by negative strides, while they write `out`.
Iteration flipping_iteration(const Tensor& out, const Tensor& self, IntArrayRef dims);

/// Calls `visit(padded part, original part, dims)` for boxes that cover `padded`. Each holds the original's part,
/// flipped along `dims` and broadcast.
void for_each_padded_part(const Tensor& padded, const Tensor& original, IntArrayRef before, IntArrayRef after,
                          ops::Border border, FunctionRef<void(const Tensor&, const Tensor&, IntArrayRef)> visit);

void pad_kernel(const Tensor& out, const Tensor& self, IntArrayRef before, IntArrayRef after, ops::Border border,
                MemoryFormat format);

}  // namespace wick
