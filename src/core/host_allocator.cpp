#include "src/core/host_allocator.h"

#include <wick/cpu.h>

#include "src/core/check.h"
#include "src/core/memory_limit.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <list>
#include <mutex>
#include <new>
#include <thread>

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

/// Similar sizes share blocks, and at most an eighth is wasted.
constexpr size_t kClassesPerDoubling = 8;

size_t size_class(size_t nbytes) {
  return round_up_to(nbytes, std::max(std::bit_floor(nbytes) / kClassesPerDoubling, page_size()));
}

/// A number for each size class, below 64 * kClassesPerDoubling.
size_t class_index(size_t size) {
  const size_t step = std::max<size_t>(std::bit_floor(size) / kClassesPerDoubling, 1);
  return (std::countr_zero(step) * kClassesPerDoubling) + (size / step);
}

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

void unmap_block(void* block, size_t size) {
  ASAN_UNPOISON_MEMORY_REGION(block, size);
  munmap(block, size);
}

/// Keeps freed blocks by size class, within the bounds that docs/architecture.md gives, and meets each bound by
/// unmapping the blocks that have been idle the longest.
///
/// Nothing under its mutex calls `operator new`, whose handler takes that mutex too.
class BlockCache {
 public:
  /// Never destroyed, since static tensors may outlive any static object.
  static BlockCache& instance() {
    static BlockCache* const cache = [] {
      auto* created = new BlockCache;
      pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] {
                       instance().has_reaper_ = false;
                       instance().mutex_.unlock();
                     });
      created->next_new_handler_ = std::set_new_handler(make_room);
      return created;
    }();
    return *cache;
  }

  void* take(size_t size) {
    std::unique_lock lock(mutex_);
    void* block = reuse(size);
    if (block == nullptr) {
      read_limit(lock);
      block = map_within_bounds(size);
    }
    if (block == nullptr) return nullptr;
    live_ += size;
    peak_live_ = std::max(peak_live_, live_);
    return block;
  }

  void give_back(void* block, size_t size) noexcept {
    IdleBlocks entry;
    try {
      entry.push_back({block, size, Clock::now()});
    } catch (const std::bad_alloc&) {
      unmap_block(block, size);
    }
    std::unique_lock lock(mutex_);
    live_ -= size;
    if (entry.empty()) return;
    IdleBlocks& same_size = idle_[class_index(size)];
    same_size.splice(same_size.end(), entry);
    cached_ += size;
    if (cached_ > cached_when_read_) read_limit(lock);
    shrink_to(room_beside(live_));
    if (cached_ > kNegligibleCacheSize && !has_reaper_) start_reaper();
  }

  /// Returns whether there was anything to unmap.
  bool clear() {
    const std::scoped_lock lock(mutex_);
    const bool had_blocks = cached_ > 0;
    shrink_to(0);
    peak_live_ = live_;
    return had_blocks;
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
  using Clock = std::chrono::steady_clock;

  /// A cache of this size is too small to matter, so small programs neither evict nor start a thread.
  static constexpr size_t kNegligibleCacheSize = size_t{64} << 20;
  /// Faulting a gigabyte in again takes a few tenths of a second, so a loop with longer steps loses little.
  static constexpr std::chrono::seconds kLongestIdle{5};

  struct IdleBlock {
    void* data;
    size_t size;
    Clock::time_point since;
  };
  /// From the oldest to the newest.
  using IdleBlocks = std::list<IdleBlock>;

  /// `operator new` calls this when it has failed, and then tries again.
  static void make_room() {
    BlockCache& cache = instance();
    if (cache.clear()) return;
    if (cache.next_new_handler_ == nullptr) throw std::bad_alloc();
    cache.next_new_handler_();
  }

  /// The block freed last is the likeliest to be in the processor's cache.
  void* reuse(size_t size) {
    IdleBlocks& same_size = idle_[class_index(size)];
    if (same_size.empty()) return nullptr;
    void* block = same_size.back().data;
    same_size.pop_back();
    cached_ -= size;
    return block;
  }

  /// Reading the limit takes system calls, so it is done only when the process or the cache grows.
  void read_limit(std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    const size_t limit = memory_limit();
    lock.lock();
    limit_ = limit;
    cached_when_read_ = cached_;
  }

  /// The most that may be cached beside `live` bytes. At a cgroup's limit the process is killed, with no failed
  /// allocation to react to, so the cache must leave room in advance.
  size_t room_beside(size_t live) const { return std::min(limit_ / 4, (limit_ - std::min(live, limit_)) / 2); }

  void* map_within_bounds(size_t size) {
    const size_t live = live_ + size;
    const size_t peak = std::max(peak_live_, live);
    shrink_to(std::min(peak + (peak / 2) + kNegligibleCacheSize - live, room_beside(live)));
    if (void* block = map_block(size)) return block;
    shrink_to(0);
    return map_block(size);
  }

  /// The list whose first block has been idle the longest. The cache must not be empty.
  IdleBlocks& oldest() {
    return *std::ranges::min_element(idle_, {}, [](const IdleBlocks& blocks) {
      return blocks.empty() ? Clock::time_point::max() : blocks.front().since;
    });
  }

  void unmap_first(IdleBlocks& blocks) {
    unmap_block(blocks.front().data, blocks.front().size);
    cached_ -= blocks.front().size;
    blocks.pop_front();
  }

  void shrink_to(size_t limit) {
    while (cached_ > limit) unmap_first(oldest());
  }

  /// Starts the thread that unmaps idle blocks. It takes a thread because an idle program never calls the allocator. If
  /// the thread cannot be started, a later call tries again.
  void start_reaper() {
    // The thread inherits this mask, and so takes none of the program's signals.
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pthread_t thread;
    has_reaper_ = pthread_create(&thread, nullptr, reap, nullptr) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    if (has_reaper_) pthread_detach(thread);
  }

  /// Unmaps blocks as they expire, and ends once the cache is small.
  static void* reap(void* /*argument*/) {
    BlockCache& cache = instance();
    std::unique_lock lock(cache.mutex_);
    do {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::seconds(1));
      lock.lock();
      const Clock::time_point expiry = Clock::now() - kLongestIdle;
      for (IdleBlocks& blocks : cache.idle_) {
        while (!blocks.empty() && blocks.front().since <= expiry) cache.unmap_first(blocks);
      }
    } while (cache.cached_ > kNegligibleCacheSize);
    cache.has_reaper_ = false;
    return nullptr;
  }

  mutable std::mutex mutex_;
  std::array<IdleBlocks, 64 * kClassesPerDoubling> idle_;
  size_t live_ = 0;
  size_t peak_live_ = 0;
  size_t cached_ = 0;
  size_t limit_ = 0;
  size_t cached_when_read_ = 0;
  bool has_reaper_ = false;
  std::new_handler next_new_handler_ = nullptr;
};

/// Heap memory that is freed when an allocation fails, so that there is room for the error's message.
constinit std::atomic<void*> message_reserve = nullptr;

void keep_message_reserve() {
  constexpr size_t kReserveBytes = 4096;
  if (message_reserve.load(std::memory_order_relaxed) == nullptr)
    std::free(message_reserve.exchange(std::malloc(kReserveBytes)));
}

[[noreturn, gnu::noinline]] void reject_size(size_t nbytes) {
  std::free(message_reserve.exchange(nullptr));
  reject_as(Error::Kind::OutOfMemory,
            "cannot allocate {} bytes on the CPU, where large tensors already use {}; use smaller tensors or free some",
            nbytes, cpu::memory_allocated());
}

}  // namespace

[[gnu::noinline]] void* allocate_on_heap(size_t nbytes) {
  keep_message_reserve();
  if (void* block = ::operator new(nbytes, std::nothrow)) return block;
  // The program may have replaced Wick's new-handler, which would have emptied the cache already.
  cpu::empty_cache();
  if (void* block = ::operator new(nbytes, std::nothrow)) return block;
  reject_size(nbytes);
}

[[gnu::noinline]] void* allocate_host_block(size_t nbytes) {
  // No machine can address this much, and the size class of more could wrap around.
  constexpr size_t kBeyondAnyMachine = size_t{1} << 57;
  void* block = nbytes < kBeyondAnyMachine ? BlockCache::instance().take(size_class(nbytes)) : nullptr;
  if (block == nullptr) reject_size(nbytes);
  ASAN_POISON_MEMORY_REGION(block, size_class(nbytes));
  ASAN_UNPOISON_MEMORY_REGION(block, nbytes);
  return block;
}

[[gnu::noinline]] void release_host_block(void* data, size_t nbytes) noexcept {
  ASAN_POISON_MEMORY_REGION(data, size_class(nbytes));
  BlockCache::instance().give_back(data, size_class(nbytes));
}

size_t cpu::memory_allocated() { return BlockCache::instance().live(); }
size_t cpu::memory_cached() { return BlockCache::instance().cached(); }
void cpu::empty_cache() { BlockCache::instance().clear(); }

}  // namespace wick
