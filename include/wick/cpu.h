#pragma once

#include <wick/core/export.h>

#include <cstddef>

namespace wick::cpu {

/// The bytes in large blocks that tensors are using. Small tensors come straight from `malloc` and are not counted.
WICK_API size_t memory_allocated();

/// The bytes in freed blocks that are kept for reuse.
WICK_API size_t memory_cached();

/// Returns the cached blocks to the operating system.
WICK_API void empty_cache();

/// The instruction set whose kernels are in use: "avx512", "avx2", "neon" or "portable". It is the best that the
/// processor has, unless `WICK_CPU_TARGET` names another.
WICK_API const char* target();

/// Whether wide 3x3 convolutions may use Winograd's algorithm, as they do by default. It is about twice as fast, and
/// rounds more than direct sums do. Either way the error of each element is at most 1e-4 times the sum of the absolute
/// values of its terms, and a NaN or an infinity reaches only the elements that read it.
WICK_API bool allow_winograd();
WICK_API void set_allow_winograd(bool allow);

}  // namespace wick::cpu
