#pragma once

#include <wick/dispatch/rules.h>

namespace wick {

/// The sizes to which index tensors broadcast.
inline Dims common_sizes(TensorList indices) {
  Dims sizes;
  for (const Tensor& index : indices) sizes = broadcast_sizes(sizes, index.sizes());
  return sizes;
}

/// Describes the result of indexing `self` with `indices` from `dim` on. It has the result's sizes, and strides that
/// reach the elements at index 0, so the dimensions that come from the indices have a stride of 0.
inline TensorSpec indexed_spec(const TensorSpec& self, int64_t dim, TensorList indices) {
  const Dims common = common_sizes(indices);
  const auto replaced = [&](IntArrayRef own, IntArrayRef theirs) {
    Dims all = own.slice(0, dim);
    all.append(theirs);
    all.append(own.slice(dim + indices.size()));
    return all;
  };
  return {replaced(self.sizes, common), replaced(self.strides, Dims(common.size(), 0)), self.dtype, self.offset};
}

}  // namespace wick
