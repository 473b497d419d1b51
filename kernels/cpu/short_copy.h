#pragma once

#include <cstddef>
#include <cstring>

namespace wick::cpu {

/// Below this many bytes, a call of `memcpy` or the start of a vector loop takes longer than the copy.
inline constexpr size_t kShortCopy = 64;

/// Copies from 1 to `kShortCopy` bytes, as two pieces of a constant size that may overlap.
template <size_t kPiece = kShortCopy / 2>
[[gnu::always_inline]] inline void copy_short(void* to, const void* from, size_t nbytes) {
  if constexpr (kPiece > 1) {
    if (nbytes < kPiece) return copy_short<kPiece / 2>(to, from, nbytes);
  }
  std::memmove(to, from, kPiece);
  std::memmove(static_cast<char*>(to) + nbytes - kPiece, static_cast<const char*>(from) + nbytes - kPiece, kPiece);
}

}  // namespace wick::cpu
