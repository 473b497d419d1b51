#pragma once

#include <cstdint>

// The simulation always counts what a program asks of the GPU. With WICK_SIM_COUNT=1 it does nothing else: it stands
// for an H100 with 80 GB, runs no kernel and gives device memory no pages, so that a full-size model takes seconds.
// Copies to the host then give zeros, and the counts are printed at exit.

namespace wick::sim {

struct Counts {
  /// Kernels, copies, graphs and calls of a library. What is being captured is not launched.
  int64_t launches = 0;
  /// Calls that block the host until the GPU has done earlier work.
  int64_t waits = 0;
  /// Allocations of device memory by the driver.
  int64_t device_mallocs = 0;
  /// Plans of cuDNN for which it had to compile a kernel.
  int64_t plan_compilations = 0;
};

/// Used under `lock_machine`.
inline constinit Counts counts;

}  // namespace wick::sim

/// The counts so far, for a test that has loaded the module.
extern "C" [[gnu::visibility("default")]] void wick_cuda_sim_counts(wick::sim::Counts* result);
