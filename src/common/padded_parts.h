#pragma once

#include <wick/core/function_ref.h>
#include <wick/dispatch/op.h>
#include <wick/ops/rearrange.h>

namespace wick {

/// Cuts a padded tensor into boxes, and calls `visit(padded part, original part, dims)` for each. The padded part holds
/// the elements of the original part, flipped along `dims` and broadcast. Margins of zeros are not visited.
WICK_API void for_each_padded_part(const Tensor& padded, const Tensor& original, IntArrayRef before, IntArrayRef after,
                                   ops::PadMode pad_mode,
                                   FunctionRef<void(const Tensor&, const Tensor&, IntArrayRef)> visit);

}  // namespace wick
