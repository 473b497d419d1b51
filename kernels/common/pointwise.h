#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops.h>

namespace wick {

/// Whether kernels/common/formulas.h lists the operator.
bool is_in_pointwise_table(const Operator& op);

/// The type in which a pointwise kernel computes: float32, float64, int32 or int64.
ScalarType compute_type(const Tensor& out, ArrayRef<const Tensor*> inputs);

/// Call it before anything is written, so that an in-place integer division that fails changes nothing.
void require_nonzero(const Tensor& divisor);

}  // namespace wick
