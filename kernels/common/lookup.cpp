#include "kernels/common/lookup.h"

#include <wick/core/function_ref.h>

#include "kernels/common/indexed_sizes.h"

namespace wick {
namespace {

struct Selection {
  TensorSpec places;
  Tensor offsets;

  Tensor places_in(const Tensor& tensor) const {
    return tensor.as_strided(places.sizes, places.strides, places.offset);
  }
};

IndexedAxis axis_of(const Tensor& tensor, int64_t dim, bool wraps) {
  return {dim, tensor.size(dim), tensor.stride(dim), wraps};
}

Selection select_along(const Lookup& device, const Tensor& self, int64_t dim, const Tensor& index) {
  Selection selection{{index.sizes(), self.strides(), self.scalar_type(), self.storage_offset()},
                      index.new_zeros(index.sizes(), kLong)};
  if (index.numel() == 0) return selection;
  selection.places.strides[dim] = 0;
  device.add_offsets(selection.offsets, index.to(kLong), axis_of(self, dim, false));
  return selection;
}

Selection select_from(const Lookup& device, const Tensor& self, int64_t dim, TensorList indices, bool wraps) {
  Dims sizes = common_sizes(indices);
  const Tensor offsets = self.new_zeros(sizes, kLong);
  for (int64_t i = 0; i < std::ssize(indices) && offsets.numel() > 0; ++i)
    device.add_offsets(offsets, indices[i].to(kLong), axis_of(self, dim + i, wraps));
  sizes.append(Dims(self.dim() - dim - indices.size(), 1));
  return {indexed_spec(self.spec(), dim, indices), offsets.view(sizes)};
}

/// The dtype in which up to `count` values are combined with one element, so that the error stays that of a few.
ScalarType combining_dtype(ScalarType dtype, ops::Put how, int64_t count) {
  // The float32 sum of so many equal terms is still good to 1e-4.
  constexpr int64_t kLongestFloatSum = 16384;
  if (how == ops::Put::Assign || !isFloatingType(dtype) || count <= 1) return dtype;
  return count > kLongestFloatSum || dtype == kDouble ? kDouble : kFloat;
}

/// `select(target)` is what to update in a tensor of the sizes of `self`, where at most `count` values meet.
void update(const Lookup& device, const Tensor& out, const Tensor& self, const Tensor& values, ops::Put how,
            int64_t count, FunctionRef<Selection(const Tensor&)> select) {
  const ScalarType dtype = combining_dtype(out.scalar_type(), how, count);
  // Through data(), since the dispatcher has counted this write.
  const Tensor target = dtype == out.scalar_type() ? out.data() : out.new_empty(out.sizes(), dtype);
  const Selection selection = select(target);
  if (target.data_ptr() != self.data_ptr()) target.copy_(self);
  if (selection.places.numel() > 0)
    device.put(selection.places_in(target), selection.offsets, values.to(dtype).expand(selection.places.sizes), how);
  if (dtype != out.scalar_type()) out.data().copy_(target);
}

}  // namespace

void Lookup::gather(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index) const {
  const Selection selection = select_along(*this, self, dim, index);
  take(out, selection.places_in(self), selection.offsets);
}

void Lookup::index(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps) const {
  const Selection selection = select_from(*this, self, dim, indices, wraps);
  take(out, selection.places_in(self), selection.offsets);
}

void Lookup::scatter(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& values,
                     ops::Put how) const {
  update(*this, out, self, values, how, index.numel() == 0 ? 0 : index.size(dim),
         [&](const Tensor& target) { return select_along(*this, target, dim, index); });
}

void Lookup::index_put(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps,
                       const Tensor& values, ops::Put how) const {
  update(*this, out, self, values, how, TensorSpec::dense(common_sizes(indices), kLong).numel(),
         [&](const Tensor& target) { return select_from(*this, target, dim, indices, wraps); });
}

}  // namespace wick
