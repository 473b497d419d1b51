#pragma once

#include "kernels/cuda/device/operand.cuh"

#include <cmath>
#include <limits>

// The accumulators of reductions. Each has an identity, `none()`, and a commutative `merge`.

namespace wick::gpu {

/// `kCount` sums. `T` is double, so that the error does not grow with the length, or uint64, which wraps around.
template <class T, int kCount = 1>
struct Sums {
  static __device__ Sums none() { return {}; }

  friend __device__ Sums merge(Sums a, Sums b) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) a.values[i] += b.values[i];
    return a;
  }

  T values[kCount];
};

/// The sum of `term(lane)` over a pack. It stays in the terms' type, as most GPUs are slow at double.
template <class T, class Term>
__device__ __forceinline__ T sum_lanes(int count, const Term& term) {
  T sum = 0;
  for_each_lane(count, [&](int lane) { sum += term(lane); });
  return sum;
}

/// The maximum that a softmax subtracts. It may ignore a NaN, which reaches the results through their sum.
template <class T>
struct Largest {
  static __device__ Largest none() { return {-std::numeric_limits<T>::infinity()}; }
  friend __device__ Largest merge(Largest a, Largest b) { return {std::fmax(a.value, b.value)}; }

  T value;
};

template <class T>
__device__ __forceinline__ Largest<T> largest_lane(const Lanes<T>& values, int count) {
  auto largest = Largest<T>::none();
  for_each_lane(count, [&](int lane) { largest = merge(largest, {values[lane]}); });
  return largest;
}

/// The largest or smallest value, or NaN if there is one, and the index at which it first occurs.
template <class T, bool kLargest>
struct ArgExtreme {
  static __device__ ArgExtreme none() {
    using Limits = std::numeric_limits<T>;
    constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    constexpr T kLowest = Limits::has_infinity ? -kHighest : Limits::lowest();
    return {kLargest ? kLowest : kHighest, std::numeric_limits<int64_t>::max()};
  }

  friend __device__ ArgExtreme merge(ArgExtreme a, ArgExtreme b) {
    return b.beats(a) || (!a.beats(b) && b.index < a.index) ? b : a;
  }

  __device__ bool beats(ArgExtreme other) const {
    const bool other_is_number = other.value == other.value;  // NOLINT(misc-redundant-expression)
    return other_is_number && !(kLargest ? value <= other.value : value >= other.value);
  }

  T value;
  int64_t index;
};

}  // namespace wick::gpu
