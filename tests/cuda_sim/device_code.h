#pragma once

// This is included ahead of each .cu file, so that the host's compiler can build CUDA C++.

#include <cuda_runtime.h>
// Without it, an unqualified abs(-1.5F) would be the integer function here and the real one under nvcc.
#include <math.h>  // NOLINT(modernize-deprecated-headers)

#include "tests/cuda_sim/launch.h"
#include "tests/cuda_sim/threads.h"

#include <cstdint>
#include <utility>

#undef __shared__
#undef __grid_constant__
#undef __launch_bounds__
#undef __forceinline__
// Blocks run one at a time. As on a GPU, each one finds in shared memory whatever the previous one left there.
#define __shared__ static
#define __grid_constant__
#define __launch_bounds__(threads)
#define __forceinline__ inline

#define cudaLaunchKernelEx ::wick::sim::launch

inline const uint3& threadIdx = wick::sim::running.thread;
inline const uint3& blockIdx = wick::sim::running.block;
inline const dim3& blockDim = wick::sim::running.block_size;
inline const dim3& gridDim = wick::sim::running.grid_size;

inline void __syncthreads() { wick::sim::wait_for_block(); }
inline void __threadfence() {}
inline void __threadfence_system() {}

inline unsigned __shfl_xor_sync(unsigned mask, unsigned value, int distance) {
  return wick::sim::shuffle_xor(mask, value, distance);
}

// Threads run one at a time, so a plain addition is atomic.
inline unsigned long long atomicAdd(unsigned long long* address, unsigned long long value) {
  return std::exchange(*address, *address + value);
}
inline unsigned atomicAdd(unsigned* address, unsigned value) { return std::exchange(*address, *address + value); }
inline unsigned atomicInc(unsigned* address, unsigned last) {
  return std::exchange(*address, *address >= last ? 0 : *address + 1);
}

inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return static_cast<uint64_t>((__uint128_t{a} * b) >> 64); }
