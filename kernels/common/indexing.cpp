#include "kernels/common/indexing.h"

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

Selection select_along(const IndexingLoops& device, const Tensor& self, int64_t dim, const Tensor& index) {
  TensorSpec places{index.sizes(), self.strides(), self.scalar_type(), self.storage_offset()};
  if (index.numel() == 0) return {places, index.new_zeros(index.sizes(), kLong)};
  places.strides[dim] = 0;
  // If the index is expanded, its offsets are computed once and broadcast in the same way.
  Tensor distinct = index;
  for (int64_t other = 0; other < index.dim(); ++other) {
    if (index.stride(other) == 0) distinct = distinct.narrow(other, 0, 1);
  }
  const Tensor offsets = index.new_zeros(distinct.sizes(), kLong);
  device.add_offsets(offsets, distinct.to(kLong), axis_of(self, dim, false));
  return {places, offsets};
}

Selection select_from(const IndexingLoops& device, const Tensor& self, int64_t dim, TensorList indices, bool wraps) {
  Dims sizes = common_sizes(indices);
  const Tensor offsets = self.new_zeros(sizes, kLong);
  for (int64_t i = 0; i < std::ssize(indices) && offsets.numel() > 0; ++i)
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
