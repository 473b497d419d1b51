#include <wick/ops/sets.h>

#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

using Distinct = std::tuple<Tensor, Tensor, Tensor>;

/// The order of the rows of a matrix by their first column, then by their second, and so on.
Tensor lexical_order(const Tensor& rows) {
  Tensor order = argsort(rows.select(1, -1));
  for (int64_t column = rows.size(1) - 2; column >= 0; --column)
    order = order.index_select(0, argsort(rows.select(1, column).index_select(0, order)));
  return order;
}

/// Merges runs of equal slices along `dim`, after sorting the slices if `sorts`.
Distinct distinct_slices(const Tensor& self, int64_t dim, bool sorts, bool wants_inverse, bool wants_counts) {
  require_rank("self", self, 1);
  const Tensor none = self.new_empty(0, kLong);
  const int64_t count = self.size(dim);
  require(count == 0 || self.numel() > 0, "the slices of sizes {} along {} are empty; pass some elements", self.sizes(),
          dim);
  if (count == 0) return {self.detach().clone(), none, none.clone()};

  Tensor rows = self.detach().movedim(dim, 0).reshape({count, -1});
  const Tensor order = sorts ? lexical_order(rows) : Tensor();
  if (sorts) rows = rows.index_select(0, order);
  const Tensor differs = rows.slice(0, 1) != rows.slice(0, 0, -1);
  const Tensor starts_run = cat({none.new_ones(1, kBool), rows.size(1) == 1 ? differs.squeeze(1) : differs.any(1)});
  const Tensor firsts = where(starts_run)[0];

  Tensor inverse = wants_inverse ? starts_run.cumsum(0).sub_(1) : none;
  if (wants_inverse && sorts) inverse = empty_like(inverse).scatter_(0, order, inverse);
  return {self.detach().index_select(dim, sorts ? order.index_select(0, firsts) : firsts), inverse,
          wants_counts ? diff(firsts, 1, 0, nullopt, none.new_full(1, count)) : none.clone()};
}

Distinct distinct_elements(const Tensor& self, bool sorts, bool wants_inverse, bool wants_counts) {
  const auto [values, inverse, counts] = distinct_slices(self.flatten(), 0, sorts, wants_inverse, wants_counts);
  return {values, wants_inverse ? inverse.view(self.sizes()) : inverse, counts};
}

}  // namespace

WICK_COMPOSITE_FORMS(_unique2, (OUT_3),
                     (const Tensor& self, bool /*sorted*/, bool return_inverse, bool return_counts)
                         ->std::tuple<Tensor, Tensor, Tensor>) {
  return distinct_elements(self, /*sorts=*/true, return_inverse, return_counts);
}

WICK_COMPOSITE_FORMS(_unique, (OUT_2),
                     (const Tensor& self, bool sorted, bool return_inverse)->std::tuple<Tensor, Tensor>) {
  const auto [values, inverse, counts] = _unique2(self, sorted, return_inverse);
  return {values, inverse};
}

WICK_COMPOSITE_FORMS(unique_dim, (OUT_3),
                     (const Tensor& self, int64_t dim, bool /*sorted*/, bool /*return_inverse*/, bool /*return_counts*/)
                         ->std::tuple<Tensor, Tensor, Tensor>) {
  return distinct_slices(self, dim, /*sorts=*/true, /*wants_inverse=*/true, /*wants_counts=*/true);
}

WICK_COMPOSITE_FORMS(unique_dim_consecutive, (OUT_3),
                     (const Tensor& self, int64_t dim, bool /*return_inverse*/, bool /*return_counts*/)
                         ->std::tuple<Tensor, Tensor, Tensor>) {
  return distinct_slices(self, dim, /*sorts=*/false, /*wants_inverse=*/true, /*wants_counts=*/true);
}

WICK_COMPOSITE_FORMS(unique_consecutive, (OUT_3),
                     (const Tensor& self, bool return_inverse, bool return_counts, optional<int64_t> dim)
                         ->std::tuple<Tensor, Tensor, Tensor>) {
  if (dim && (self.dim() > 1 || *dim != 0)) return unique_dim_consecutive(self, *dim);
  return distinct_elements(self, /*sorts=*/false, return_inverse, return_counts);
}

WICK_COMPOSITE_FORMS(
    isin, (OUT), (const Tensor& elements, const Tensor& test_elements, bool /*assume_unique*/, bool invert)->Tensor) {
  const ScalarType dtype = result_type(elements, test_elements);
  require(dtype != kBool && !isComplexType(dtype), "{} is not supported; convert the tensors with .to()", dtype);
  if (test_elements.numel() == 0) return elements.new_full(elements.sizes(), invert, kBool);
  const Tensor sorted = std::get<0>(test_elements.detach().flatten().to(elements.device(), dtype).sort());
  const Tensor wanted = elements.detach().to(dtype);
  const Tensor nearest = sorted.take(searchsorted(sorted, wanted).clamp_max_(sorted.numel() - 1));
  return invert ? nearest != wanted : nearest == wanted;
}

WICK_COMPOSITE_FORMS(
    isin, (OUT), (const Tensor& elements, const Scalar& test_element, bool /*assume_unique*/, bool invert)->Tensor) {
  return invert ? elements != test_element : elements == test_element;
}

WICK_COMPOSITE_FORMS(
    isin, (OUT), (const Scalar& element, const Tensor& test_elements, bool /*assume_unique*/, bool invert)->Tensor) {
  return invert ? (test_elements != element).all() : (test_elements == element).any();
}

WICK_COMPOSITE_FORMS(bucketize, (OUT),
                     (const Tensor& self, const Tensor& boundaries, bool out_int32, bool right)->Tensor) {
  require_rank("boundaries", boundaries, 1, 1);
  return searchsorted(boundaries, self, out_int32, right);
}

WICK_COMPOSITE_FORMS(bucketize, (OUT),
                     (const Scalar& self, const Tensor& boundaries, bool out_int32, bool right)->Tensor) {
  require_rank("boundaries", boundaries, 1, 1);
  return searchsorted(boundaries, self, out_int32, right);
}

}  // namespace wick
