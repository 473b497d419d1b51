#pragma once

#include <array>
#include <cstddef>
#include <cstring>

namespace wick::cpu {

/// Below this many bytes, a call of `memcpy` or the start of a vector loop takes longer than the copy.
inline constexpr size_t kShortCopy = 64;

/// `memmove` of a constant size is a call of the library if the size exceeds a register's.
template <size_t kBytes>
[[gnu::always_inline]] inline void copy_piece(void* to, const void* from) {
  std::array<char, kBytes> piece;
  std::memcpy(piece.data(), from, kBytes);
  std::memcpy(to, piece.data(), kBytes);
}

/// Copies from 1 to `kShortCopy` bytes, as two pieces of a constant size that may overlap.
template <size_t kPiece = kShortCopy / 2>
[[gnu::always_inline]] inline void copy_short(void* to, const void* from, size_t nbytes) {
  if constexpr (kPiece > 1) {
    if (nbytes < kPiece) return copy_short<kPiece / 2>(to, from, nbytes);
  }
  copy_piece<kPiece>(to, from);
  copy_piece<kPiece>(static_cast<char*>(to) + nbytes - kPiece, static_cast<const char*>(from) + nbytes - kPiece);
}

/// The same for `count` runs that lie those steps apart.
template <size_t kPiece = kShortCopy / 2>
inline void copy_short_runs(char* to, ptrdiff_t to_step, const char* from, ptrdiff_t from_step, size_t nbytes,
                            ptrdiff_t count) {
  if constexpr (kPiece > 1) {
    if (nbytes < kPiece) return copy_short_runs<kPiece / 2>(to, to_step, from, from_step, nbytes, count);
  }
  for (ptrdiff_t i = 0; i < count && nbytes == kPiece; ++i)
    copy_piece<kPiece>(to + (i * to_step), from + (i * from_step));
  for (ptrdiff_t i = 0; i < count && nbytes > kPiece; ++i)
    copy_short<kPiece>(to + (i * to_step), from + (i * from_step), nbytes);
}

}  // namespace wick::cpu
