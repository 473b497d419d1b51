#pragma once

#include <wick/tensor.h>

namespace wick {

/// `self` where the bool `condition` holds and `other` elsewhere, all three broadcast together.
WICK_API Tensor where(const Tensor& condition, const Tensor& self, const Tensor& other);
WICK_API Tensor where(const Tensor& condition, const Tensor& self, const Scalar& other);
WICK_API Tensor where(const Tensor& condition, const Scalar& self, const Tensor& other);
WICK_API Tensor where(const Tensor& condition, const Scalar& self, const Scalar& other);
WICK_API Tensor& where_out(Tensor& out, const Tensor& condition, const Tensor& self, const Tensor& other);

}  // namespace wick
