#pragma once

#include "src/core/host_allocator.h"

#include <cstddef>
#include <new>

// A tiny tensor is two blocks of memory, and `malloc` and `free` for them would be a third of what an operator on it
// costs. So each thread keeps a few freed blocks of one size.

namespace wick {

inline constexpr size_t kSmallBlock = 256;

struct FreeList {
  struct Block {
    Block* next;
  };

  Block* first = nullptr;
  /// How many more blocks fit. It is 0 until `release_to_heap` has enabled the list, and once the thread is ending.
  int room = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local FreeList free_list;

void release_to_heap(void* block) noexcept;

inline void* allocate_small_block() {
  FreeList::Block* block = free_list.first;
  if (block == nullptr) return allocate_on_heap(kSmallBlock);
  free_list = {block->next, free_list.room + 1};
  return block;
}

/// Takes any block from `operator new` that has at least `kSmallBlock` bytes, whichever thread allocated it.
inline void release_small_block(void* block) noexcept {
  if (free_list.room == 0) return release_to_heap(block);
  free_list = {new (block) FreeList::Block{free_list.first}, free_list.room - 1};
}

}  // namespace wick
