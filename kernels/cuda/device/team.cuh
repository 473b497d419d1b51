#pragma once

#include "kernels/cuda/device/launch.cuh"

#include <cstring>

namespace wick::gpu {

/// The value of the lane whose number differs from this one's in the bit `distance`. The whole warp must call it.
template <class T>
__device__ T swap_in_warp(T value, int distance) {
  constexpr unsigned kWholeWarp = 0xffffffff;
  unsigned words[sizeof(T) / sizeof(unsigned)];
  static_assert(sizeof(words) == sizeof(T));
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = __shfl_xor_sync(kWholeWarp, word, distance);
  memcpy(&value, words, sizeof(T));
  return value;
}

/// The threads of a block that work on one result: `members` of them, `spacing` apart. Both are powers of two.
struct Team {
  /// This thread's place in its team.
  __device__ int member() const { return static_cast<int>(threadIdx.x) / spacing % members; }
  /// Which of the block's teams this thread is in.
  __device__ int slot() const {
    const auto thread = static_cast<int>(threadIdx.x);
    return (thread / (spacing * members) * spacing) + (thread % spacing);
  }

  /// Gives each member the `merge` of all members' values. The whole block must call it.
  template <class T>
  __device__ T combine(T value) const {
    const int reach = spacing * members;
    for (int distance = spacing; distance < reach && distance < kWarp; distance *= 2) {
      value = merge(value, swap_in_warp(value, distance));
    }
    return reach <= kWarp || members == 1 ? value : combine_warps(value, reach, spacing < kWarp ? kWarp : spacing);
  }

  int members;
  int spacing;

 private:
  template <class T>
  static __device__ T combine_warps(T value, int reach, int step) {
    __shared__ T values[kBlock];
    const auto thread = static_cast<int>(threadIdx.x);
    values[thread] = value;
    __syncthreads();
    const int first = (thread / reach * reach) + (thread % step);
    value = values[first];
    for (int other = first + step; other < first + reach; other += step) value = merge(value, values[other]);
    // Or a quick thread's next call would overwrite what a slow one has yet to read.
    __syncthreads();
    return value;
  }
};

}  // namespace wick::gpu
