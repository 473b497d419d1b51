#include <wick/dispatch/op.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/common/indexed_sizes.h"
#include "src/core/dim_order.h"
#include "src/ops/requirements.h"

namespace wick::ops {
namespace {

void require_indices(const Tensor& index, int64_t size, int64_t dim) {
  require(index.scalar_type() == kLong || index.scalar_type() == kInt || index.numel() == 0,
          "an index is {} but must be int64 or int32; convert it with .to(kLong)", index.scalar_type());
  require_as(Error::Kind::Index, size > 0 || index.numel() == 0,
             "dimension {} is empty, so every index is out of range; pass no indices", dim);
}

TensorSpec gather_rule(const Tensor& self, int64_t dim, const Tensor& index) {
  require(dim >= 0 && dim < self.dim(), "sizes {} have no dimension {}; name one that they have", self.sizes(), dim);
  require_indices(index, self.size(dim), dim);
  bool fits = index.dim() == self.dim();
  for (int64_t other = 0; fits && other < self.dim(); ++other)
    fits = other == dim || index.size(other) <= self.size(other);
  require(fits || index.numel() == 0,
          "the index {} does not fit sizes {}; give it as many dimensions, and none larger but {}", index.sizes(),
          self.sizes(), dim);
  return TensorSpec::dense(index.sizes(), self.scalar_type());
}

TensorSpec scatter_rule(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values, Put /*put*/) {
  gather_rule(self, dim, index);
  require_sizes("the source", values, index.sizes());
  require_dtype("the source", values, self.scalar_type());
  return TensorSpec::dense(self.sizes(), self.scalar_type());
}

TensorSpec index_rule(const Tensor& self, int64_t dim, TensorList indices, bool /*wraps*/) {
  require(!indices.empty() && dim >= 0 && dim + std::ssize(indices) <= self.dim(),
          "sizes {} have no room for {} indices from dimension {} on; pass fewer", self.sizes(), indices.size(), dim);
  const TensorSpec places = indexed_spec(self.spec(), dim, indices);
  const bool selects_any = std::ranges::count(common_sizes(indices), 0) == 0;
  for (int64_t i = 0; i < std::ssize(indices); ++i)
    require_indices(indices[i], selects_any ? self.size(dim + i) : 1, dim + i);
  if (self.is_contiguous() && std::ranges::all_of(indices, [](const Tensor& index) { return index.is_contiguous(); })) {
    return TensorSpec::dense(places.sizes, places.dtype);
  }
  std::vector<Dims> strides{places.strides};
  for (const Tensor& index : indices) {
    TensorSpec aligned = index.spec();
    for (int64_t later = dim + std::ssize(indices); later < self.dim(); ++later) {
      aligned.sizes.push_back(1);
      aligned.strides.push_back(0);
    }
    strides.push_back(broadcast_strides(aligned, places.sizes));
  }
  for (Dims& each : strides) {
    // A dimension of size 1 says nothing about the order of the others.
    for (size_t axis = 0; axis < each.size(); ++axis) each[axis] *= places.sizes[axis] > 1 ? 1 : 0;
  }
  return dense_in_order(places.sizes, dims_by_stride(places.sizes, strides), places.dtype);
}

TensorSpec index_put_rule(const Tensor& self, int64_t dim, TensorList indices, bool wraps, const Tensor& values,
                          Put /*put*/) {
  const Dims selected = index_rule(self, dim, indices, wraps).sizes;
  require(broadcast_sizes(values.sizes(), selected) == selected,
          "the values {} do not broadcast to the selected {}; reshape them", values.sizes(), selected);
  require_dtype("the source", values, self.scalar_type());
  return self.spec().dense_like(self.scalar_type());
}

TensorSpec masked_fill_rule(const Tensor& self, const Tensor& mask, const Tensor& value) {
  require_dtype("the mask", mask, kBool);
  require(broadcast_sizes(mask.sizes(), self.sizes()) == self.sizes(),
          "the mask {} does not broadcast to sizes {}; use the functional form", mask.sizes(), self.sizes());
  require_sizes("the value", value, {});
  require_dtype("the value", value, self.scalar_type());
  return self.spec().dense_like(self.scalar_type());
}

TensorSpec embedding_rule(const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                          bool /*scale_grad_by_freq*/) {
  require(weight.dim() == 2, "weight has sizes {} but must be a matrix with a row for each index", weight.sizes());
  return TensorSpec::dense(index_rule(weight, 0, indices, false).sizes, weight.scalar_type());
}

TensorSpec true_positions_rule(const Tensor& mask, int64_t count) {
  require_dtype("the mask", mask, kBool);
  return TensorSpec::dense(count, kLong);
}

void check_differentiable(Put put) {
  check(put != Put::Multiply, "backward", "a scatter that multiplies has no derivative; use gather, mul and scatter");
}

/// Zeros of `sizes`, with `grad` added where `index` read.
Tensor spread(const Tensor& grad, IntArrayRef sizes, int64_t dim, TensorList indices, bool wraps) {
  const Tensor sums = grad.new_zeros(sizes);
  return index_put.in_place(sums, sums, dim, indices, wraps, grad, Put::Add);
}

Tensor embedding_gradient(Tensor grad, IntArrayRef sizes, const Tensor& indices, int64_t padding_idx, bool scales) {
  if (scales) {
    const Tensor uses = spread(indices.new_ones({}, kLong), sizes[0], 0, indices, false);
    grad = grad / index(uses, 0, indices, false).unsqueeze(-1);
  }
  if (padding_idx >= 0) grad = wick::where((indices == padding_idx).unsqueeze(-1), 0, grad);
  return spread(grad, sizes, 0, indices, false);
}

}  // namespace

constinit decltype(gather) gather{
    "gather(self, dim, index)", gather_rule, Tags::ChecksElements | Tags::Holomorphic,
    gradient("self", "grad, self, dim, index",
             [](const Tensor& grad, const TensorSpec& self, int64_t dim, const Tensor& at) {
               const Tensor sums = grad.new_zeros(self.sizes);
               return scatter.in_place(sums, sums, dim, at, grad, Put::Add);
             })};

constinit decltype(scatter) scatter{
    "scatter(self, dim, index, values, put)", scatter_rule,
    Tags::Updating | Tags::ChecksElements | Tags::AutocastWidest | Tags::Holomorphic,
    gradient("self", "grad, dim, index, put",
             [](const Tensor& grad, int64_t dim, const Tensor& at, Put put) {
               check_differentiable(put);
               return put == Put::Add ? grad : scatter(grad, dim, at, grad.new_zeros({}).expand(at.sizes()), put);
             }),
    gradient("values", "grad, dim, index, put", [](const Tensor& grad, int64_t dim, const Tensor& at, Put put) {
      check_differentiable(put);
      return gather(grad, dim, at);
    })};

constinit decltype(index) index{"index(self, dim, indices, wraps)", index_rule,
                                Tags::ChecksElements | Tags::Holomorphic,
                                gradient("self", "grad, self, dim, indices, wraps",
                                         [](const Tensor& grad, const TensorSpec& self, int64_t dim, TensorList indices,
                                            bool wraps) { return spread(grad, self.sizes, dim, indices, wraps); })};

constinit decltype(index_put) index_put{
    "index_put(self, dim, indices, wraps, values, put)", index_put_rule,
    Tags::Updating | Tags::ChecksElements | Tags::AutocastWidest | Tags::Holomorphic,
    gradient("self", "grad, dim, indices, wraps, put",
             [](const Tensor& grad, int64_t dim, TensorList indices, bool wraps, Put put) {
               check_differentiable(put);
               return put == Put::Add ? grad : index_put(grad, dim, indices, wraps, grad.new_zeros({}), put);
             }),
    gradient("values", "grad, dim, indices, wraps, put",
             [](const Tensor& grad, int64_t dim, TensorList indices, bool wraps, Put put) {
               check_differentiable(put);
               return index(grad, dim, indices, wraps);
             })};

constinit decltype(masked_fill) masked_fill{
    "masked_fill(self, mask, value)", masked_fill_rule, Tags::Updating | Tags::Holomorphic,
    gradient("self", "grad, mask", [](const Tensor& grad, const Tensor& mask) { return wick::where(mask, 0, grad); }),
    gradient("value", "grad, mask", [](const Tensor& grad, const Tensor& mask) { return wick::where(mask, grad, 0); })};

constinit decltype(embedding) embedding{
    "embedding(weight, indices, padding_idx, scale_grad_by_freq)", embedding_rule,
    Tags::ChecksElements | Tags::Holomorphic,
    gradient("weight", "grad, weight, indices, padding_idx, scale_grad_by_freq",
             [](const Tensor& grad, const TensorSpec& weight, const Tensor& indices, int64_t padding_idx, bool scales) {
               return embedding_gradient(grad, weight.sizes, indices, padding_idx, scales);
             })};

constinit decltype(true_positions) true_positions{"true_positions(mask, count)", true_positions_rule, Tags::None,
                                                  kNotDifferentiable};

}  // namespace wick::ops
