#include "src/core/dim_order.h"

#include <algorithm>
#include <utility>

namespace wick {
namespace {

enum class Nesting : int8_t { Inside, Outside, Unknown };

/// Where dimension `a` lies relative to dimension `b`.
Nesting compare_dims(int64_t a, int64_t b, IntArrayRef sizes, ArrayRef<Dims> operand_strides) {
  for (const Dims& strides : operand_strides) {
    if (strides[a] == 0 || strides[b] == 0) continue;
    if (strides[a] != strides[b]) return strides[a] < strides[b] ? Nesting::Inside : Nesting::Outside;
    if (sizes[a] < sizes[b]) return Nesting::Inside;
  }
  return Nesting::Unknown;
}

}  // namespace

Dims dims_by_stride(IntArrayRef sizes, ArrayRef<Dims> operand_strides) {
  // The order is partial, so this is an insertion sort that looks past the pairs it cannot tell apart.
  Dims order;
  for (auto dim = static_cast<int64_t>(sizes.size()) - 1; dim >= 0; --dim) {
    size_t position = order.size();
    order.push_back(dim);
    for (size_t other = position; other-- > 0;) {
      const Nesting nesting = compare_dims(dim, order[other], sizes, operand_strides);
      if (nesting == Nesting::Outside) break;
      if (nesting == Nesting::Inside) std::swap(order[std::exchange(position, other)], order[other]);
    }
  }
  return order;
}

TensorSpec dense_in_order(IntArrayRef sizes, IntArrayRef order, ScalarType dtype) {
  TensorSpec spec{sizes, Dims(sizes.size(), 0), dtype};
  int64_t stride = 1;
  for (const int64_t dim : order) spec.strides[dim] = std::exchange(stride, stride_beyond(stride, sizes, dim));
  return spec;
}

Dims broadcast_strides(const TensorSpec& spec, IntArrayRef sizes) {
  Dims strides(sizes.size(), 0);
  const size_t added = sizes.size() - spec.sizes.size();
  for (size_t dim = 0; dim < spec.sizes.size(); ++dim) {
    if (spec.sizes[dim] == sizes[added + dim]) strides[added + dim] = spec.strides[dim];
  }
  return strides;
}

}  // namespace wick
