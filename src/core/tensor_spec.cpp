#include <wick/core/tensor_spec.h>

#include "src/core/arithmetic.h"
#include "src/core/dim_order.h"

#include <algorithm>
#include <utility>

namespace wick {
namespace {

/// The dimensions from the innermost to the outermost, or none if the format does not have its channels last.
IntArrayRef channels_last_order(MemoryFormat format) {
  static constexpr std::array<int64_t, 4> kImages{1, 3, 2, 0};
  static constexpr std::array<int64_t, 5> kVolumes{1, 4, 3, 2, 0};
  if (format == MemoryFormat::ChannelsLast) return kImages;
  return format == MemoryFormat::ChannelsLast3d ? IntArrayRef(kVolumes) : IntArrayRef();
}

bool is_dense_in_order(const TensorSpec& spec, IntArrayRef order) {
  int64_t expected = 1;
  for (const int64_t dim : order) {
    if (spec.sizes[dim] != 1 && spec.strides[dim] != expected) return false;
    expected *= spec.sizes[dim];
  }
  return true;
}

Dims dims_by_own_stride(const TensorSpec& spec) {
  Dims order;
  for (int64_t dim = 0; dim < spec.dim(); ++dim) order.push_back(dim);
  std::sort(order.begin(), order.end(), [&spec](int64_t a, int64_t b) { return spec.strides[a] < spec.strides[b]; });
  return order;
}

}  // namespace

TensorSpec TensorSpec::dense(IntArrayRef sizes, ScalarType dtype, MemoryFormat format) {
  if (const IntArrayRef order = channels_last_order(format); !order.empty()) {
    require(sizes.size() == order.size(),
            "channels last needs {} dimensions, not sizes {}; use MemoryFormat::Contiguous", order.size(), sizes);
    return dense_in_order(sizes, order, dtype);
  }
  TensorSpec spec{sizes, Dims(sizes.size(), 1), dtype};
  int64_t stride = 1;
  for (size_t dim = sizes.size(); dim-- > 0;)
    spec.strides[dim] = std::exchange(stride, stride_beyond(stride, sizes, dim));
  return spec;
}

TensorSpec TensorSpec::dense_like(ScalarType new_dtype) const {
  if (is_dense()) return {sizes, strides, new_dtype};
  return dense_in_order(sizes, dims_by_stride(sizes, strides), new_dtype);
}

int64_t TensorSpec::numel() const {
  // Even if one size is 0, the product of the others must not overflow, since a reduction can remove that dimension.
  int64_t count = 1;
  bool empty = false;
  for (const int64_t size : sizes) {
    require(size >= 0, "sizes {} include a negative one; use 0 or more", sizes);
    empty |= size == 0;
    count = checked_mul(count, std::max<int64_t>(size, 1));
  }
  return empty ? 0 : count;
}

int64_t TensorSpec::extent() const {
  require(sizes.size() == strides.size(), "sizes {} and strides {} differ in length; give one stride for each size",
          sizes, strides);
  int64_t span = 1;
  bool empty = false;
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    require(strides[dim] >= 0, "strides {} include a negative one; use 0 or more", strides);
    empty |= sizes[dim] <= 0;
    if (sizes[dim] > 1) span = checked_add(span, checked_mul(sizes[dim] - 1, strides[dim]));
  }
  return empty ? 0 : span;
}

bool TensorSpec::is_contiguous(MemoryFormat format) const {
  if (const IntArrayRef order = channels_last_order(format); !order.empty())
    return sizes.size() == order.size() && is_dense_in_order(*this, order);
  int64_t expected = 1;
  bool in_order = true;
  for (size_t dim = sizes.size(); dim-- > 0;) {
    in_order &= sizes[dim] == 1 || strides[dim] == expected;
    expected *= sizes[dim];
  }
  return in_order || expected == 0;
}

bool TensorSpec::is_dense() const { return is_contiguous() || is_dense_in_order(*this, dims_by_own_stride(*this)); }

bool TensorSpec::may_overlap_itself() const {
  if (is_contiguous()) return false;
  int64_t reach = 0;
  for (const int64_t dim : dims_by_own_stride(*this)) {
    if (sizes[dim] > 1 && strides[dim] <= reach) return true;
    reach += (sizes[dim] - 1) * strides[dim];
  }
  return false;
}

bool TensorSpec::same_layout(const TensorSpec& other) const {
  if (sizes != other.sizes) return false;
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    if (sizes[dim] > 1 && strides[dim] != other.strides[dim]) return false;
  }
  return true;
}

MemoryFormat TensorSpec::suggest_memory_format() const {
  if ((dim() != 4 && dim() != 5) || strides[1] == 0) return MemoryFormat::Contiguous;
  const MemoryFormat format = dim() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
  int64_t least = 0;
  for (const int64_t dim : channels_last_order(format)) {
    if (sizes[dim] == 0 || strides[dim] < least) return MemoryFormat::Contiguous;
    // An [N, 1, 1, 1] tensor fits both formats, and counts as contiguous.
    if (dim == 0 && least == strides[1]) return MemoryFormat::Contiguous;
    if (__builtin_mul_overflow(strides[dim], sizes[dim], &least)) return MemoryFormat::Contiguous;
  }
  return format;
}

}  // namespace wick
