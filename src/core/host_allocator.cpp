#include "src/core/host_allocator.h"

#include <wick/cpu.h>

#include "src/core/check.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <unordered_map>
#include <vector>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) static_cast<void>(0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) static_cast<void>(0)
#endif

namespace wick {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t round_up_to(size_t value, size_t power_of_two) { return (value + power_of_two - 1) & ~(power_of_two - 1); }

/// Eight size classes to each doubling: similar sizes share blocks, and at most an eighth is wasted.
size_t size_class(size_t nbytes) { return round_up_to(nbytes, std::max(std::bit_floor(nbytes) / 8, page_size())); }

/// Maps a block, or returns null. A large one is aligned so that huge pages can back it.
void* map_block(size_t size) {
  const size_t slack = size >= kHugePage ? kHugePage : 0;
  void* mapped = mmap(nullptr, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  if (slack == 0) return mapped;
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t head = round_up_to(address, kHugePage) - address;
  char* block = static_cast<char*>(mapped) + head;
  if (head > 0) munmap(mapped, head);
  munmap(block + size, slack - head);
#ifdef MADV_HUGEPAGE
  madvise(block, size, MADV_HUGEPAGE);
#endif
  return block;
}

/// Keeps freed blocks by size class. It has two bounds, and meets both by unmapping the blocks idle the longest: the
/// cache is at most a quarter of the machine's memory, and cache and live blocks together are at most 1.5 times the
/// most that was ever live (plus a little, so that small programs never evict).
class BlockCache {
 public:
  /// Never destroyed, since static tensors may outlive any static object.
  static BlockCache& instance() {
    static BlockCache* const cache = [] {
      const auto unlock = [] { instance().mutex_.unlock(); };
      pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
      return new BlockCache;
    }();
    return *cache;
  }

  void* take(size_t size) {
    const std::scoped_lock lock(mutex_);
    void* block = reuse(size);
    if (block == nullptr) block = map_within_bound(size);
    if (block == nullptr) return nullptr;
    live_ += size;
    peak_live_ = std::max(peak_live_, live_);
    return block;
  }

  void give_back(void* block, size_t size) {
    const std::scoped_lock lock(mutex_);
    live_ -= size;
    idle_[size].push_back({block, ++clock_});
    cached_ += size;
    shrink_to(largest_cache_);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    shrink_to(0);
    peak_live_ = live_;
  }

  size_t live() const {
    const std::scoped_lock lock(mutex_);
    return live_;
  }

  size_t cached() const {
    const std::scoped_lock lock(mutex_);
    return cached_;
  }

 private:
  static constexpr size_t kAllowance = size_t{64} << 20;

  struct IdleBlock {
    void* data;
    uint64_t since;
  };

  /// The block freed last is the likeliest to be in the processor's cache.
  void* reuse(size_t size) {
    const auto found = idle_.find(size);
    if (found == idle_.end() || found->second.empty()) return nullptr;
    void* block = found->second.back().data;
    found->second.pop_back();
    cached_ -= size;
    return block;
  }

  void* map_within_bound(size_t size) {
    const size_t peak = std::max(peak_live_, live_ + size);
    shrink_to(peak + (peak / 2) + kAllowance - (live_ + size));
    if (void* block = map_block(size)) return block;
    shrink_to(0);
    return map_block(size);
  }

  void shrink_to(size_t limit) {
    const auto oldest_in = [](const auto& entry) { return entry.second.empty() ? UINT64_MAX : entry.second[0].since; };
    while (cached_ > limit) {
      auto& [size, blocks] = *std::ranges::min_element(idle_, {}, oldest_in);
      ASAN_UNPOISON_MEMORY_REGION(blocks.front().data, size);
      munmap(blocks.front().data, size);
      blocks.erase(blocks.begin());
      cached_ -= size;
    }
  }

  mutable std::mutex mutex_;
  std::unordered_map<size_t, std::vector<IdleBlock>> idle_;
  size_t largest_cache_ = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page_size() / 4;
  size_t live_ = 0;
  size_t peak_live_ = 0;
  size_t cached_ = 0;
  uint64_t clock_ = 0;
};

}  // namespace

void* allocate_host_block(size_t nbytes) {
  // No machine can address this much, and the size class of more could wrap around.
  constexpr size_t kBeyondAnyMachine = size_t{1} << 57;
  void* block = nbytes < kBeyondAnyMachine ? BlockCache::instance().take(size_class(nbytes)) : nullptr;
  if (block == nullptr) {
    reject("cannot allocate {} bytes on the CPU, where tensors already use {}; use smaller tensors or free some",
           nbytes, cpu::memory_allocated());
  }
  ASAN_POISON_MEMORY_REGION(block, size_class(nbytes));
  ASAN_UNPOISON_MEMORY_REGION(block, nbytes);
  return block;
}

void release_host_block(void* data, size_t nbytes) noexcept {
  ASAN_POISON_MEMORY_REGION(data, size_class(nbytes));
  BlockCache::instance().give_back(data, size_class(nbytes));
}

size_t cpu::memory_allocated() { return BlockCache::instance().live(); }
size_t cpu::memory_cached() { return BlockCache::instance().cached(); }
void cpu::empty_cache() { BlockCache::instance().clear(); }

}  // namespace wick
