#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/index.h>

#include <algorithm>
#include <bit>

namespace wick::cpu {

/// Spreads offsets over a table whose size is a power of two.
class OffsetHash {
 public:
  explicit OffsetHash(int64_t least_slots)
      : shift_(std::countl_zero(static_cast<uint64_t>(std::max<int64_t>(least_slots - 1, 1)))) {}

  int64_t slots() const { return int64_t{1} << (64 - shift_); }
  int64_t operator()(int64_t offset) const {
    return static_cast<int64_t>((static_cast<uint64_t>(offset) * kMultiplier) >> shift_);
  }

 private:
  /// 2^64 over the golden ratio, which keeps evenly spaced keys apart.
  static constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;

  int shift_;
};

/// `IndexingLoops::put` for sums and products of floats. All the values for one place are combined in float64, and the
/// place is written once. It takes memory for each offset, and none for the rest of the table.
void put_by_groups(const Tensor& places, const Tensor& offsets, const Tensor& values, ops::Put how);

/// For each dimension, 1 if values can collide or offsets vary along it. The other dimensions form a row of places.
Dims scattering_flags(const Tensor& places, const Tensor& offsets);

}  // namespace wick::cpu
