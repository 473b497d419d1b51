// Statistics that are composed of sums and extremes.

#include <wick/ops.h>

#include "src/common/pieces.h"
#include "src/common/reduction.h"
#include "src/core/deferral.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

/// The sum over `dims` of the `terms` of each piece of `self`.
Tensor sum_of_terms(const Tensor& self, IntArrayRef dims, bool keepdim, FunctionRef<Tensor(const Tensor&)> terms) {
  Tensor sums = sum_pieces(self, dims, [&](TensorList pieces) { return terms(pieces[0]); });
  if (keepdim) return sums;
  return dims.empty() ? sums.squeeze() : sums.squeeze(dims);
}

/// Checks one of the weight vectors of `cov`, and multiplies `product` by it.
void apply_weights(Tensor& product, std::string_view name, const Tensor& weights, int64_t count) {
  require_sizes(name, with_a_dim(weights), count);
  ops::check_range(weights.to(kDouble), ops::Range::NotNegative);
  product = product.defined() ? product * weights : with_a_dim(weights);
}

/// Sums the weights in each bin. What `find_bins` gives for a value outside the edges is ignored.
std::tuple<Tensor, Tensor> histogram_of(const Tensor& self, const Tensor& edges, const optional<Tensor>& weight,
                                        bool density, FunctionRef<Tensor(const Tensor&)> find_bins) {
  const int64_t count = edges.numel() - 1;
  const Tensor weights = or_undefined(weight).defined() ? weight->detach() : self.new_ones({}).expand(self.sizes());
  require_dtype("weight", weights, self.scalar_type());
  require(weights.numel() == self.numel(), "weight has sizes {} but the input {}; give one for each element",
          weights.sizes(), self.sizes());
  const Tensor totals = self.new_zeros(count + 1, kDouble);
  for_each_piece({self.detach().flatten(), weights.flatten()}, {}, [&](TensorList pieces) {
    const Tensor is_inside = (pieces[0] >= edges[0]) & (pieces[0] <= edges[count]);
    totals.index_add_(0, where(is_inside, find_bins(pieces[0]).clamp_(0, count - 1), count), pieces[1].to(kDouble));
  });
  const Tensor sums = totals.narrow(0, 0, count);
  return {(density ? sums / sums.sum() / diff(edges) : sums).to(self.scalar_type(), false, /*copy=*/true), edges};
}

}  // namespace

WICK_COMPOSITE_FORMS(nansum, (METHOD, OUT),
                     (const Tensor& self, OptionalIntArrayRef dim, bool keepdim, optional<ScalarType> dtype)->Tensor) {
  if (isIntegralType(self.scalar_type(), /*include_bool=*/true)) return sum(self, dim, keepdim, dtype);
  const ScalarType result = dtype.value_or(self.scalar_type());
  if (self.is_floating_point() && isFloatingType(result))
    return ops::nansum(self, dim.value_or(IntArrayRef()), keepdim, result);
  return sum_of_terms(self, dim, keepdim, [result](const Tensor& x) { return where(x.isnan(), 0, x).to(result); })
      .to(result);
}

WICK_COMPOSITE_FORMS(nanmean, (METHOD, OUT),
                     (const Tensor& self, OptionalIntArrayRef dim, bool keepdim, optional<ScalarType> dtype)->Tensor) {
  require_floating_or_complex("the input", self.scalar_type());
  const ScalarType result = dtype.value_or(self.scalar_type());
  require_floating_or_complex("the result", result);
  const Tensor count = sum_of_terms(self.detach(), dim, keepdim,
                                    [](const Tensor& x) { return x == x; });  // NOLINT(misc-redundant-expression)
  return (nansum(self, dim, keepdim, widened(result)) / count).to(result);
}

WICK_COMPOSITE_FORMS(aminmax, (METHOD, OUT_2),
                     (const Tensor& self, optional<int64_t> dim, bool keepdim)->std::tuple<Tensor, Tensor>) {
  const Dims dims = dim ? Dims{*dim} : Dims();
  return {amin(self, dims, keepdim), amax(self, dims, keepdim)};
}

WICK_COMPOSITE_FORMS(std_mean, (OUT_2),
                     (const Tensor& self, OptionalIntArrayRef dim, const optional<Scalar>& correction, bool keepdim)
                         ->std::tuple<Tensor, Tensor>) {
  return {std(self, dim, correction, keepdim), mean(self, dim, keepdim)};
}

WICK_COMPOSITE(std_mean, (const Tensor& self, OptionalIntArrayRef dim, bool unbiased, bool keepdim)
                             -> std::tuple<Tensor, Tensor>) {
  return std_mean(self, dim, Scalar(unbiased), keepdim);
}

namespace detail {

WICK_COMPOSITE(std_mean, (const Tensor& self, bool unbiased) -> std::tuple<Tensor, Tensor>) {
  return wick::std_mean(self, nullopt, unbiased);
}

}  // namespace detail

WICK_COMPOSITE_FORMS(cov, (METHOD),
                     (const Tensor& self, int64_t correction, const optional<Tensor>& fweights,
                      const optional<Tensor>& aweights)
                         ->Tensor) {
  require_rank("self", self, 0, 2);
  rules::numeric(self);
  const Tensor x = as_inexact(atleast_2d(self));
  const int64_t count = x.size(1);
  Tensor weights;
  if (or_undefined(fweights).defined()) {
    require(isIntegralType(fweights->scalar_type(), false), "fweights is {} but must hold integers",
            fweights->scalar_type());
    apply_weights(weights, "fweights", *fweights, count);
  }
  const bool has_importance = or_undefined(aweights).defined();
  if (has_importance) {
    require_floating("aweights", aweights->scalar_type());
    apply_weights(weights, "aweights", *aweights, count);
  }
  if (!weights.defined()) {
    const Tensor deviations = x - x.mean(1, true);
    return (deviations.mm(deviations.mH()) / std::max<int64_t>(count - correction, 0)).squeeze();
  }
  weights = weights.to(toRealValueType(x.scalar_type()));
  const Tensor total = weights.sum();
  ops::check_range(total, ops::Range::TotalWeight);
  const Tensor freedom =
      has_importance ? total - (correction * (weights * *aweights).sum() / total) : total - correction;
  const Tensor deviations = x - ((x * weights).sum(1, true) / total);
  return (deviations.mm((deviations * weights).mH()) / freedom.clamp_min(0)).squeeze();
}

WICK_COMPOSITE_FORMS(corrcoef, (METHOD), (const Tensor& self)->Tensor) {
  const Tensor covariances = cov(self);
  if (covariances.dim() == 0) return covariances / covariances;  // NOLINT(misc-redundant-expression): NaN if it is 0
  const Tensor deviations = real(covariances.diagonal()).sqrt();
  const Tensor ratios = covariances / deviations.unsqueeze(1) / deviations;
  return ratios.is_complex() ? complex(real(ratios).clamp(-1, 1), imag(ratios).clamp(-1, 1)) : ratios.clamp(-1, 1);
}

WICK_COMPOSITE_FORMS(histogram, (METHOD, OUT_2),
                     (const Tensor& self, const Tensor& bins, const optional<Tensor>& weight, bool density)
                         ->std::tuple<Tensor, Tensor>) {
  require_floating("the input", self.scalar_type());
  require_dtype("bins", bins, self.scalar_type());
  require(bins.dim() == 1 && bins.numel() >= 2, "bins has sizes {}; pass a vector of two or more edges", bins.sizes());
  return histogram_of(self, bins.detach().clone(), weight, density,
                      [&](const Tensor& x) { return searchsorted(bins, x, false, /*right=*/true).sub_(1); });
}

WICK_COMPOSITE_FORMS(histogram, (METHOD, OUT_2),
                     (const Tensor& self, int64_t bins, optional<ArrayRef<double>> range,
                      const optional<Tensor>& weight, bool density)
                         ->std::tuple<Tensor, Tensor>) {
  require_floating("the input", self.scalar_type());
  require(bins > 0, "bins is {}; use 1 or more", bins);
  require(!range || range->size() == 2, "range must have two values, the lowest and the highest");
  const deferral::ReaderName name("histogram");
  double low = range ? (*range)[0] : self.numel() > 0 ? self.min().item<double>() : 0;
  double high = range ? (*range)[1] : self.numel() > 0 ? self.max().item<double>() : 1;
  require(std::isfinite(low) && std::isfinite(high) && low <= high,
          "the range from {} to {} is empty or not finite; give one that is neither", low, high);
  if (low == high) std::tie(low, high) = std::pair(low - 0.5, high + 0.5);
  const Tensor edges = linspace(low, high, checked_add(bins, 1), self.options());
  return histogram_of(self, edges, weight, density, [&](const Tensor& x) {
    // The nearest edge is on one side of the element or the other.
    const Tensor nearest =
        ((widen(x) - low) * (static_cast<double>(bins) / (high - low))).round_().to(kLong).clamp_(0, bins);
    return nearest.sub_((x < edges.index_select(0, nearest)).to(kLong));
  });
}

}  // namespace wick
