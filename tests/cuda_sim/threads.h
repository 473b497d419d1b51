#pragma once

#include <vector_types.h>
#include <wick/core/function_ref.h>

// Runs a kernel one thread at a time. A thread runs until it ends or waits, and each warp gets as far ahead of the next
// as barriers allow. Successive launches alternate between forward and reverse order of blocks and threads, to expose
// races.

namespace wick::sim {

struct Coordinates {
  uint3 thread;
  uint3 block;
  dim3 block_size;
  dim3 grid_size;
};

/// The coordinates of the thread that is running.
inline constinit Coordinates running{};

/// Calls `kernel` once for each thread of the grid. Faults if some wait for others that never come.
void run_grid(dim3 grid_size, dim3 block_size, FunctionRef<void()> kernel);

/// `__syncthreads` and `__shfl_xor_sync`.
void wait_for_block();
unsigned shuffle_xor(unsigned mask, unsigned value, int distance);

}  // namespace wick::sim
