#pragma once

#include <wick/tensor.h>

namespace wick::cpu {

/// `ops::determinant` as the product of the pivots of `ops::lu`.
void determinant_by_lu(const Tensor& out, const Tensor& self);

}  // namespace wick::cpu
