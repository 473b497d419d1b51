#pragma once

#include "kernels/cuda/runtime/bad_index.h"

namespace wick::gpu {

/// See Note [Bad indices].
__device__ inline void report_bad_index(BadIndex* report, IndexUse use, int64_t index, int64_t limit) {
  report->index = index;
  report->limit = limit;
  __threadfence_system();
  report->use = use;
}

}  // namespace wick::gpu
