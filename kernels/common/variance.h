#pragma once

#include <wick/tensor.h>

namespace wick {

/// The kernel of `var` for any device.
void var_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, double freedom, bool takes_root);

}  // namespace wick
