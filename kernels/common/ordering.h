#pragma once

#include <wick/core/half.h>
#include <wick/tensor.h>

#include <limits>

// Sorting and searching for any device.

namespace wick {

/// An unsigned integer of the same size that orders as a float, double or int64 does. Both zeros get the same one, and
/// every NaN the largest.
template <class T>
WICK_HOST_DEVICE inline auto sort_key(T value) {
  using Key = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr Key kSign = Key{1} << ((8 * sizeof(T)) - 1);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(value) ^ kSign;
  } else {
    if (value != value) return ~Key{0};  // NOLINT(misc-redundant-expression): NaN alone differs from itself
    const auto bits = detail::bit_cast<Key>(value == 0 ? T{0} : value);
    return (bits & kSign) != 0 ? ~bits : bits | kSign;
  }
}

/// The first of [0, count) for which `is_before` fails. It must hold for all before that one, and for none after.
template <class Predicate>
WICK_HOST_DEVICE int64_t first_not_before(int64_t count, const Predicate& is_before) {
  int64_t low = 0;
  while (low < count) {
    const int64_t middle = low + ((count - low) / 2);
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// Fills each row of the contiguous `order` with the first indices of a stable sort of that of the contiguous `rows`.
using OrderRows = void (*)(const Tensor& order, const Tensor& rows, bool descending);

template <OrderRows kOrderRows>
void sort_kernel(const Tensor& values, const Tensor& indices, const Tensor& self, int64_t dim, bool descending,
                 int64_t /*count*/) {
  // Through data(), since the dispatcher has counted these writes.
  if (self.dim() == 0) {
    indices.data().zero_();
  } else {
    const Tensor rows = indices.data().movedim(dim, -1);
    const Tensor order = rows.is_contiguous() ? rows : rows.new_empty(rows.sizes());
    kOrderRows(order, self.movedim(dim, -1).contiguous(), descending);
    if (!order.is_same(rows)) rows.copy_(order);
  }
  values.data().copy_(self.gather(dim, indices));
}

}  // namespace wick
