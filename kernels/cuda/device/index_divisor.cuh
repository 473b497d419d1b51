#pragma once

#include <wick/core/export.h>

#include <cstdint>

namespace wick::gpu {

/// A size to divide indices by, in kernels that are compiled for one width of index. A GPU has no instruction for that,
/// but an index below 2^31 takes only a multiplication and a shift (Granlund and Montgomery, "Division by invariant
/// integers using multiplication", 1994). No index is negative.
class IndexDivisor {
 public:
  IndexDivisor() = default;

  constexpr explicit IndexDivisor(int64_t size) : size_(size > 1 ? size : 1) {
    while (shift_ < 31 && int64_t{1} << shift_ < size_) ++shift_;
    multiplier_ = static_cast<uint32_t>((((int64_t{1} << (31 + shift_)) - 1) / size_) + 1);
  }

  template <class Index>
  WICK_HOST_DEVICE Index quotient(Index index) const {
    if constexpr (sizeof(Index) == 4) {
      // With the index doubled, the product's upper word is all that is needed.
      const uint64_t product = uint64_t{2 * static_cast<uint32_t>(index)} * multiplier_;
      return static_cast<Index>(static_cast<uint32_t>(product >> 32) >> shift_);
    } else {
      return index / static_cast<Index>(size_);
    }
  }

  /// Divides `index` by the size, and returns the remainder.
  template <class Index>
  WICK_HOST_DEVICE Index divmod(Index& index) const {
    const Index whole = index;
    index = quotient(whole);
    return whole - (index * static_cast<Index>(size_));
  }

 private:
  int64_t size_ = 1;
  uint32_t multiplier_ = 1U << 31;
  uint32_t shift_ = 0;
};

}  // namespace wick::gpu
