#include "src/autograd/slice_gradients.h"

#include <wick/ops/copy.h>
#include <wick/ops/create.h>

#include <algorithm>

namespace wick::autograd {

SliceGradients::SliceGradients(const Port& whole)
    : whole_(empty(whole.spec.sizes, TensorOptions(whole.spec.dtype).device(kMeta))) {}

bool SliceGradients::try_to_add(const NodeImpl& part, const Tensor& gradient) {
  if (gradient.numel() > whole_.numel() - held_elements_) return false;
  held_elements_ += gradient.numel();
  slices_.push_back({part.part_of(whole_).spec(), gradient});
  return true;
}

Tensor SliceGradients::joined() {
  std::ranges::stable_sort(slices_, {},
                           [](const Slice& slice) { return std::pair(slice.place.offset, slice.place.numel()); });
  if (const optional<int64_t> dim = tiled_dim()) {
    std::vector<Tensor> gradients(slices_.size());
    std::ranges::transform(slices_, gradients.begin(), &Slice::gradient);
    return cat(gradients, *dim);
  }
  Tensor sum = slices_[0].gradient.new_zeros(whole_.sizes());
  for (const auto& [place, gradient] : slices_) sum.as_strided(place.sizes, place.strides, place.offset).add_(gradient);
  return sum;
}

optional<int64_t> SliceGradients::tiled_dim() const {
  // The offsets in an empty tensor tell nothing.
  if (held_elements_ != whole_.numel() || held_elements_ == 0) return nullopt;
  for (int64_t dim = 0; dim < whole_.dim(); ++dim) {
    TensorSpec next = whole_.spec();
    const auto continues = [&](const Slice& slice) {
      if (slice.place.dim() != next.dim()) return false;
      next.sizes[dim] = slice.place.sizes[dim];
      const bool fits = slice.place.offset == next.offset && slice.place.same_layout(next);
      next.offset += next.sizes[dim] * next.strides[dim];
      return fits;
    };
    if (std::ranges::all_of(slices_, continues)) return dim;
  }
  return nullopt;
}

}  // namespace wick::autograd
