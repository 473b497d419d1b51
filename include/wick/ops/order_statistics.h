#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Medians and quantiles",
            "NaN counts as larger than infinity. An index is the one that a stable sort would give.");

WICK_DOC(
    "The middle element, or the lower of the two, and NaN if there is one. With `dim`, those along it and their "
    "indices.");
WICK_FUNCTION(median, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(median_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);
WICK_FUNCTION(median, ".dim", (const Tensor& self, int64_t dim, bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(median_out, ".dim_values",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim, bool keepdim = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The `median` of the elements that are not NaN.");
WICK_FUNCTION(nanmedian, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(nanmedian_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);
WICK_FUNCTION(nanmedian, ".dim", (const Tensor& self, int64_t dim, bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(nanmedian_out, ".dim_values",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim, bool keepdim = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The `k`-th smallest values along a dimension, counted from 1, and their indices.");
WICK_FUNCTION(kthvalue, "",
              (const Tensor& self, int64_t k, int64_t dim = -1, bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(kthvalue_out, ".values",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t k, int64_t dim = -1, bool keepdim = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The commonest values along a dimension, the smallest of them in a tie, and the last index of each.");
WICK_FUNCTION(mode, "", (const Tensor& self, int64_t dim = -1, bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(mode_out, ".values",
              (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim = -1, bool keepdim = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC(
    "The value below which the share `q` of the elements lies, or NaN if there is one. Several shares give a first "
    "dimension. `interpolation` is \"linear\", \"lower\", \"higher\", \"midpoint\" or \"nearest\".");
WICK_FUNCTION(quantile, "",
              (const Tensor& self, const Tensor& q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor);
WICK_FUNCTION(quantile_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor&);
WICK_FUNCTION(quantile, ".scalar",
              (const Tensor& self, double q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor);
WICK_FUNCTION(quantile_out, ".scalar_out",
              (Tensor& out, const Tensor& self, double q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor&);

WICK_DOC("The `quantile` of the elements that are not NaN.");
WICK_FUNCTION(nanquantile, "",
              (const Tensor& self, const Tensor& q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor);
WICK_FUNCTION(nanquantile_out, ".out",
              (Tensor& out, const Tensor& self, const Tensor& q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor&);
WICK_FUNCTION(nanquantile, ".scalar",
              (const Tensor& self, double q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor);
WICK_FUNCTION(nanquantile_out, ".scalar_out",
              (Tensor& out, const Tensor& self, double q, optional<int64_t> dim = nullopt, bool keepdim = false,
               std::string_view interpolation = "linear") -> Tensor&);

WICK_DOC("The values of `sort` along the first dimension.");
WICK_FUNCTION(msort, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(msort_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

}  // namespace wick

namespace wick::ops {

/// For each row of `self` [rows, length], the int64 position of the element that a stable sort would put at
/// `ranks[row]`. A rank is clamped to the row.
WICK_PRIMITIVE(select_rank, Op<Tensor(const Tensor& self, const Tensor& ranks)>);

}  // namespace wick::ops
