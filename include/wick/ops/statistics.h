#pragma once

#include <wick/tensor.h>

// Reductions that are made of others. No dimensions means all of them, and `keepdim` keeps the reduced ones.

namespace wick {

/// The sum of squared deviations from the mean, over their number less `correction`. That is 1 by default and if
/// `unbiased`, and otherwise 0. A lone integer is a dimension.
WICK_API Tensor var(const Tensor& self, OptionalIntArrayRef dims = nullopt,
                    const optional<Scalar>& correction = nullopt, bool keepdim = false);
WICK_API Tensor var(const Tensor& self, OptionalIntArrayRef dims, bool unbiased, bool keepdim = false);
WICK_API Tensor& var_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims = nullopt,
                         const optional<Scalar>& correction = nullopt, bool keepdim = false);
WICK_API Tensor& var_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, bool unbiased,
                         bool keepdim = false);
template <std::same_as<bool> Bool>
Tensor var(const Tensor& self, Bool unbiased) {
  return var(self, nullopt, unbiased);
}

/// The square root of `var`.
WICK_API Tensor std(const Tensor& self, OptionalIntArrayRef dims = nullopt,
                    const optional<Scalar>& correction = nullopt, bool keepdim = false);
WICK_API Tensor std(const Tensor& self, OptionalIntArrayRef dims, bool unbiased, bool keepdim = false);
WICK_API Tensor& std_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims = nullopt,
                         const optional<Scalar>& correction = nullopt, bool keepdim = false);
WICK_API Tensor& std_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims, bool unbiased,
                         bool keepdim = false);
template <std::same_as<bool> Bool>
Tensor std(const Tensor& self, Bool unbiased) {
  return std(self, nullopt, unbiased);
}

/// `var` and `mean`.
WICK_API std::tuple<Tensor, Tensor> var_mean(const Tensor& self, OptionalIntArrayRef dims = nullopt,
                                             const optional<Scalar>& correction = nullopt, bool keepdim = false);
WICK_API std::tuple<Tensor, Tensor> var_mean(const Tensor& self, OptionalIntArrayRef dims, bool unbiased,
                                             bool keepdim = false);
WICK_API std::tuple<Tensor&, Tensor&> var_mean_out(Tensor& variance, Tensor& mean, const Tensor& self,
                                                   OptionalIntArrayRef dims = nullopt,
                                                   const optional<Scalar>& correction = nullopt, bool keepdim = false);
template <std::same_as<bool> Bool>
std::tuple<Tensor, Tensor> var_mean(const Tensor& self, Bool unbiased) {
  return var_mean(self, nullopt, unbiased);
}

/// sum(|x|^p)^(1 / p), with `p` 2 by default. A `p` of 0 counts the non-zeros, and an infinite one picks an extreme.
WICK_API Tensor norm(const Tensor& self, const Scalar& p = 2);
WICK_API Tensor norm(const Tensor& self, const optional<Scalar>& p, ScalarType dtype);
WICK_API Tensor norm(const Tensor& self, const optional<Scalar>& p, IntArrayRef dims, bool keepdim = false,
                     optional<ScalarType> dtype = nullopt);
WICK_API Tensor& norm_out(Tensor& out, const Tensor& self, const Scalar& p = 2);
WICK_API Tensor& norm_out(Tensor& out, const Tensor& self, const optional<Scalar>& p, ScalarType dtype);
WICK_API Tensor& norm_out(Tensor& out, const Tensor& self, const optional<Scalar>& p, IntArrayRef dims,
                          bool keepdim = false, optional<ScalarType> dtype = nullopt);

/// The cosine of the angle between vectors along `dim`, whose lengths count as at least `eps`.
WICK_API Tensor cosine_similarity(const Tensor& x1, const Tensor& x2, int64_t dim = 1, double eps = 1e-8);

/// log(sum(exp(x))), without its overflow.
WICK_API Tensor logsumexp(const Tensor& self, IntArrayRef dims, bool keepdim = false);
WICK_API Tensor& logsumexp_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim = false);

/// The number of non-zero elements.
WICK_API Tensor count_nonzero(const Tensor& self, OptionalIntArrayRef dims = nullopt);
WICK_API Tensor& count_nonzero_out(Tensor& out, const Tensor& self, OptionalIntArrayRef dims = nullopt);

}  // namespace wick
