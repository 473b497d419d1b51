#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Running sums and products",
            "The elements are first converted to `dtype` if it is given. Otherwise integers and bools give int64.");

WICK_DOC("The running sums along a dimension.");
WICK_FUNCTION(cumsum, "", (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(cumsum_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The running products along a dimension.");
WICK_FUNCTION(cumprod, "", (const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(cumprod_out, ".out",
              (Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The product of all elements, or along a dimension.");
WICK_FUNCTION(prod, "", (const Tensor& self, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(prod, ".dim_int",
              (const Tensor& self, int64_t dim, bool keepdim = false, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(prod_out, ".out", (Tensor& out, const Tensor& self, optional<ScalarType> dtype = nullopt) -> Tensor&);
WICK_FUNCTION(prod_out, ".int_out",
              (Tensor& out, const Tensor& self, int64_t dim, bool keepdim = false, optional<ScalarType> dtype = nullopt)
                  -> Tensor&);

WICK_DOC("The largest value so far along a dimension, and the index at which it last occurred. The dtype is kept.");
WICK_FUNCTION(cummax, "", (const Tensor& self, int64_t dim) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(cummax_out, ".out",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The smallest value so far along a dimension, and the index at which it last occurred. The dtype is kept.");
WICK_FUNCTION(cummin, "", (const Tensor& self, int64_t dim) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(cummin_out, ".out",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("log(cumsum(exp(x))), without its overflow.");
WICK_FUNCTION(logcumsumexp, "", (const Tensor& self, int64_t dim) -> Tensor);
WICK_FUNCTION(logcumsumexp_out, ".out", (Tensor& out, const Tensor& self, int64_t dim) -> Tensor&);

}  // namespace wick

namespace wick::ops {

// A negative `dim` counts from the end, and results are contiguous.

/// Running sums and products, after converting each element to `dtype`. Floats run in float64.
WICK_PRIMITIVE(cumsum, Op<Tensor(const Tensor& self, int64_t dim, ScalarType dtype)>);
WICK_PRIMITIVE(cumprod, Op<Tensor(const Tensor& self, int64_t dim, ScalarType dtype)>);

/// The last of `cumprod`, in a dimension of size 1. The input has at least one element along it.
WICK_PRIMITIVE(prod, Op<Tensor(const Tensor& self, int64_t dim, ScalarType dtype)>);

/// The largest or smallest value so far, or NaN once there is one, and the int64 index at which it last occurred.
WICK_PRIMITIVE(running_extreme, Op<std::tuple<Tensor, Tensor>(const Tensor& self, int64_t dim, bool largest)>);

/// The logarithms of the running sums of the exponentials.
WICK_PRIMITIVE(logcumsumexp, Op<Tensor(const Tensor& self, int64_t dim)>);

}  // namespace wick::ops
