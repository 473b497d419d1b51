#pragma once

#include "kernels/cuda/device/launch.cuh"

#include <cstring>

namespace wick::gpu {

/// The value of the lane whose number differs from this one's in the bit `distance`. The whole warp must call it.
template <class T>
__device__ T shuffle_xor(T value, int distance) {
  constexpr unsigned kWholeWarp = 0xffffffff;
  unsigned words[sizeof(T) / sizeof(unsigned)];
  static_assert(sizeof(words) == sizeof(T));
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = __shfl_xor_sync(kWholeWarp, word, distance);
  memcpy(&value, words, sizeof(T));
  return value;
}

/// The threads of a block that work on one result. There are `size` of them, and their indices are `spacing` apart.
/// Both numbers are powers of two.
struct ThreadGroup {
  /// This thread's position in its group.
  __device__ int rank() const { return static_cast<int>(threadIdx.x) / spacing % size; }
  /// Which of the block's groups this thread belongs to.
  __device__ int index_in_block() const {
    const auto thread = static_cast<int>(threadIdx.x);
    return (thread / (spacing * size) * spacing) + (thread % spacing);
  }

  /// Gives every thread of the group the `merge` of all their values. The whole block must call it.
  template <class T>
  __device__ T all_reduce(T value) const {
    const int reach = spacing * size;
    for (int distance = spacing; distance < reach && distance < kWarp; distance *= 2) {
      value = merge(value, shuffle_xor(value, distance));
    }
    return reach <= kWarp || size == 1 ? value : all_reduce_warps(value, reach, spacing < kWarp ? kWarp : spacing);
  }

  int size;
  int spacing;

 private:
  template <class T>
  static __device__ T all_reduce_warps(T value, int reach, int step) {
    __shared__ T values[kBlock];
    const auto thread = static_cast<int>(threadIdx.x);
    values[thread] = value;
    __syncthreads();
    const int first = (thread / reach * reach) + (thread % step);
    value = values[first];
    for (int other = first + step; other < first + reach; other += step) value = merge(value, values[other]);
    // Without this barrier, a fast thread's next call could overwrite what a slow thread has yet to read.
    __syncthreads();
    return value;
  }
};

}  // namespace wick::gpu
