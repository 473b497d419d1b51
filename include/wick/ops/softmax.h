#pragma once

#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Softmax", "");

WICK_DOC("exp(x) / sum(exp(x)) along a dimension, after converting to `dtype` if given.");
WICK_FUNCTION(softmax, ".int", (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(softmax_out, ".int_out",
              (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The logarithm of `softmax`, without its underflow.");
WICK_FUNCTION(log_softmax, ".int", (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(log_softmax_out, ".int_out",
              (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor&);

}  // namespace wick
