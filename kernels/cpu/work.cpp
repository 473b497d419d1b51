#include "kernels/cpu/work.h"

#include <unistd.h>

namespace wick::cpu {

int64_t cache_block_bytes() {
  static const int64_t bytes = [] {
    // Smaller blocks cost more than the misses that they save, and a larger cache is shared among cores.
    constexpr int64_t kLeast = int64_t{256} << 10;
    constexpr int64_t kMost = int64_t{1} << 20;
#ifdef _SC_LEVEL2_CACHE_SIZE
    return std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE) / 2, kLeast, kMost);
#else
    return (kLeast + kMost) / 2;
#endif
  }();
  return bytes;
}

}  // namespace wick::cpu
