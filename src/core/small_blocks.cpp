#include "src/core/small_blocks.h"

namespace wick {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr int kFreeListCapacity = 0;  // Reuse would hide a use after free.
#else
constexpr int kFreeListCapacity = 64;
#endif

/// Enables the thread's free list, and empties it when the thread ends.
struct FreeListOwner {
  FreeListOwner() { free_list.room = kFreeListCapacity; }
  FreeListOwner(const FreeListOwner&) = delete;
  FreeListOwner& operator=(const FreeListOwner&) = delete;
  ~FreeListOwner() {
    while (free_list.first != nullptr) ::operator delete(allocate_small_block());
    free_list.room = 0;
  }
};

}  // namespace

void release_to_heap(void* block) noexcept {
  ::operator delete(block);
  static constinit thread_local bool opened = false;
  if (opened) return;
  opened = true;
  static thread_local const FreeListOwner free_list_owner;
}

}  // namespace wick
