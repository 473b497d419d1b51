#pragma once

#include <cstddef>

namespace wick {

/// Blocks from this size on are mapped from the operating system and cached. `malloc` would return them at once, and
/// a steady loop would then spend its time on page faults.
inline constexpr size_t kSmallestCachedBlock = size_t{32} << 10;

/// `operator new` for smaller blocks. If it fails with the cache emptied too, this throws `wick::Error`.
void* allocate_on_heap(size_t nbytes);

/// Returns a page-aligned block, or throws.
void* allocate_host_block(size_t nbytes);

/// Takes back a block, with the size that it was asked for.
void release_host_block(void* data, size_t nbytes) noexcept;

}  // namespace wick
