#pragma once

#include <wick/core/export.h>

#include <cstddef>
#include <cstdint>

namespace wick::cuda {

/// Whether there is a GPU that Wick can use. If not, using `kCUDA` throws an error that gives the reason.
WICK_API bool is_available();

/// The number of such GPUs.
WICK_API size_t device_count();

/// Waits for all work on a GPU, by default the current one.
WICK_API void synchronize(int64_t device_index = -1);

}  // namespace wick::cuda
