#pragma once

#include "kernels/cuda/runtime/streams.h"

// Note [Bad indices]: an illegal address or a device-side assertion ruins the CUDA context for the whole process. So a
// kernel checks each index that it reads. If one is out of range, it skips the access and writes a report to host
// memory. Each stream has one report, and the next call that waits for the stream throws it as an error.

namespace wick::gpu {

/// What an index was for.
enum class IndexUse : int32_t { None, NllTarget, Position };

struct BadIndex {
  /// Written last.
  IndexUse use;
  int64_t index;
  int64_t limit;
};

/// The current stream's report, for a kernel to fill in.
BadIndex* bad_index_report();

/// Throws and clears the stream's report, if a kernel has left one.
void throw_bad_index(StreamId stream);

}  // namespace wick::gpu
