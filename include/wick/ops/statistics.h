#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY(
    "Statistics",
    "An empty or missing list of dimensions means all of them, and `keepdim` keeps the reduced ones with size 1.");

WICK_DOC(
    "The variance: the sum of squared deviations from the mean, divided by their number less `correction`. That is 1 "
    "by default and if `unbiased`, and otherwise 0. A lone integer after `self` is a dimension.");
WICK_FUNCTION(var, ".correction",
              (const Tensor& self, OptionalIntArrayRef dim = nullopt, const optional<Scalar>& correction = nullopt,
               bool keepdim = false) -> Tensor);
WICK_FUNCTION(var, ".dim",
              (const Tensor& self, OptionalIntArrayRef dim, bool unbiased WICK_DEFAULT(true), bool keepdim = false)
                  -> Tensor);
WICK_FUNCTION(var_out, ".correction_out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim = nullopt,
               const optional<Scalar>& correction = nullopt, bool keepdim = false) -> Tensor&);
WICK_FUNCTION(var_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim, bool unbiased WICK_DEFAULT(true),
               bool keepdim = false) -> Tensor&);

WICK_DOC("The standard deviation, which is the square root of `var`.");
WICK_FUNCTION(std, ".correction",
              (const Tensor& self, OptionalIntArrayRef dim = nullopt, const optional<Scalar>& correction = nullopt,
               bool keepdim = false) -> Tensor);
WICK_FUNCTION(std, ".dim",
              (const Tensor& self, OptionalIntArrayRef dim, bool unbiased WICK_DEFAULT(true), bool keepdim = false)
                  -> Tensor);
WICK_FUNCTION(std_out, ".correction_out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim = nullopt,
               const optional<Scalar>& correction = nullopt, bool keepdim = false) -> Tensor&);
WICK_FUNCTION(std_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef dim, bool unbiased WICK_DEFAULT(true),
               bool keepdim = false) -> Tensor&);

WICK_DOC("`var` and `mean` together.");
WICK_FUNCTION(var_mean, ".correction",
              (const Tensor& self, OptionalIntArrayRef dim = nullopt, const optional<Scalar>& correction = nullopt,
               bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(var_mean, ".dim",
              (const Tensor& self, OptionalIntArrayRef dim, bool unbiased WICK_DEFAULT(true), bool keepdim = false)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(var_mean_out, ".correction_out",
              (Tensor& out0, Tensor& out1, const Tensor& self, OptionalIntArrayRef dim = nullopt,
               const optional<Scalar>& correction = nullopt, bool keepdim = false) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC(
    "sum(|x|^p)^(1 / p), with `p` 2 by default. A `p` of 0 counts the non-zeros, and an infinite one picks an "
    "extreme.");
WICK_FUNCTION(norm, ".Scalar", (const Tensor& self, const Scalar& p = 2) -> Tensor);
WICK_FUNCTION(norm, ".ScalarOpt_dtype", (const Tensor& self, const optional<Scalar>& p, ScalarType dtype) -> Tensor);
WICK_FUNCTION(norm, ".ScalarOpt_dim",
              (const Tensor& self, const optional<Scalar>& p, IntArrayRef dim, bool keepdim = false) -> Tensor);
WICK_FUNCTION(norm, ".ScalarOpt_dim_dtype",
              (const Tensor& self, const optional<Scalar>& p, IntArrayRef dim, bool keepdim, ScalarType dtype)
                  -> Tensor);
WICK_FUNCTION(norm_out, ".Scalar_out", (Tensor& out, const Tensor& self, const Scalar& p = 2) -> Tensor&);
WICK_FUNCTION(norm_out, ".ScalarOpt_dtype_out",
              (Tensor& out, const Tensor& self, const optional<Scalar>& p, ScalarType dtype) -> Tensor&);
WICK_FUNCTION(norm_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Scalar>& p, IntArrayRef dim, bool keepdim = false)
                  -> Tensor&);
WICK_FUNCTION(norm_out, ".dtype_out",
              (Tensor& out, const Tensor& self, const optional<Scalar>& p, IntArrayRef dim, bool keepdim,
               ScalarType dtype) -> Tensor&);

WICK_DOC("The cosine of the angle between vectors along `dim`, whose lengths count as at least `eps`.");
WICK_FUNCTION(cosine_similarity, "",
              (const Tensor& x1, const Tensor& x2, int64_t dim = 1, double eps = 1e-8) -> Tensor);

WICK_DOC("log(sum(exp(x))), without its overflow.");
WICK_FUNCTION(logsumexp, "", (const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor);
WICK_FUNCTION(logsumexp_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor&);

WICK_DOC("The number of non-zero elements.");
WICK_FUNCTION(count_nonzero, ".dim_IntList", (const Tensor& self, IntArrayRef dim) -> Tensor);
WICK_FUNCTION(count_nonzero_out, ".dim_IntList_out", (Tensor& out, const Tensor& self, IntArrayRef dim) -> Tensor&);

// With these overloads in plain sight, `var(x, 0)` would read the 0 as `unbiased`, and `count_nonzero(x, 0)` would be
// ambiguous. C++ programs reach them through the templates below.
namespace detail {

WICK_FUNCTION(var, "", (const Tensor& self, bool unbiased = true) -> Tensor);
WICK_FUNCTION(std, "", (const Tensor& self, bool unbiased = true) -> Tensor);
WICK_FUNCTION(var_mean, "", (const Tensor& self, bool unbiased = true) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(count_nonzero, "", (const Tensor& self, optional<int64_t> dim = nullopt) -> Tensor);
WICK_FUNCTION(count_nonzero_out, ".out", (Tensor& out, const Tensor& self, optional<int64_t> dim = nullopt) -> Tensor&);

}  // namespace detail

template <std::same_as<bool> Bool>
Tensor var(const Tensor& self, Bool unbiased) {
  return detail::var(self, unbiased);
}
template <std::same_as<bool> Bool>
Tensor std(const Tensor& self, Bool unbiased) {
  return detail::std(self, unbiased);
}
template <std::same_as<bool> Bool>
std::tuple<Tensor, Tensor> var_mean(const Tensor& self, Bool unbiased) {
  return detail::var_mean(self, unbiased);
}
template <class = void>
Tensor count_nonzero(const Tensor& self, optional<int64_t> dim = nullopt) {
  return detail::count_nonzero(self, dim);
}
template <class = void>
Tensor& count_nonzero_out(Tensor& out, const Tensor& self, optional<int64_t> dim = nullopt) {
  return detail::count_nonzero_out(out, self, dim);
}

WICK_DOC("`std` and `mean` together.");
WICK_FUNCTION(std_mean, ".correction",
              (const Tensor& self, OptionalIntArrayRef dim = nullopt, const optional<Scalar>& correction = nullopt,
               bool keepdim = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(std_mean_out, ".correction_out",
              (Tensor& out0, Tensor& out1, const Tensor& self, OptionalIntArrayRef dim = nullopt,
               const optional<Scalar>& correction = nullopt, bool keepdim = false) -> std::tuple<Tensor&, Tensor&>);
WICK_FUNCTION(std_mean, ".dim",
              (const Tensor& self, OptionalIntArrayRef dim, bool unbiased WICK_DEFAULT(true), bool keepdim = false)
                  -> std::tuple<Tensor, Tensor>);
namespace detail {
WICK_FUNCTION(std_mean, "", (const Tensor& self, bool unbiased WICK_DEFAULT(true)) -> std::tuple<Tensor, Tensor>);
}  // namespace detail
template <std::same_as<bool> Bool>
std::tuple<Tensor, Tensor> std_mean(const Tensor& self, Bool unbiased) {
  return detail::std_mean(self, unbiased);
}

WICK_DOC(
    "The covariances of the variables in the rows of `self`. Each column is an observation, which occurs `fweights` "
    "times and has the importance `aweights`.");
WICK_FUNCTION(cov, "",
              (const Tensor& self, int64_t correction = 1, const optional<Tensor>& fweights = nullopt,
               const optional<Tensor>& aweights = nullopt) -> Tensor);

WICK_DOC("The correlations of the variables in the rows of `self`.");
WICK_FUNCTION(corrcoef, "", (const Tensor& self) -> Tensor);

}  // namespace wick

namespace wick::ops {

// `dims` has the meaning that it has for `ops::sum`, and the result is contiguous.

/// The sum of the squares, in the dtype that `self` is computed in. The reduced dimensions are kept.
WICK_PRIMITIVE(sum_of_squares, Op<Tensor(const Tensor& self, IntArrayRef dims)>);

/// The sum of the squared deviations from the mean, divided by the degrees of `freedom`. With `takes_root`, it is the
/// square root of that. The reduced dimensions are kept.
WICK_PRIMITIVE(var, Op<Tensor(const Tensor& self, IntArrayRef dims, double freedom, bool takes_root)>);

}  // namespace wick::ops
