#pragma once

#include <wick/tensor.h>

namespace wick {

/// The distances of the elements from their mean over `dims`, in the dtype that computes.
Tensor centred(const Tensor& self, IntArrayRef dims);

/// The kernel of `var` for any device.
void var_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, double freedom, bool takes_root);

}  // namespace wick
