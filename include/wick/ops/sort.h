#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Sorting", "NaN counts as larger than infinity, and equal elements always keep their order.");

WICK_DOC("The values in order along a dimension, and the index that each came from.");
WICK_FUNCTION(sort, "", (const Tensor& self, int64_t dim = -1, bool descending = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(sort, ".stable",
              (const Tensor& self, optional<bool> stable, int64_t dim = -1, bool descending = false)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(sort_out, ".values",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim = -1, bool descending = false)
                  -> std::tuple<Tensor&, Tensor&>);
WICK_FUNCTION(sort_out, ".values_stable",
              (Tensor& values, Tensor& indices, const Tensor& self, optional<bool> stable, int64_t dim = -1,
               bool descending = false) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The indices that `sort` gives.");
WICK_FUNCTION(argsort, "", (const Tensor& self, int64_t dim = -1, bool descending = false) -> Tensor);
WICK_FUNCTION(argsort_out, ".stable_out",
              (Tensor& out, const Tensor& self, bool stable, int64_t dim = -1, bool descending = false) -> Tensor&);

WICK_DOC("The `k` largest or smallest values along a dimension, in order, and the index that each came from.");
WICK_FUNCTION(topk, "",
              (const Tensor& self, int64_t k, int64_t dim = -1, bool largest = true, bool sorted = true)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(topk_out, ".values",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t k, int64_t dim = -1, bool largest = true,
               bool sorted = true) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC(
    "For each value, the first position (or with `right`, the last) at which it could join the last dimension of "
    "`sorted_sequence`. `side` is \"left\" or \"right\". `sorter` is the `argsort` of a sequence that is not in "
    "order.");
WICK_FUNCTION(searchsorted, ".Tensor",
              (const Tensor& sorted_sequence, const Tensor& self, bool out_int32 = false, bool right = false,
               optional<std::string_view> side = nullopt, const optional<Tensor>& sorter = nullopt) -> Tensor);
WICK_FUNCTION(searchsorted, ".Scalar",
              (const Tensor& sorted_sequence, const Scalar& self, bool out_int32 = false, bool right = false,
               optional<std::string_view> side = nullopt, const optional<Tensor>& sorter = nullopt) -> Tensor);
WICK_FUNCTION(searchsorted_out, ".Tensor_out",
              (Tensor& out, const Tensor& sorted_sequence, const Tensor& self, bool out_int32 = false,
               bool right = false, optional<std::string_view> side = nullopt, const optional<Tensor>& sorter = nullopt)
                  -> Tensor&);
WICK_FUNCTION(searchsorted_out, ".Scalar_out",
              (Tensor& out, const Tensor& sorted_sequence, const Scalar& self, bool out_int32 = false,
               bool right = false, optional<std::string_view> side = nullopt, const optional<Tensor>& sorter = nullopt)
                  -> Tensor&);

// With this overload in plain sight, `argsort(x, 0)` would be ambiguous. C++ programs reach it through the template
// below.
namespace detail {

WICK_FUNCTION(argsort, ".stable",
              (const Tensor& self, bool stable, int64_t dim = -1, bool descending = false) -> Tensor);

}  // namespace detail

template <std::same_as<bool> Bool>
Tensor argsort(const Tensor& self, Bool stable, int64_t dim = -1, bool descending = false) {
  return detail::argsort(self, stable, dim, descending);
}

}  // namespace wick

namespace wick::ops {

// NaN counts as larger than infinity.

/// The first `count` values of a stable sort along `dim`, which is not negative, and their int64 indices.
WICK_PRIMITIVE(sort, Op<std::tuple<Tensor, Tensor>(const Tensor& self, int64_t dim, bool descending, int64_t count)>);

/// For each value, how many elements of its row of `sorted` are less than it or, if `right`, not greater. Both have one
/// dtype, and `sorted` is a vector or has the sizes of `values` up to the last dimension.
WICK_PRIMITIVE(searchsorted, Op<Tensor(const Tensor& sorted, const Tensor& values, bool right)>);

}  // namespace wick::ops
