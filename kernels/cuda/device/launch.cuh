#pragma once

#include <cuda_runtime.h>

#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/status.h"
#include "kernels/cuda/runtime/streams.h"
#include "src/core/arithmetic.h"

#include <algorithm>

namespace wick::gpu {

inline constexpr int kWarp = 32;
/// The most threads that Wick puts in a block.
inline constexpr int kBlock = 256;

/// Queues a kernel on the current stream. Every kernel is launched here, and the simulation intercepts this call.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid;
  config.blockDim = block;
  config.stream = handle_of(current_stream());
  require_success(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// The number of blocks for a grid-stride loop over `jobs`. It fills the GPU several times, so that the last, partial
/// wave is a small part of the work.
inline unsigned blocks_for(int64_t jobs) {
  constexpr int64_t kWaves = 8;
  return static_cast<unsigned>(std::min(jobs, kWaves * resident_threads() / kBlock));
}

template <class Body>
static __global__ void __launch_bounds__(kBlock) index_kernel(const __grid_constant__ Body body, int64_t count) {
  const int64_t threads = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = (int64_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < count; i += threads) body(i);
}

/// Queues `body(i)` for each i in [0, count).
template <class Body>
void for_each_index(int64_t count, const Body& body) {
  if (count == 0) return;
  const auto block = static_cast<unsigned>(std::min<int64_t>(round_up(count, kWarp), kBlock));
  launch(index_kernel<Body>, blocks_for(ceil_div(count, block)), block, body, count);
}

}  // namespace wick::gpu
