#pragma once

#include <wick/tensor.h>

// The elements are first converted to `dtype` if it is given. Otherwise integers and bools give int64.

namespace wick {

/// The running sums along a dimension.
WICK_API Tensor cumsum(const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& cumsum_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);

/// The running products along a dimension.
WICK_API Tensor cumprod(const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& cumprod_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt);

/// The product of all elements, or along a dimension.
WICK_API Tensor prod(const Tensor& self, optional<ScalarType> dtype = nullopt);
WICK_API Tensor prod(const Tensor& self, int64_t dim, bool keepdim = false, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& prod_out(Tensor& out, const Tensor& self, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& prod_out(Tensor& out, const Tensor& self, int64_t dim, bool keepdim = false,
                          optional<ScalarType> dtype = nullopt);

}  // namespace wick
