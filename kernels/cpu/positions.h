#pragma once

#include "kernels/common/iteration.h"

namespace wick::cpu {

/// The positions that an iteration over `N` tensors visits, numbered in its order. It is for loops that do so much work
/// at each position that tiling would gain nothing.
template <size_t N>
class Positions {
 public:
  explicit Positions(Iteration iteration) : iteration_(std::move(iteration)) {
    for (const int64_t size : iteration_.sizes) count_ *= size;
  }

  int64_t count() const { return count_; }

  /// How many elements from each tensor's first one a position lies.
  std::array<int64_t, N> operator[](int64_t position) const {
    std::array<int64_t, N> offsets{};
    for (size_t loop = 0; position != 0; ++loop) {
      const int64_t size = iteration_.sizes[loop];
      const int64_t outer = position < size ? 0 : position / size;
      for (size_t i = 0; i < N; ++i) offsets[i] += (position - (outer * size)) * iteration_.operands[i].strides[loop];
      position = outer;
    }
    return offsets;
  }

 private:
  Iteration iteration_;
  int64_t count_ = 1;
};

}  // namespace wick::cpu
