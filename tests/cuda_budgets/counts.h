#pragma once

#include <dlfcn.h>
#include <wick/cuda.h>

#include "tests/cuda_sim/counting.h"

#include <cstdlib>
#include <stdexcept>

// The tests of this folder run on the simulation with WICK_SIM_COUNT=1, so every tensor on the GPU reads as zeros.

namespace wick::test {

using sim::Counts;

/// What the process has asked of the GPU so far.
inline Counts total_counts() {
  static const auto read = [] {
    const char* path = std::getenv("WICK_CUDA_MODULE");
    void* module = path != nullptr && cuda::is_available() ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    void* function = module != nullptr ? dlsym(module, "wick_cuda_sim_counts") : nullptr;
    if (function == nullptr) throw std::runtime_error("set WICK_CUDA_MODULE to the path of libwick_cuda_sim.so");
    return reinterpret_cast<decltype(&wick_cuda_sim_counts)>(function);
  }();
  Counts total;
  read(&total);
  return total;
}

/// What `work` asks of the GPU.
template <class Work>
Counts counts_of(Work&& work) {
  const Counts before = total_counts();
  work();
  const Counts after = total_counts();
  return {after.launches - before.launches, after.waits - before.waits, after.device_mallocs - before.device_mallocs,
          after.plan_compilations - before.plan_compilations};
}

}  // namespace wick::test
