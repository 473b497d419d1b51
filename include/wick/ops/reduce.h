#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Reductions",
            "An empty list of dimensions means all of them, and `keepdim` keeps the reduced ones with size 1.");

WICK_DOC("The sum, computed in `dtype` if given. Integers and bools sum to int64.");
WICK_FUNCTION(sum, "", (const Tensor& self, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(sum, ".dim_IntList",
              (const Tensor& self, OptionalIntArrayRef dim, bool keepdim = false, optional<ScalarType> dtype = nullopt)
                  -> Tensor);
WICK_FUNCTION(sum_out, ".out", (Tensor& out, const Tensor& self, optional<ScalarType> dtype = nullopt) -> Tensor&);
WICK_FUNCTION(sum_out, ".IntList_out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The mean of floating values. The mean of no values is NaN.");
WICK_FUNCTION(mean, "", (const Tensor& self, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(mean, ".dim",
              (const Tensor& self, OptionalIntArrayRef dim, bool keepdim = false, optional<ScalarType> dtype = nullopt)
                  -> Tensor);
WICK_FUNCTION(mean_out, ".dtype_out",
              (Tensor& out, const Tensor& self, optional<ScalarType> dtype = nullopt) -> Tensor&);
WICK_FUNCTION(mean_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The largest value, or NaN if there is one. Ties share the gradient.");
WICK_FUNCTION(amax, "", (const Tensor& self, IntArrayRef dim = {}, bool keepdim = false) -> Tensor);
WICK_FUNCTION(amax_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef dim = {}, bool keepdim = false) -> Tensor&);

WICK_DOC("The smallest value, or NaN if there is one. Ties share the gradient.");
WICK_FUNCTION(amin, "", (const Tensor& self, IntArrayRef dim = {}, bool keepdim = false) -> Tensor);
WICK_FUNCTION(amin_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef dim = {}, bool keepdim = false) -> Tensor&);

WICK_DOC(
    "The largest of all elements. With `dim`, the largest values along it and the first index of each, which gets the "
    "whole gradient.");
WICK_FUNCTION(max, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(max_out, ".unary_out", (Tensor& out, const Tensor& self) -> Tensor&);
WICK_FUNCTION(max, ".dim", (const Tensor& self, int64_t dim, bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(max_out, ".dim_max",
              (Tensor& max, Tensor& max_values, const Tensor& self, int64_t dim, bool keepdim = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC(
    "The smallest of all elements. With `dim`, the smallest values along it and the first index of each, which gets "
    "the whole gradient.");
WICK_FUNCTION(min, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(min_out, ".unary_out", (Tensor& out, const Tensor& self) -> Tensor&);
WICK_FUNCTION(min, ".dim", (const Tensor& self, int64_t dim, bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(min_out, ".dim_min",
              (Tensor& min, Tensor& min_indices, const Tensor& self, int64_t dim, bool keepdim = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The first index of the largest value along a dimension, or in the flattened tensor.");
WICK_FUNCTION(argmax, "", (const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false) -> Tensor);
WICK_FUNCTION(argmax_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false) -> Tensor&);

WICK_DOC("The first index of the smallest value along a dimension, or in the flattened tensor.");
WICK_FUNCTION(argmin, "", (const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false) -> Tensor);
WICK_FUNCTION(argmin_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false) -> Tensor&);

WICK_DOC("Whether all elements are non-zero. Here an empty list of dimensions reduces none, and a missing one all.");
WICK_FUNCTION(all, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(all, ".dim", (const Tensor& self, int64_t dim, bool keepdim = false) -> Tensor);
WICK_FUNCTION(all, ".dims",
              (const Tensor& self, OptionalIntArrayRef dim WICK_DEFAULT(nullopt), bool keepdim = false) -> Tensor);
WICK_FUNCTION(all_out, ".all_out", (Tensor& out, const Tensor& self) -> Tensor&);
WICK_FUNCTION(all_out, ".out", (Tensor& out, const Tensor& self, int64_t dim, bool keepdim = false) -> Tensor&);
WICK_FUNCTION(all_out, ".dims_out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim WICK_DEFAULT(nullopt), bool keepdim = false)
                  -> Tensor&);

WICK_DOC("Whether any element is non-zero. Here an empty list of dimensions reduces none, and a missing one all.");
WICK_FUNCTION(any, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(any, ".dim", (const Tensor& self, int64_t dim, bool keepdim = false) -> Tensor);
WICK_FUNCTION(any, ".dims",
              (const Tensor& self, OptionalIntArrayRef dim WICK_DEFAULT(nullopt), bool keepdim = false) -> Tensor);
WICK_FUNCTION(any_out, ".all_out", (Tensor& out, const Tensor& self) -> Tensor&);
WICK_FUNCTION(any_out, ".out", (Tensor& out, const Tensor& self, int64_t dim, bool keepdim = false) -> Tensor&);
WICK_FUNCTION(any_out, ".dims_out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim WICK_DEFAULT(nullopt), bool keepdim = false)
                  -> Tensor&);

WICK_DOC("`sum`, in which NaN counts as zero.");
WICK_FUNCTION(nansum, "",
              (const Tensor& self, OptionalIntArrayRef dim = nullopt, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(nansum_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim = nullopt, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The `mean` of the elements that are not NaN.");
WICK_FUNCTION(nanmean, "",
              (const Tensor& self, OptionalIntArrayRef dim = nullopt, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(nanmean_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim = nullopt, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("`amin` and `amax` together, along `dim` or over all elements.");
WICK_FUNCTION(aminmax, "",
              (const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(aminmax_out, ".out",
              (Tensor& min, Tensor& max, const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false)
                  -> std::tuple<Tensor&, Tensor&>);

}  // namespace wick

namespace wick::ops {

// An empty list of dimensions means all of them, and a negative one counts from the end. Results are contiguous.

using AccumulatingOp = Op<Tensor(const Tensor& self, IntArrayRef dims, bool keepdim, ScalarType dtype)>;
using ReducingOp = Op<Tensor(const Tensor& self, IntArrayRef dims, bool keepdim)>;
using SelectingOp = Op<std::tuple<Tensor, Tensor>(const Tensor& self, int64_t dim, bool keepdim)>;
using LocatingOp = Op<Tensor(const Tensor& self, int64_t dim, bool keepdim)>;

/// The sum of those elements of a floating tensor that are not NaN.
WICK_PRIMITIVE(nansum, AccumulatingOp);
/// The sum or the mean, after converting each element to `dtype`.
WICK_PRIMITIVE(sum, AccumulatingOp);
WICK_PRIMITIVE(mean, AccumulatingOp);

/// The largest or smallest value, or NaN if there is one.
WICK_PRIMITIVE(amax, ReducingOp);
WICK_PRIMITIVE(amin, ReducingOp);

/// Whether all elements, or any, are non-zero. The result is uint8 for uint8 elements, and otherwise bool.
WICK_PRIMITIVE(all, ReducingOp);
WICK_PRIMITIVE(any, ReducingOp);

/// `amax` or `amin` over one dimension, and the int64 index at which that value first occurs.
WICK_PRIMITIVE(max_dim, SelectingOp);
WICK_PRIMITIVE(min_dim, SelectingOp);

/// Only the indices that `max_dim` and `min_dim` give.
WICK_PRIMITIVE(argmax, LocatingOp);
WICK_PRIMITIVE(argmin, LocatingOp);

/// What `check_range` demands of each element.
enum class Range : int8_t {
  /// From 0 to 1.
  Probability,
  /// At least 0.
  NotNegative,
  /// Above 0 and finite.
  TotalWeight,
};

/// Throws unless every element is in the range.
WICK_PRIMITIVE(check_range, Op<void(const Tensor& self, Range range)>);

}  // namespace wick::ops
