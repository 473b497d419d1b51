#pragma once

#include "src/core/host_allocator.h"

#include <cstddef>
#include <new>

// A tiny tensor is two blocks of memory, and `malloc` and `free` for them would be a third of what an operator on it
// costs. So each thread keeps a few freed blocks of one size.

namespace wick {

inline constexpr size_t kSmallBlock = 256;

struct SpareBlocks {
  struct Block {
    Block* next;
  };

  Block* first = nullptr;
  /// How many more the list takes: none before `release_unkept_block` has opened it, or once the thread is ending.
  int room = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local SpareBlocks spare_blocks;

void release_unkept_block(void* block) noexcept;

inline void* allocate_small_block() {
  SpareBlocks::Block* block = spare_blocks.first;
  if (block == nullptr) return allocate_on_heap(kSmallBlock);
  spare_blocks = {block->next, spare_blocks.room + 1};
  return block;
}

/// Takes any block from `operator new` that has at least `kSmallBlock` bytes, whichever thread allocated it.
inline void release_small_block(void* block) noexcept {
  if (spare_blocks.room == 0) return release_unkept_block(block);
  spare_blocks = {new (block) SpareBlocks::Block{spare_blocks.first}, spare_blocks.room - 1};
}

}  // namespace wick
