#include "src/core/small_blocks.h"

namespace wick {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr int kSpareBlocks = 0;  // Reuse would hide a use after free.
#else
constexpr int kSpareBlocks = 64;
#endif

/// Opens the thread's list, and empties it when the thread ends.
struct Keeper {
  Keeper() { spare_blocks.room = kSpareBlocks; }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
    while (spare_blocks.first != nullptr) ::operator delete(allocate_small_block());
    spare_blocks.room = 0;
  }
};

}  // namespace

void release_unkept_block(void* block) noexcept {
  ::operator delete(block);
  static constinit thread_local bool opened = false;
  if (opened) return;
  opened = true;
  static thread_local const Keeper keeper;
}

}  // namespace wick
