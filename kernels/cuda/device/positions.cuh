#pragma once

#include "kernels/common/iteration.h"
#include "kernels/cuda/device/operand.cuh"
#include "src/core/arithmetic.h"

#include <algorithm>

// From a thread's index to the elements of strided tensors. Offsets have 64 bits throughout.

namespace wick::gpu {

/// A size to divide indices by. A GPU has no instruction for that, but a 32-bit index can be multiplied by the
/// reciprocal instead (Lemire, Kaser and Kurz, "Faster remainder by direct computation", 2019).
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(int64_t size) : size_(std::max<int64_t>(size, 1)), reciprocal_((~uint64_t{0} / size_) + 1) {}

  /// Divides `index` by the size, and returns the remainder.
  __device__ __forceinline__ int64_t divmod(int64_t& index) const {
    const int64_t whole = index;
    if (size_ > 1) index = whole >> 32 == 0 ? __umul64hi(reciprocal_, static_cast<uint32_t>(whole)) : whole / size_;
    return whole - (index * size_);
  }

 private:
  int64_t size_ = 1;
  uint64_t reciprocal_ = 0;
};

/// The most loops that a kernel's arguments have room for.
inline constexpr size_t kMaxLoops = 8;

template <size_t N>
using Offsets = std::array<int64_t, N>;

/// The positions that an `Iteration` over `N` tensors visits, numbered in its order.
template <size_t N>
class Positions {
 public:
  /// Each position stands for `width` steps of the innermost loop.
  explicit Positions(const Iteration& iteration, int64_t width = 1) : loops_(static_cast<int>(iteration.sizes.size())) {
    while (loops_ > 1 && iteration.sizes[loops_ - 1] == 1) --loops_;
    require(loops_ <= static_cast<int>(kMaxLoops), "the strides need {} loops; make the tensor contiguous", loops_);
    for (int loop = 0; loop < loops_; ++loop) {
      const int64_t size = loop == 0 ? ceil_div(iteration.sizes[0], width) : iteration.sizes[loop];
      count_ *= size;
      sizes_[loop] = Divisor(size);
      for (size_t i = 0; i < N; ++i) strides_[loop][i] = iteration.operands[i].strides[loop] * (loop == 0 ? width : 1);
    }
  }

  constexpr int64_t count() const { return count_; }

  /// Moves `offsets` by those of a position, and returns its index in the innermost loop.
  __device__ __forceinline__ int64_t advance(Offsets<N>& offsets, int64_t position) const {
    const int64_t innermost = loops_ == 1 ? position : sizes_[0].divmod(position);
    step(offsets, 0, innermost);
#pragma unroll 1
    for (int loop = 1; loop < loops_; ++loop)
      step(offsets, loop, loop + 1 == loops_ ? position : sizes_[loop].divmod(position));
    return innermost;
  }

  __device__ Offsets<N> operator[](int64_t position) const {
    Offsets<N> offsets{};
    advance(offsets, position);
    return offsets;
  }

 private:
  __device__ __forceinline__ void step(Offsets<N>& offsets, int loop, int64_t index) const {
#pragma unroll
    for (size_t i = 0; i < N; ++i) offsets[i] += index * strides_[loop][i];
  }

  int loops_;
  int64_t count_ = 1;
  Divisor sizes_[kMaxLoops];
  int64_t strides_[kMaxLoops][N]{};
};

/// Up to `kLanes` consecutive elements, at the same position in each of `N` tensors.
template <size_t N>
struct Pack {
  __device__ Run operator[](size_t tensor) const { return {offsets[tensor], steps[tensor], count}; }

  Offsets<N> offsets;
  Offsets<N> steps;
  /// The index of the first lane in the innermost loop.
  int64_t first;
  int count;
};

/// The elements of an `Iteration`, in packs along its innermost loop.
template <size_t N>
class Packs {
 public:
  explicit Packs(const Iteration& iteration) : positions_(iteration, kLanes), row_length_(iteration.sizes[0]) {
    for (size_t i = 0; i < N; ++i) steps_[i] = iteration.operands[i].strides[0];
  }

  constexpr int64_t count() const { return positions_.count(); }

  __device__ __forceinline__ Pack<N> at(int64_t position, Offsets<N> offsets = {}) const {
    const int64_t first = positions_.advance(offsets, position) * kLanes;
    return {offsets, steps_, first, row_length_ - first < kLanes ? static_cast<int>(row_length_ - first) : kLanes};
  }

 private:
  Positions<N> positions_;
  int64_t row_length_;
  Offsets<N> steps_;
};

}  // namespace wick::gpu
