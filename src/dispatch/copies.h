#pragma once

#include <wick/tensor.h>

// What the dispatcher needs from the copy operators. src/ops/copy.cpp defines these functions.

namespace wick {

/// Copies `source` into `target`, which has the same sizes, and casts the elements to the target's dtype.
void copy_staged_result(const Tensor& target, const Tensor& source);

/// Gives the operator `transfer` a kernel for a device type. The kernel calls that backend's `copy`.
void register_transfer_kernel(DeviceType type);

}  // namespace wick
