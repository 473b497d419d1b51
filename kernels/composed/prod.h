#pragma once

#include <wick/tensor.h>

namespace wick::cpu {

/// `ops::prod` by running products, which take the factors in their order.
void prod_by_scans(const Tensor& out, const Tensor& self, int64_t dim, ScalarType dtype);

}  // namespace wick::cpu
