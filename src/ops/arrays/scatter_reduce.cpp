// Scatters that combine the values which meet in one element.

#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

using ops::Put;

TensorSpec scatter_reduce_rule(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values, Put put,
                               bool /*include_self*/) {
  require(put != Put::Assign && put != Put::Add, "this way of combining has a derivative in scatter; use that");
  require(dim >= 0 && dim < self.dim(), "sizes {} have no dimension {}; name one that they have", self.sizes(), dim);
  require_sizes("the source", values, index.sizes());
  require_dtype("the source", values, self.scalar_type());
  return TensorSpec::dense(self.sizes(), self.scalar_type());
}

struct Scattering {
  int64_t dim;
  const Tensor& index;
  bool include_self;

  Tensor gathered(const Tensor& per_element) const { return per_element.gather(dim, index); }
  /// `own`, but `neutral` in the elements that forget their own value.
  Tensor counted(const Tensor& own, const Scalar& neutral) const {
    return include_self ? own : own.scatter(dim, index, neutral);
  }
  Tensor count(const Tensor& in_self, const Tensor& in_values) const {
    return in_self.to(kLong).scatter_add(dim, index, in_values.to(kLong));
  }
};

/// The operands that equal an extreme share its gradient.
std::tuple<Tensor, Tensor> extreme_gradients(const Scattering& at, const Tensor& grad, const Tensor& self,
                                             const Tensor& values, const Tensor& result) {
  const Tensor self_wins = at.counted((self == result) | self.isnan(), false);
  const Tensor value_wins = (values == at.gathered(result)) | values.isnan();
  const Tensor share = grad / at.count(self_wins, value_wins);
  return {where(self_wins, share, 0), where(value_wins, at.gathered(share), 0)};
}

/// Each factor gets the product of the others, which is found without dividing by a zero.
std::tuple<Tensor, Tensor> product_gradients(const Scattering& at, const Tensor& grad, const Tensor& self,
                                             const Tensor& values) {
  const Tensor own = at.counted(self, 1);
  const auto nonzero = [](const Tensor& factor) { return where(factor == 0, 1, factor); };
  const auto zero_part = [](const Tensor& factor) { return where(factor == 0, factor, 0); };
  const Tensor scaled =
      grad * ops::scatter_reduce(nonzero(own), at.dim, at.index, nonzero(values), Put::Multiply, true);
  const Tensor zeros = at.count(own == 0, values == 0);
  // The sum of the zeros is zero, but where it has one term it has that term's derivative.
  const Tensor zero_sum = zero_part(own).scatter_add(at.dim, at.index, zero_part(values));
  const auto of = [&](const Tensor& factor, const Tensor& product, const Tensor& count, const Tensor& sum) {
    const Tensor other_zeros = count - (factor == 0).to(kLong);
    return product / nonzero(factor) * where(other_zeros == 0, 1, where(other_zeros == 1, sum - zero_part(factor), 0));
  };
  return {at.counted(of(own, scaled, zeros, zero_sum), 0),
          of(values, at.gathered(scaled), at.gathered(zeros), at.gathered(zero_sum))};
}

/// `index` and `values` have one shape, and `self` has a dimension.
Tensor reduce_into(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values, std::string_view how,
                   bool include_self) {
  const auto combined = [&](Put put) { return ops::scatter_reduce(self, dim, index, values, put, include_self); };
  if (how == "prod") return combined(Put::Multiply);
  if (how == "amax" || how == "max") return combined(Put::Max);
  if (how == "amin" || how == "min") return combined(Put::Min);
  require(how == "sum" || how == "mean", R"(reduce is "{}"; use "sum", "prod", "mean", "amax" or "amin")", how);
  require_dtype("the source", values, self.scalar_type());
  Tensor sums = (include_self ? self.clone(MemoryFormat::Contiguous) : self.scatter(dim, index, 0))
                    .scatter_add_(dim, index, values);
  if (how == "sum") return sums;
  require(self.scalar_type() != kBool, "bools have no mean; convert them with .to()");
  // Along a dimension in which the index is expanded, all the counts are equal.
  Tensor distinct = index;
  Dims sizes = self.sizes();
  for (int64_t other = 0; other < index.dim() && index.numel() > 0; ++other) {
    if (other == dim || index.stride(other) != 0 || index.size(other) != self.size(other)) continue;
    distinct = distinct.narrow(other, 0, 1);
    sizes[other] = 1;
  }
  const Tensor counts = self.new_full(sizes, include_self, kLong)
                            .scatter_add_(dim, distinct, self.new_ones({}, kLong).expand(distinct.sizes()))
                            .clamp_min_(1);
  return isIntegralType(self.scalar_type(), false) ? floor_divide(sums, counts).to(self.scalar_type()) : sums / counts;
}

/// The segment of each position along the last dimension of `ends`, in which the segments end at those positions.
Tensor segments_of(const Tensor& ends, int64_t length) {
  return searchsorted(ends, positions_for(ends, length).expand(leading_sizes(ends, -1, length)), false, /*right=*/true);
}

}  // namespace

constinit decltype(ops::scatter_reduce) ops::scatter_reduce{
    "scatter_reduce(self, dim, index, values, put, include_self)", scatter_reduce_rule, Tags::ChecksElements,
    gradient("self, values", "grad, self, dim, index, values, put, include_self, result",
             [](const Tensor& grad, const Tensor& self, int64_t dim, const Tensor& at, const Tensor& values, Put put,
                bool include_self, const Tensor& result) {
               if (put == Put::Multiply) return product_gradients({dim, at, include_self}, grad, self, values);
               return extreme_gradients({dim, at, include_self}, grad, self, values, result);
             })};

WICK_COMPOSITE_FORMS(scatter_reduce, (METHOD, IN_PLACE_METHOD, OUT),
                     (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce,
                      bool include_self)
                         ->Tensor) {
  const Tensor positions = with_a_dim(index);
  Tensor values = with_a_dim(src);
  if (index.numel() == 0) values = values.flatten().narrow(0, 0, 0).view(positions.sizes());
  require(
      values.dim() == positions.dim() && std::ranges::equal(values.sizes(), positions.sizes(), std::greater_equal()),
      "the source {} does not cover the index {}; give it as many dimensions, and none smaller", src.sizes(),
      index.sizes());
  for (int64_t axis = 0; axis < values.dim(); ++axis) values = values.narrow(axis, 0, positions.size(axis));
  return reduce_into(with_a_dim(self), wrap_dim(dim, self.dim()), positions, values, reduce, include_self)
      .view(self.sizes());
}

WICK_COMPOSITE_FORMS(index_reduce, (METHOD, IN_PLACE_METHOD, OUT),
                     (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                      std::string_view reduce, bool include_self)
                         ->Tensor) {
  require_rank("the index", index, 0, 1);
  const int64_t axis = wrap_dim(dim, self.dim());
  const Tensor lines = with_a_dim(self);
  const Dims sizes = sizes_with(lines, axis, index.numel());
  require_sizes("the source", with_a_dim(source), sizes);
  return reduce_into(lines, axis, along(with_a_dim(index), axis, lines.dim()).expand(sizes), with_a_dim(source), reduce,
                     include_self)
      .view(self.sizes());
}

WICK_COMPOSITE_FORMS(segment_reduce, (OUT),
                     (const Tensor& data, std::string_view reduce, const optional<Tensor>& lengths,
                      const optional<Tensor>& indices, const optional<Tensor>& offsets, int64_t axis, bool unsafe,
                      const optional<Scalar>& initial)
                         ->Tensor) {
  require(!or_undefined(indices).defined() && or_undefined(lengths).defined() != or_undefined(offsets).defined(),
          "give either lengths or offsets, and no indices");
  require_floating("data", data.scalar_type());
  const int64_t dim = wrap_dim(axis, data.dim());
  const bool has_lengths = or_undefined(lengths).defined();
  const Tensor edges = has_lengths ? constant_pad_nd(lengths->cumsum(-1), {1, 0}) : offsets->to(kLong);
  require(edges.dim() == dim + 1 && edges.size(-1) > 0 && leading_sizes(edges, dim) == leading_sizes(data, dim),
          "the segments {} do not fit data {} up to axis {}; give them its sizes before that axis", edges.sizes(),
          data.sizes(), axis);
  const Tensor sizes = diff(edges);
  const deferral::ReaderName name("segment_reduce");
  require(unsafe || ((sizes >= 0).all().item<bool>() &&
                     (!has_lengths || (edges.select(-1, -1) == data.size(dim)).all().item<bool>())),
          "the lengths must not be negative, and must add up to the {} positions of axis {}", data.size(dim), axis);

  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double neutral = reduce == "max" ? -kInfinity : reduce == "min" ? kInfinity : reduce == "prod" ? 1 : 0;
  require(neutral != 0 || reduce == "sum" || reduce == "mean",
          R"(reduce is "{}"; use "sum", "prod", "mean", "max" or "min")", reduce);
  const auto spread = [&](const Tensor& leading) {
    return leading.view(leading_sizes(leading, dim + 1, Dims(data.dim() - dim - 1, 1)));
  };
  // The positions before the first edge, and those after the last, make two more segments.
  const int64_t count = sizes.size(-1);
  const Tensor start = data.new_full(sizes_with(data, dim, count + 2), initial.value_or(neutral));
  const std::string_view how = reduce == "mean" ? "sum" : reduce;
  Tensor totals =
      reduce_into(start, dim, spread(segments_of(edges, data.size(dim))).expand(data.sizes()), data, how, true)
          .narrow(dim, 1, count);
  return reduce == "mean" ? totals / spread(initial ? sizes.clamp_min(1) : sizes) : totals.contiguous();
}

}  // namespace wick
