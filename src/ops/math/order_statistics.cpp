#include <wick/ops/order_statistics.h>

#include <wick/ops.h>

#include "src/common/pieces.h"
#include "src/core/deferral.h"
#include "src/ops/forms.h"

#include <cmath>
#include <utility>

namespace wick {
namespace {

TensorSpec select_rank_rule(const Tensor& self, const Tensor& ranks) {
  require(self.dim() == 2 && self.size(1) > 0, "sizes {} must be [rows, length], with a length of 1 or more",
          self.sizes());
  require_sizes("ranks", ranks, self.size(0));
  require_dtype("ranks", ranks, kLong);
  return TensorSpec::dense(self.size(0), kLong);
}

/// The lines of a tensor along one dimension, as the rows of a matrix.
class Lines {
 public:
  Lines(const Tensor& self, int64_t dim) : self_(self), dim_(wrap_dim(dim, self.dim())) {
    require(self.scalar_type() != kBool && !self.is_complex(), "{} has no order; convert it with .to()",
            self.scalar_type());
    const Tensor moved = with_a_dim(self.detach()).movedim(dim_, -1);
    require(moved.size(-1) > 0, "dimension {} of sizes {} is empty; choose one that is not", dim, self.sizes());
    rows_ = moved.reshape({-1, moved.size(-1)});
  }

  const Tensor& rows() const { return rows_; }
  int64_t length() const { return rows_.size(1); }

  /// The elements at one position in each line, and those positions.
  std::tuple<Tensor, Tensor> at(const Tensor& positions, bool keepdim) const {
    if (self_.dim() == 0) return {self_.clone(), positions.view({})};
    const Tensor indices = positions.view(sizes_with(self_, dim_, 1));
    const Tensor values = self_.gather(dim_, indices);
    return keepdim ? std::tuple(values, indices) : std::tuple(values.squeeze(dim_), indices.squeeze(dim_));
  }

 private:
  Tensor self_;
  int64_t dim_;
  Tensor rows_;
};

std::tuple<Tensor, Tensor> medians(const Tensor& self, int64_t dim, bool keepdim, bool skips_nan) {
  const Lines lines(self, dim);
  const Tensor numbers = lines.length() - lines.rows().isnan().sum(1);
  const Tensor middles = (numbers - 1).clamp_min_(0).bitwise_right_shift_(1);
  // The first NaN comes right after the numbers.
  const Tensor ranks = skips_nan ? middles : where(numbers < lines.length(), numbers, middles);
  return lines.at(ops::select_rank(lines.rows(), ranks), keepdim);
}

Tensor median_of_all(const Tensor& self, bool skips_nan) {
  if (self.numel() == 0) return as_inexact(self).mean().to(self.scalar_type());
  Tensor median = std::get<0>(medians(self.detach().flatten(), 0, false, skips_nan));
  if (!records_gradient({self})) return median;
  // `amax` shares the gradient among the elements that equal the median.
  const Tensor is_median = (self == median) | (self.isnan() & median.isnan());
  return where(is_median, self, -std::numeric_limits<double>::infinity()).amax();
}

Tensor quantiles(const Tensor& self, const Tensor& q, optional<int64_t> dim, bool keepdim, std::string_view how,
                 bool skips_nan) {
  require_floating("the input", self.scalar_type());
  require_rank("q", q, 0, 1);
  require(self.numel() > 0, "sizes {} have no elements; pass some", self.sizes());
  require(how == "linear" || how == "lower" || how == "higher" || how == "midpoint" || how == "nearest",
          R"(interpolation is "{}"; use "linear", "lower", "higher", "midpoint" or "nearest")", how);
  ops::check_range(q, ops::Range::Probability);

  const int64_t axis = dim ? wrap_dim(*dim, self.dim()) : 0;
  const Tensor sorted = std::get<0>((dim ? with_a_dim(self).movedim(axis, -1) : self.flatten()).sort(-1));
  const Tensor nans = sorted.isnan().sum(-1, true);
  const int64_t last = sorted.size(-1) - 1;
  // A rank has the precision of `q`, so that 0.3 of ten steps is 3 exactly, unless it has too many digits for that.
  constexpr int64_t kLongestInFloat = 1 << 24;
  const ScalarType precision = last < kLongestInFloat ? widened(q.scalar_type()) : kDouble;
  Tensor ranks = with_a_dim(q).to(precision) * (last - nans).clamp_min_(0);
  if (!skips_nan) ranks = where(nans > 0, last, ranks);
  if (how == "lower" || how == "higher" || how == "nearest")
    ranks = (how == "lower" ? ranks.floor() : how == "higher" ? ranks.ceil() : ranks.round()).detach();

  const Tensor below = ranks.detach().to(kLong);
  Tensor values = sorted.gather(-1, below);
  if (how == "linear" || how == "midpoint") {
    const Tensor above = sorted.gather(-1, ranks.detach().ceil().to(kLong));
    const Tensor between =
        how == "linear" ? lerp(values, above, (ranks - below).to(self.scalar_type())) : lerp(values, above, 0.5);
    // There is nothing to interpolate at an infinite element, or between equal ones.
    values = where(values.isinf() & (values == above), values, between);
  }

  Dims sizes = q.sizes();
  for (int64_t other = 0; other < self.dim(); ++other) {
    const bool is_reduced = !dim || other == axis;
    if (keepdim || !is_reduced) sizes.push_back(is_reduced ? 1 : self.size(other));
  }
  return values.movedim(-1, 0).contiguous().view(sizes);
}

Tensor share_like(const Tensor& self, double q) {
  return scalar_tensor(q, self.options().dtype(widened(self.scalar_type())));
}

}  // namespace

constinit decltype(ops::select_rank) ops::select_rank{"select_rank(self, ranks)", select_rank_rule, Tags::None,
                                                      kNotDifferentiable};

WICK_COMPOSITE_FORMS(median, (METHOD, OUT), (const Tensor& self)->Tensor) {
  return median_of_all(self, /*skips_nan=*/false);
}

WICK_COMPOSITE_FORMS(median, (METHOD, OUT_2),
                     (const Tensor& self, int64_t dim, bool keepdim)->std::tuple<Tensor, Tensor>) {
  return medians(self, dim, keepdim, /*skips_nan=*/false);
}

WICK_COMPOSITE_FORMS(nanmedian, (METHOD, OUT), (const Tensor& self)->Tensor) {
  return median_of_all(self, /*skips_nan=*/true);
}

WICK_COMPOSITE_FORMS(nanmedian, (METHOD, OUT_2),
                     (const Tensor& self, int64_t dim, bool keepdim)->std::tuple<Tensor, Tensor>) {
  return medians(self, dim, keepdim, /*skips_nan=*/true);
}

WICK_COMPOSITE_FORMS(kthvalue, (METHOD, OUT_2),
                     (const Tensor& self, int64_t k, int64_t dim, bool keepdim)->std::tuple<Tensor, Tensor>) {
  const Lines lines(self, dim);
  require(k >= 1 && k <= lines.length(), "k is {}; use 1 to {}", k, lines.length());
  return lines.at(ops::select_rank(lines.rows(), self.new_full(lines.rows().size(0), k - 1, kLong)), keepdim);
}

WICK_COMPOSITE_FORMS(mode, (METHOD, OUT_2),
                     (const Tensor& self, int64_t dim, bool keepdim)->std::tuple<Tensor, Tensor>) {
  const Lines lines(self.scalar_type() == kBool ? self.to(kByte) : self, dim);
  const Tensor places = positions_for(self, lines.length()).to(std::in_range<int32_t>(lines.length()) ? kInt : kLong);
  const Tensor positions = places.new_empty({lines.rows().size(0), 1}, kLong);
  const auto find_longest_runs = [&places](TensorList pieces) {
    const auto [sorted, order] = pieces[0].sort(1);
    const Tensor run_starts = searchsorted(sorted, sorted, /*out_int32=*/places.scalar_type() == kInt);
    // No NaN equals another, so each is a run by itself.
    pieces[1].copy_(order.gather(1, run_starts.sub_(places).masked_fill_(sorted.isnan(), 0).argmin(1, true)));
  };
  for_each_piece({lines.rows(), positions}, {0, 1}, find_longest_runs, Temporaries::Many);
  const auto [values, indices] = lines.at(positions, keepdim);
  return {values.to(self.scalar_type()), indices};
}

WICK_AUTOCAST_COMPOSITE_FORMS(quantile, Tags::AutocastFloatOnCpu, (METHOD, OUT),
                              (const Tensor& self, const Tensor& q, optional<int64_t> dim, bool keepdim,
                               std::string_view interpolation)
                                  ->Tensor) {
  require_dtype("q", q, self.scalar_type());
  return quantiles(self, q, dim, keepdim, interpolation, /*skips_nan=*/false);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    quantile, Tags::AutocastFloatOnCpu, (METHOD, OUT),
    (const Tensor& self, double q, optional<int64_t> dim, bool keepdim, std::string_view interpolation)->Tensor) {
  return quantiles(self, share_like(self, q), dim, keepdim, interpolation, /*skips_nan=*/false);
}

WICK_AUTOCAST_COMPOSITE_FORMS(nanquantile, Tags::AutocastFloatOnCpu, (METHOD, OUT),
                              (const Tensor& self, const Tensor& q, optional<int64_t> dim, bool keepdim,
                               std::string_view interpolation)
                                  ->Tensor) {
  require_dtype("q", q, self.scalar_type());
  return quantiles(self, q, dim, keepdim, interpolation, /*skips_nan=*/true);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    nanquantile, Tags::AutocastFloatOnCpu, (METHOD, OUT),
    (const Tensor& self, double q, optional<int64_t> dim, bool keepdim, std::string_view interpolation)->Tensor) {
  return quantiles(self, share_like(self, q), dim, keepdim, interpolation, /*skips_nan=*/true);
}

WICK_COMPOSITE_FORMS(msort, (METHOD, OUT), (const Tensor& self)->Tensor) { return std::get<0>(sort(self, 0)); }

}  // namespace wick
