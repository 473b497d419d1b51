#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/common/widen.h"

// What operators that are composed of others share.

namespace wick {

/// `result`, or a copy of it, with its dimensions in the same order in memory as those of `model`. Both have one shape.
inline Tensor laid_out_like(const Tensor& result, const Tensor& model) {
  const TensorSpec spec = model.spec().dense_like(result.scalar_type());
  return result.spec().same_layout(spec) ? result : ops::copy(result, spec);
}

/// `input`, or a copy if it shares the storage of `written`. Given an alias, the dispatcher would copy all of `written`
/// to be safe, which costs more.
inline Tensor apart_from(const Tensor& written, const Tensor& input) {
  return input.is_alias_of(written) ? input.clone() : input;
}

/// The tensor, or an undefined one.
inline Tensor or_undefined(const optional<Tensor>& tensor) { return tensor.value_or(Tensor()); }

/// A vector as a view of `rank` dimensions that runs along `dim`.
inline Tensor along(const Tensor& vector, int64_t dim, int64_t rank) {
  Dims sizes(rank, 1);
  sizes[dim] = vector.numel();
  return vector.view(sizes);
}

}  // namespace wick
