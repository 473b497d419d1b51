#pragma once

#include <wick/dispatch/op.h>

namespace wick::ops {

/// `self` with the distinct `dims`, which are not negative, reversed. The result's dimensions lie in memory in the
/// order that those of `self` do.
extern WICK_API Op<Tensor(const Tensor& self, IntArrayRef dims)> flip;

/// The matrices in `self`, with zeros except where column - row is from `lowest` to `highest`. Both of those are from
/// -rows to columns.
extern WICK_API Op<Tensor(const Tensor& self, int64_t lowest, int64_t highest)> band;

/// What lies beyond the ends of a dimension: its mirror image without the end itself, the end, or the other end.
enum class Border : int8_t { Reflect, Replicate, Wrap };

/// Extends each dimension by its amounts in `before` and `after`. A negative amount cuts, once the other end has been
/// extended. No amount reaches past one image of the dimension, unless the border replicates.
extern WICK_API
    Op<Tensor(const Tensor& self, IntArrayRef before, IntArrayRef after, Border border, MemoryFormat format)>
        pad;

}  // namespace wick::ops
