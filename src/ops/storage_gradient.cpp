#include "src/ops/storage_gradient.h"

#include <wick/ops/complex.h>

#include "src/ops/composite.h"
#include "src/ops/view_rules.h"

#include <algorithm>

namespace wick {
namespace {

/// `target += values`, where elements of `target` may share an address.
void add_overlapping(const Tensor& target, const Tensor& values) {
  if (!target.spec().may_overlap_itself()) {
    target.add_(values);
    return;
  }
  // Add one slice at a time, along the overlapping dimension with the fewest slices. Slices with a stride of 0 are
  // summed first and added once.
  int64_t shortest = -1;
  for (int64_t dim = 0; dim < target.dim(); ++dim) {
    if (target.size(dim) == 1) continue;
    if (target.stride(dim) == 0) return add_overlapping(target.select(dim, 0), values.sum(dim));
    if (shortest < 0 || target.size(dim) < target.size(shortest)) shortest = dim;
  }
  for (int64_t i = 0; i < target.size(shortest); ++i) {
    add_overlapping(target.select(shortest, i), values.select(shortest, i));
  }
}

/// A complex view may have a real base, and the reverse, so the storage is always taken to be real.
TensorSpec in_reals(const TensorSpec& view) { return isComplexType(view.dtype) ? views::view_as_real(view) : view; }
int64_t end_of(const TensorSpec& view) { return view.offset + view.extent(); }

}  // namespace

StorageGradient::StorageGradient(const Tensor& gradient, const TensorSpec& from, const TensorSpec& other)
    : first_(std::min(in_reals(from).offset, in_reals(other).offset)) {
  const Tensor reals = as_reals(gradient);
  flat_ = reals.new_zeros(std::max(end_of(in_reals(from)), end_of(in_reals(other))) - first_);
  add_overlapping(window(flat_, in_reals(from)), reals);
}

Tensor StorageGradient::share_of(const TensorSpec& view) const {
  if (isComplexType(view.dtype)) return view_as_complex(share_of(in_reals(view)).clone(MemoryFormat::Contiguous));
  if (!view.may_overlap_itself()) return window(flat_, view);
  const Tensor sharers = window(flat_.new_zeros(flat_.sizes()), view);
  add_overlapping(sharers, flat_.new_ones({}).expand(view.sizes));
  return window(flat_, view).div(sharers);
}

void StorageGradient::clear(const TensorSpec& view) const { window(flat_, in_reals(view)).zero_(); }

Tensor StorageGradient::window(const Tensor& flat, const TensorSpec& view) const {
  return flat.as_strided(view.sizes, view.strides, view.offset - first_);
}

}  // namespace wick
