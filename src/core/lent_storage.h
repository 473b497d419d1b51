#pragma once

#include <wick/core/storage.h>

// Storages whose memory is shared with another library or another process. Both functions expose the storage, and
// leave it as if it came from `from_blob`: it cannot grow, and it may overlap others.

namespace wick {

/// Keeps the memory at its address for as long as the storage lives.
WICK_API void lend(const Storage& storage);

/// Copies the bytes of a storage on the CPU to `data`, where every tensor on it finds them from now on.
WICK_API void move_storage(const Storage& storage, void* data, std::function<void(void*)> deleter);

}  // namespace wick
