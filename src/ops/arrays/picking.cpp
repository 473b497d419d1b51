// Reading and writing elements by position, in ways that are composed of `index`, `gather` and their inverses.

#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// A copy of `self` in which `part_of` selects the elements of `src`.
Tensor with_part(const Tensor& self, const Tensor& src, FunctionRef<Tensor(const Tensor&)> part_of) {
  Tensor result = self.clone();
  const Tensor part = part_of(result);
  require_sizes("src", src, part.sizes());
  part.copy_(src);
  return result;
}

constexpr auto index_fill_body = []<class Value>(const auto& to, const Tensor& self, int64_t dim, const Tensor& index,
                                                 const Value& value) -> decltype(auto) {
  require_rank("the index", index, 0, 1);
  require_dtype("the index", index, kLong);
  to.require_no_overlap(index);
  const Tensor lines = with_a_dim(self);
  const int64_t axis = wrap_dim(dim, self.dim());
  // Repeated positions are filled once, and so count once in the gradient of the value.
  const Tensor mask = index.new_zeros(lines.size(axis), kBool).index_put_({with_a_dim(index)}, true);
  const Tensor spread = self.dim() == 0 ? mask[0] : along(mask, axis, self.dim());
  if constexpr (std::is_same_v<Value, Tensor>) {
    require_rank("the value", value, 0, 0);
    return to(ops::masked_fill, self, spread, value.to(self, false, /*copy=*/true));
  } else {
    if (self.dim() == 0) return to(ops::masked_fill, self, spread, self.new_full({}, value));
    return to(ops::index_put, self, axis, TensorList(apart_from(self, with_a_dim(index))), true,
              self.new_full({}, value), ops::Put::Assign);
  }
};

}  // namespace

WICK_COMPOSITE_FORMS(take, (METHOD, OUT), (const Tensor& self, const Tensor& index)->Tensor) {
  require_dtype("the index", index, kLong);
  return ops::index(self.flatten(), 0, index, /*wraps=*/true).contiguous();
}

WICK_COMPOSITE_FORMS(put, (METHOD, OUT),
                     (const Tensor& self, const Tensor& index, const Tensor& source, bool accumulate)->Tensor) {
  return self.clone().put_(index, source, accumulate);
}

WICK_COMPOSITE_METHOD(put_,
                      (const Tensor& self, const Tensor& index, const Tensor& source, bool accumulate) -> Tensor&) {
  require_dtype("the index", index, kLong);
  require(index.numel() == source.numel(), "the index has sizes {} and the source {}; give one value for each position",
          index.sizes(), source.sizes());
  require_apart(self, source);
  const Tensor flat = self.flatten();
  ops::index_put.in_place(flat, flat, 0, index.flatten(), /*wraps=*/true, source.flatten(),
                          accumulate ? ops::Put::Add : ops::Put::Assign);
  return flat.is_alias_of(self) ? const_cast<Tensor&>(self) : self.copy_(flat.view(self.sizes()));
}

WICK_COMPOSITE_FORMS(take_along_dim, (METHOD, OUT),
                     (const Tensor& self, const Tensor& indices, optional<int64_t> dim)->Tensor) {
  require_dtype("indices", indices, kLong);
  if (!dim) return take(self, indices.flatten());
  require(self.dim() == indices.dim(), "the indices {} do not fit sizes {}; give them as many dimensions",
          indices.sizes(), self.sizes());
  if (self.dim() == 0) return gather(self, *dim, indices);
  const int64_t axis = wrap_dim(*dim, self.dim());
  const Tensor positions = where(indices < 0, indices + self.size(axis), indices);
  return gather(self.expand(broadcast_sizes(self.sizes(), sizes_with(indices, axis, 1))), axis,
                positions.expand(broadcast_sizes(indices.sizes(), sizes_with(self, axis, 1))));
}

WICK_FORMS(index_fill, index_fill_body, (const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value));
WICK_FORMS(index_fill, index_fill_body, (const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value));

WICK_COMPOSITE_FORMS(masked_scatter, (METHOD, IN_PLACE_METHOD, OUT),
                     (const Tensor& self, const Tensor& mask, const Tensor& source)->Tensor) {
  require_dtype("the mask", mask, kBool);
  const Dims sizes = broadcast_sizes(self.sizes(), mask.sizes());
  const Tensor places = where(mask.expand(sizes).flatten())[0];
  require(source.numel() >= places.numel(), "the mask selects {} elements but the source has {}; pass more",
          places.numel(), source.numel());
  return self.expand(sizes).clone(MemoryFormat::Contiguous).put_(places, source.flatten().narrow(0, 0, places.numel()));
}

WICK_COMPOSITE_FORMS(select_scatter, (METHOD, OUT),
                     (const Tensor& self, const Tensor& src, int64_t dim, int64_t index)->Tensor) {
  return with_part(self, src, [&](const Tensor& whole) { return whole.select(dim, index); });
}

WICK_COMPOSITE_FORMS(slice_scatter, (METHOD, OUT),
                     (const Tensor& self, const Tensor& src, int64_t dim, optional<int64_t> start,
                      optional<int64_t> end, int64_t step)
                         ->Tensor) {
  return with_part(self, src, [&](const Tensor& whole) { return whole.slice(dim, start, end, step); });
}

WICK_COMPOSITE_FORMS(diagonal_scatter, (METHOD, OUT),
                     (const Tensor& self, const Tensor& src, int64_t offset, int64_t dim1, int64_t dim2)->Tensor) {
  return with_part(self, src, [&](const Tensor& whole) { return whole.diagonal(offset, dim1, dim2); });
}

WICK_COMPOSITE_FORMS(as_strided_scatter, (METHOD, OUT),
                     (const Tensor& self, const Tensor& src, IntArrayRef size, IntArrayRef stride,
                      optional<int64_t> storage_offset)
                         ->Tensor) {
  const int64_t length = static_cast<int64_t>(self.storage().nbytes()) / self.element_size();
  const Tensor storage = with_part(self.as_strided(length, 1, 0), src, [&](const Tensor& whole) {
    return whole.as_strided(size, stride, storage_offset.value_or(self.storage_offset()));
  });
  return storage.as_strided(self.sizes(), self.strides(), self.storage_offset());
}

WICK_ALIAS(argwhere, nonzero, (METHOD), (const Tensor& self)->Tensor);

WICK_COMPOSITE_FORMS(nonzero_numpy, (METHOD), (const Tensor& self)->std::vector<Tensor>) { return where(self); }

WICK_COMPOSITE_FORMS(nonzero_static, (METHOD, OUT), (const Tensor& self, int64_t size, int64_t fill_value)->Tensor) {
  require(size >= 0, "size is {}; use 0 or more", size);
  const Tensor found = nonzero(self).slice(0, 0, size);
  return constant_pad_nd(found, {0, 0, 0, size - found.size(0)}, fill_value).contiguous();
}

}  // namespace wick
