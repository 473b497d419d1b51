#pragma once

#include <wick/tensor.h>

// Reductions. An empty list of dimensions means all of them, and `keepdim` keeps the reduced ones with size 1.

namespace wick {

/// The sum, computed in `dtype` if given. Integers and bools sum to int64.
WICK_API Tensor sum(const Tensor& self, optional<ScalarType> dtype = nullopt);
WICK_API Tensor sum(const Tensor& self, IntArrayRef dims, bool keepdim = false, optional<ScalarType> dtype = nullopt);
template <detail::MaybeDims Dimensions>
Tensor sum(const Tensor& self, const Dimensions& dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) {
  return self.sum(dims, keepdim, dtype);
}
WICK_API Tensor& sum_out(Tensor& out, const Tensor& self, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& sum_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim = false,
                         optional<ScalarType> dtype = nullopt);

/// The mean of floating values. That of nothing is NaN.
WICK_API Tensor mean(const Tensor& self, optional<ScalarType> dtype = nullopt);
WICK_API Tensor mean(const Tensor& self, IntArrayRef dims, bool keepdim = false, optional<ScalarType> dtype = nullopt);
template <detail::MaybeDims Dimensions>
Tensor mean(const Tensor& self, const Dimensions& dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) {
  return self.mean(dims, keepdim, dtype);
}
WICK_API Tensor& mean_out(Tensor& out, const Tensor& self, optional<ScalarType> dtype = nullopt);
WICK_API Tensor& mean_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim = false,
                          optional<ScalarType> dtype = nullopt);

/// The largest or smallest value, or NaN if there is one. Ties share the gradient.
WICK_API Tensor amax(const Tensor& self, IntArrayRef dims = {}, bool keepdim = false);
WICK_API Tensor amin(const Tensor& self, IntArrayRef dims = {}, bool keepdim = false);
WICK_API Tensor& amax_out(Tensor& out, const Tensor& self, IntArrayRef dims = {}, bool keepdim = false);
WICK_API Tensor& amin_out(Tensor& out, const Tensor& self, IntArrayRef dims = {}, bool keepdim = false);
WICK_API Tensor max(const Tensor& self);
WICK_API Tensor min(const Tensor& self);
WICK_API Tensor& max_out(Tensor& out, const Tensor& self);
WICK_API Tensor& min_out(Tensor& out, const Tensor& self);

/// The largest or smallest values along a dimension, and the first index of each, which gets the whole gradient.
WICK_API std::tuple<Tensor, Tensor> max(const Tensor& self, int64_t dim, bool keepdim = false);
WICK_API std::tuple<Tensor, Tensor> min(const Tensor& self, int64_t dim, bool keepdim = false);
WICK_API std::tuple<Tensor&, Tensor&> max_out(Tensor& values, Tensor& indices, const Tensor& self, int64_t dim,
                                              bool keepdim = false);
WICK_API std::tuple<Tensor&, Tensor&> min_out(Tensor& values, Tensor& indices, const Tensor& self, int64_t dim,
                                              bool keepdim = false);

/// The first index of the largest or smallest value along a dimension, or in the flattened tensor.
WICK_API Tensor argmax(const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false);
WICK_API Tensor argmin(const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false);
WICK_API Tensor& argmax_out(Tensor& out, const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false);
WICK_API Tensor& argmin_out(Tensor& out, const Tensor& self, optional<int64_t> dim = nullopt, bool keepdim = false);

/// Whether all elements, or any, are non-zero. Here an empty list of dimensions means none.
WICK_API Tensor all(const Tensor& self);
WICK_API Tensor all(const Tensor& self, int64_t dim, bool keepdim = false);
WICK_API Tensor all(const Tensor& self, IntArrayRef dims, bool keepdim = false);
WICK_API Tensor any(const Tensor& self);
WICK_API Tensor any(const Tensor& self, int64_t dim, bool keepdim = false);
WICK_API Tensor any(const Tensor& self, IntArrayRef dims, bool keepdim = false);
WICK_API Tensor& all_out(Tensor& out, const Tensor& self);
WICK_API Tensor& all_out(Tensor& out, const Tensor& self, int64_t dim, bool keepdim = false);
WICK_API Tensor& all_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim = false);
WICK_API Tensor& any_out(Tensor& out, const Tensor& self);
WICK_API Tensor& any_out(Tensor& out, const Tensor& self, int64_t dim, bool keepdim = false);
WICK_API Tensor& any_out(Tensor& out, const Tensor& self, IntArrayRef dims, bool keepdim = false);

}  // namespace wick
