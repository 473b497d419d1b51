#pragma once

#include "kernels/cuda/runtime/streams.h"

// Note [Bad indices]: a bad address or a device assertion ruins the context for the whole process. So a kernel checks
// each index that it reads, skips the access, and leaves a report in host memory. Each stream has one, and whoever next
// waits for that stream throws it.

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
