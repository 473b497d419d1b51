#pragma once

#include <cstddef>
#include <cstdint>

// A large model's weights push all else out of the cache between calls, so that tracing and replaying would mostly wait
// for memory. Both can tell what they will need next. The memory that these functions fetch need not exist.

namespace wick::compiler {

inline void prefetch_bytes(uintptr_t address, size_t count) {
  constexpr size_t kLineBytes = 64;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside any object, which a pointer may not.
  for (size_t i = 0; i < count; i += kLineBytes) __builtin_prefetch(reinterpret_cast<const void*>(address + i));
}

/// For an array that is walked too slowly for the processor to see a stream.
inline void prefetch_ahead_of(const void* position) {
  constexpr size_t kDistance = 256;
  prefetch_bytes(reinterpret_cast<uintptr_t>(position) + kDistance, 1);
}

}  // namespace wick::compiler
