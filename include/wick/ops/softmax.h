#pragma once

#include <wick/tensor.h>

namespace wick {

/// exp(x) / sum(exp(x)) along a dimension, after converting to `dtype` if given.
WICK_API Tensor softmax(const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& softmax_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);

/// The logarithm of `softmax`, without its underflow.
WICK_API Tensor log_softmax(const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& log_softmax_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);

}  // namespace wick
