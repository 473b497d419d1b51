#pragma once

#include <wick/tensor.h>

// NaN counts as larger than infinity, and equal elements always keep their order.

namespace wick {

/// The values in order along a dimension, and the index that each came from.
WICK_API std::tuple<Tensor, Tensor> sort(const Tensor& self, int64_t dim = -1, bool descending = false);
WICK_API std::tuple<Tensor, Tensor> sort(const Tensor& self, optional<bool> stable, int64_t dim = -1,
                                         bool descending = false);
WICK_API std::tuple<Tensor&, Tensor&> sort_out(Tensor& values, Tensor& indices, const Tensor& self, int64_t dim = -1,
                                               bool descending = false);
WICK_API std::tuple<Tensor&, Tensor&> sort_out(Tensor& values, Tensor& indices, const Tensor& self,
                                               optional<bool> stable, int64_t dim = -1, bool descending = false);

/// Those indices alone.
WICK_API Tensor argsort(const Tensor& self, int64_t dim = -1, bool descending = false);
WICK_API Tensor& argsort_out(Tensor& out, const Tensor& self, bool stable, int64_t dim = -1, bool descending = false);
template <std::same_as<bool> Bool>  // A template, or `argsort(x, 0)` would be ambiguous.
Tensor argsort(const Tensor& self, Bool /*stable*/, int64_t dim = -1, bool descending = false) {
  return argsort(self, dim, descending);
}

/// The first `k` of `sort`.
WICK_API std::tuple<Tensor, Tensor> topk(const Tensor& self, int64_t k, int64_t dim = -1, bool largest = true,
                                         bool sorted = true);
WICK_API std::tuple<Tensor&, Tensor&> topk_out(Tensor& values, Tensor& indices, const Tensor& self, int64_t k,
                                               int64_t dim = -1, bool largest = true, bool sorted = true);

/// For each value, the first position (or with `right`, the last) at which it could join the last dimension of
/// `sorted_sequence`. `side` is "left" or "right". `sorter` is the `argsort` of a sequence that is not in order.
WICK_API Tensor searchsorted(const Tensor& sorted_sequence, const Tensor& self, bool out_int32 = false,
                             bool right = false, optional<std::string_view> side = nullopt,
                             const optional<Tensor>& sorter = nullopt);
WICK_API Tensor searchsorted(const Tensor& sorted_sequence, const Scalar& self, bool out_int32 = false,
                             bool right = false, optional<std::string_view> side = nullopt,
                             const optional<Tensor>& sorter = nullopt);
WICK_API Tensor& searchsorted_out(Tensor& out, const Tensor& sorted_sequence, const Tensor& self,
                                  bool out_int32 = false, bool right = false, optional<std::string_view> side = nullopt,
                                  const optional<Tensor>& sorter = nullopt);
WICK_API Tensor& searchsorted_out(Tensor& out, const Tensor& sorted_sequence, const Scalar& self,
                                  bool out_int32 = false, bool right = false, optional<std::string_view> side = nullopt,
                                  const optional<Tensor>& sorter = nullopt);

}  // namespace wick
