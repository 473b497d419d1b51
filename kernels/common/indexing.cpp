#include "kernels/common/indexing.h"

#include <wick/ops/operators.h>

#include "src/common/indexed_sizes.h"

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

bool shares_memory(const Tensor& a, const Tensor& b) {
  const auto start = [](const Tensor& tensor) { return reinterpret_cast<uintptr_t>(tensor.impl().data()); };
  const auto end = [&](const Tensor& tensor) {
    return start(tensor) + (tensor.spec().extent() * tensor.element_size());
  };
  return start(a) < end(b) && start(b) < end(a);
}

/// `index` is not empty.
Tensor offsets_along(const IndexingLoops& device, const Tensor& self, const Tensor& index, const IndexedAxis& axis) {
  const Tensor positions = index.to(kLong);
  // Along a contiguous axis the indices are the offsets, unless a write to `self` could change them.
  if (device.is_within && positions.is_contiguous() && device.is_within(positions, axis.size))
    return axis.stride == 1 && !shares_memory(self, positions) ? positions : positions * axis.stride;
  const Tensor offsets = index.new_empty(index.sizes(), kLong);
  if (device.set_offsets) {
    device.set_offsets(offsets, positions, axis);
  } else {
    device.add_offsets(offsets.zero_(), positions, axis);
  }
  return offsets;
}

Selection select_along(const IndexingLoops& device, const Tensor& self, int64_t dim, const Tensor& index) {
  TensorSpec places{index.sizes(), self.strides(), self.scalar_type(), self.storage_offset()};
  if (index.numel() == 0) return {places, index.new_zeros(index.sizes(), kLong)};
  places.strides[dim] = 0;
  // If the index is expanded, its offsets are computed once and broadcast in the same way.
  Tensor distinct = index;
  for (int64_t other = 0; other < index.dim(); ++other) {
    if (index.stride(other) == 0) distinct = distinct.narrow(other, 0, 1);
  }
  return {places, offsets_along(device, self, distinct, axis_of(self, dim, false))};
}

Selection select_from(const IndexingLoops& device, const Tensor& self, int64_t dim, TensorList indices, bool wraps) {
  Dims sizes = common_sizes(indices);
  // The offsets of the other indices are added in place, so then the first one's must not be the index itself.
  const bool first_is_whole =
      indices[0].sizes() == sizes && indices[0].numel() > 0 && (indices.size() == 1 || self.stride(dim) != 1);
  const Tensor offsets = first_is_whole ? offsets_along(device, self, indices[0], axis_of(self, dim, wraps))
                                        : self.new_zeros(sizes, kLong);
  for (int64_t i = first_is_whole ? 1 : 0; i < std::ssize(indices) && offsets.numel() > 0; ++i)
    device.add_offsets(offsets, indices[i].to(kLong), axis_of(self, dim + i, wraps));
  sizes.append(Dims(self.dim() - dim - indices.size(), 1));
  return {indexed_spec(self.spec(), dim, indices), offsets.view(sizes)};
}

void update(const IndexingLoops& device, const Tensor& out, const Tensor& self, const Selection& selection,
            const Tensor& values, ops::Put how) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  if (out.data_ptr() != self.data_ptr()) out.data().copy_(self);
  if (selection.places.numel() > 0)
    device.put(selection.places_in(out), selection.offsets, values.expand(selection.places.sizes), how);
}

}  // namespace

void IndexingLoops::gather(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index) const {
  const Selection selection = select_along(*this, self, dim, index);
  take(out, selection.places_in(self), selection.offsets);
}

void IndexingLoops::index(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps) const {
  const Selection selection = select_from(*this, self, dim, indices, wraps);
  take(out, selection.places_in(self), selection.offsets);
}

void IndexingLoops::scatter(const Tensor& out, const Tensor& self, int64_t dim, const Tensor& index,
                            const Tensor& values, ops::Put how) const {
  update(*this, out, self, select_along(*this, out, dim, index), values, how);
}

void IndexingLoops::index_put(const Tensor& out, const Tensor& self, int64_t dim, TensorList indices, bool wraps,
                              const Tensor& values, ops::Put how) const {
  update(*this, out, self, select_from(*this, out, dim, indices, wraps), values, how);
}

}  // namespace wick
