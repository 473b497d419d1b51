#pragma once

#include <wick/core/half.h>
#include <wick/tensor.h>

#include <limits>

// Sorting and searching for any device.

namespace wick {

/// Maps an element to an unsigned integer of the same size that sorts in the same order. 0 and -0 get the same key, and
/// every NaN gets the largest.
template <class T>
WICK_HOST_DEVICE inline auto sort_key(T value) {
  using Key = std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                                 std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
  constexpr Key kSign = Key{1} << ((8 * sizeof(T)) - 1);
  const auto bits = detail::bit_cast<Key>(value);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(std::is_signed_v<T> ? bits ^ kSign : bits);
  } else {
    const Key size = bits & (kSign - 1);
    const auto key = static_cast<Key>((bits & kSign) != 0 ? kSign - size : kSign + size);
    return size > detail::bit_cast<Key>(std::numeric_limits<T>::infinity()) ? std::numeric_limits<Key>::max() : key;
  }
}

/// A binary search for the first position in [0, count) at which `is_before` is false. It must be true for all earlier
/// positions, and false for all later ones.
template <class Predicate>
WICK_HOST_DEVICE int64_t partition_point(int64_t count, const Predicate& is_before) {
  if (count <= 0) return 0;
  // The number of steps does not depend on the answers, which leaves no branch to mispredict.
  int64_t low = 0;
  for (; count > 1; count -= count / 2) low += is_before(low + (count / 2) - 1) ? count / 2 : 0;
  return low + (is_before(low) ? 1 : 0);
}

}  // namespace wick
