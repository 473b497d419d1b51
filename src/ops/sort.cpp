#include <wick/ops/sort.h>

#include <wick/dispatch/op.h>
#include <wick/ops/binary.h>

#include "src/ops/forms.h"

namespace wick {
namespace {

std::array<TensorSpec, 2> sort_rule(const Tensor& self, int64_t dim, bool /*descending*/, int64_t count) {
  require(dim >= 0 && dim < std::max<int64_t>(self.dim(), 1), "sizes {} have no dimension {}; name one that they have",
          self.sizes(), dim);
  const int64_t length = self.dim() == 0 ? 1 : self.size(dim);
  require(count >= 0 && count <= length, "k is {} but there are {} elements to choose from; use 0 to {}", count, length,
          length);
  if (count == length) return {self.spec().dense_like(self.scalar_type()), self.spec().dense_like(kLong)};
  Dims sizes = self.sizes();
  if (!sizes.empty()) sizes[dim] = count;
  return {TensorSpec::dense(sizes, self.scalar_type()), TensorSpec::dense(sizes, kLong)};
}

TensorSpec searchsorted_rule(const Tensor& sorted, const Tensor& values, bool /*right*/) {
  require(sorted.dim() > 0, "the sorted sequence has no dimensions; add one with unsqueeze");
  const auto leading = [](const Tensor& rows) { return rows.sizes().slice(0, rows.sizes().size() - 1); };
  require(sorted.dim() == 1 || (values.dim() == sorted.dim() && leading(values) == leading(sorted)),
          "the sequences {} and the values {} differ before the last dimension; make them agree", sorted.sizes(),
          values.sizes());
  require_dtype("self", values, sorted.scalar_type());
  return TensorSpec::dense(values.sizes(), kLong);
}

std::tuple<Tensor&, Tensor&> sorted_out(Tensor& values, Tensor& indices, const Tensor& self, int64_t dim,
                                        bool descending, optional<int64_t> count) {
  require_dtype("values", values, self.scalar_type());
  require_dtype("indices", indices, kLong);
  require_apart(values, indices);
  const int64_t axis = wrap_dim(dim, self.dim());
  ops::sort.out(values, indices, self, axis, descending, count.value_or(self.dim() == 0 ? 1 : self.size(axis)));
  return {values, indices};
}

}  // namespace

constinit decltype(ops::sort) ops::sort{
    "sort(self, dim, descending, count) -> values, indices", sort_rule, Tags::None,
    gradient("self", "grad, self, dim, indices",
             [](const Tensor& grad, const TensorSpec& self, int64_t dim, const Tensor& indices) {
               return grad.new_zeros(self.sizes).scatter_(dim, indices, grad);
             })};

constinit decltype(ops::searchsorted) ops::searchsorted{"searchsorted(sorted, values, right)", searchsorted_rule,
                                                        Tags::None, kNotDifferentiable};

WICK_COMPOSITE(sort, (const Tensor& self, int64_t dim, bool descending) -> std::tuple<Tensor, Tensor>) {
  const int64_t axis = wrap_dim(dim, self.dim());
  return ops::sort(self, axis, descending, self.dim() == 0 ? 1 : self.size(axis));
}

std::tuple<Tensor, Tensor> sort(const Tensor& self, optional<bool> /*stable*/, int64_t dim, bool descending) {
  return sort(self, dim, descending);
}

WICK_COMPOSITE(sort_out, (Tensor& values, Tensor& indices, const Tensor& self, int64_t dim, bool descending)
                             -> std::tuple<Tensor&, Tensor&>) {
  return sorted_out(values, indices, self, dim, descending, nullopt);
}

WICK_COMPOSITE(sort_out, (Tensor& values, Tensor& indices, const Tensor& self, optional<bool> /*stable*/, int64_t dim,
                          bool descending) -> std::tuple<Tensor&, Tensor&>) {
  return sort_out(values, indices, self, dim, descending);
}

WICK_COMPOSITE(argsort, (const Tensor& self, int64_t dim, bool descending) -> Tensor) {
  return std::get<1>(sort(self.detach(), dim, descending));
}

Tensor detail::argsort(const Tensor& self, bool /*stable*/, int64_t dim, bool descending) {
  return wick::argsort(self, dim, descending);
}

WICK_COMPOSITE(argsort_out,
               (Tensor& out, const Tensor& self, bool /*stable*/, int64_t dim, bool descending) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Identical, {self}, [&] { return argsort(self, dim, descending); });
}

WICK_COMPOSITE(topk, (const Tensor& self, int64_t k, int64_t dim, bool largest, bool /*sorted*/)
                         -> std::tuple<Tensor, Tensor>) {
  const auto [values, indices] = ops::sort(self, wrap_dim(dim, self.dim()), largest, k);
  return std::tuple(values.contiguous(), indices.contiguous());
}

WICK_COMPOSITE(topk_out, (Tensor& values, Tensor& indices, const Tensor& self, int64_t k, int64_t dim, bool largest,
                          bool /*sorted*/) -> std::tuple<Tensor&, Tensor&>) {
  return sorted_out(values, indices, self, dim, largest, k);
}

WICK_COMPOSITE(searchsorted, (const Tensor& sorted_sequence, const Tensor& self, bool out_int32, bool right,
                              optional<std::string_view> side, const optional<Tensor>& sorter) -> Tensor) {
  require(!side || side == "right" || (side == "left" && !right),
          R"(side is "{}" and right is {}; use "left" or "right", and let them agree)", side.value_or(""), right);
  Tensor sequence = sorted_sequence;
  if (sorter && sorter->defined()) {
    require_sizes("sorter", *sorter, sequence.sizes());
    sequence = sequence.gather(-1, *sorter);
  }
  const ScalarType dtype = promoted_type({&sequence, &self});
  const Tensor positions = ops::searchsorted(sequence.to(dtype), self.to(dtype), right || side == "right");
  return out_int32 ? positions.to(kInt) : positions;
}

WICK_COMPOSITE(searchsorted, (const Tensor& sorted_sequence, const Scalar& self, bool out_int32, bool right,
                              optional<std::string_view> side, const optional<Tensor>& sorter) -> Tensor) {
  const Tensor value = scalar_tensor(self, sorted_sequence.options().dtype(result_type(sorted_sequence, self)));
  return searchsorted(sorted_sequence, value, out_int32, right, side, sorter);
}

WICK_OUT_BY_COPY(searchsorted, Overlap::Identical,
                 (const Tensor& sorted_sequence, const Tensor& self, bool out_int32, bool right,
                  optional<std::string_view> side, const optional<Tensor>& sorter));

WICK_OUT_BY_COPY(searchsorted, Overlap::Identical,
                 (const Tensor& sorted_sequence, const Scalar& self, bool out_int32, bool right,
                  optional<std::string_view> side, const optional<Tensor>& sorter));

std::tuple<Tensor, Tensor> Tensor::sort(int64_t dim, bool descending) const {
  return wick::sort(*this, dim, descending);
}
std::tuple<Tensor, Tensor> Tensor::sort(optional<bool> stable, int64_t dim, bool descending) const {
  return wick::sort(*this, stable, dim, descending);
}
Tensor Tensor::argsort(int64_t dim, bool descending) const { return wick::argsort(*this, dim, descending); }
std::tuple<Tensor, Tensor> Tensor::topk(int64_t k, int64_t dim, bool largest, bool sorted) const {
  return wick::topk(*this, k, dim, largest, sorted);
}

}  // namespace wick
