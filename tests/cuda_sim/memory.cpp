#include "tests/cuda_sim/memory.h"

#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/machine.h"

#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <map>
#include <utility>

namespace wick::sim {
namespace {

/// CUDA's alignment, and the width of the margin on each side of an allocation.
constexpr size_t kMargin = 256;
constexpr unsigned char kFiller = 0xff;
/// A larger allocation is left as untouched pages, so that tests can afford tensors of billions of elements, and a
/// new workspace for each call of cuBLAS.
constexpr size_t kMostFilled = size_t{31} << 20;
constexpr uintptr_t kDeviceBit = uintptr_t{1} << 55;
constexpr uintptr_t kForbiddenBit = uintptr_t{1} << 54;

struct Allocation {
  unsigned char* bytes;
  size_t size;
  int place;
  bool is_mapped = false;
};

struct Memory {
  /// By the real address of the first byte, the highest first, so that `lower_bound` finds the allocation around one.
  std::map<uintptr_t, Allocation, std::greater<>> allocations;
  std::map<int, size_t> bytes_in_use;
  /// The next address for memory that has no pages. It is above all that a process can map.
  uintptr_t next_unbacked = uintptr_t{1} << 48;
};

Memory& memory() {
  static auto* const instance = new Memory;
  return *instance;
}

/// The end counts as inside, since a pointer may stand there.
const Allocation* find_around(uintptr_t real_address) {
  const auto found = memory().allocations.lower_bound(real_address);
  const bool is_inside = found != memory().allocations.end() && real_address - found->first <= found->second.size;
  return is_inside ? &found->second : nullptr;
}

bool is_in(int place, uintptr_t real_address) {
  const Allocation* allocation = find_around(real_address);
  return allocation != nullptr && allocation->place == place;
}

bool has_pages(int place) { return place == kPinned || !only_counts(); }

size_t with_margins(size_t nbytes) { return (((nbytes + kMargin - 1) / kMargin) + 2) * kMargin; }

/// The number of bytes from the start of an allocation to the end of the mappings that continue it.
size_t reach_of(const Allocation& first, size_t wanted) {
  size_t reach = first.size;
  while (first.is_mapped && reach < wanted) {
    const auto next = memory().allocations.find(reinterpret_cast<uintptr_t>(first.bytes + reach));
    if (next == memory().allocations.end() || !next->second.is_mapped) break;
    reach += next->second.size;
  }
  return reach;
}

unsigned char* bytes_at(uintptr_t address) { return std::bit_cast<unsigned char*>(address & ~kDeviceBit); }

uintptr_t take_unbacked(size_t nbytes) {
  return std::exchange(memory().next_unbacked, memory().next_unbacked + nbytes);
}

void* map_pages(size_t nbytes, int protection = PROT_READ | PROT_WRITE) {
  void* pages = mmap(nullptr, nbytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) fault("the host cannot map {} bytes", nbytes);
  return pages;
}

/// Whether a word of a kernel's arguments points at the host's heap or stack, rather than being a number.
bool is_host_pointer(uint64_t word) {
  // Linux puts those of a position-independent program here. A system call tells what is readable without faulting.
  if (word < uint64_t{1} << 46 || word >= uint64_t{1} << 48) return false;
  return syscall(SYS_faccessat, AT_FDCWD, word, F_OK) == 0 || errno != EFAULT;
}

[[gnu::no_sanitize_address]] bool is_filler(const unsigned char* margin) {
  unsigned char all = kFiller;
  for (size_t i = 0; i < kMargin; ++i) all &= margin[i];
  return all == kFiller;
}

}  // namespace

void* allocate(size_t nbytes, int place) {
  Memory& state = memory();
  if (!claim_bytes(nbytes, place)) return nullptr;

  const size_t total = with_margins(nbytes);
  if (!has_pages(place)) {
    const uintptr_t address = take_unbacked(total);
    state.allocations.emplace(address, Allocation{bytes_at(address), nbytes, place});
    return bytes_at(address) + kDeviceBit;
  }
  const bool is_filled = nbytes <= kMostFilled;
  void* block = is_filled ? std::aligned_alloc(kMargin, total) : map_pages(total);
  const Allocation allocation{static_cast<unsigned char*>(block) + kMargin, nbytes, place};
  if (is_filled) std::memset(allocation.bytes, kFiller, nbytes);
  for (unsigned char* margin : {allocation.bytes - kMargin, allocation.bytes + nbytes}) {
    std::memset(margin, kFiller, kMargin);
    ASAN_POISON_MEMORY_REGION(margin, kMargin);
  }

  state.allocations.emplace(reinterpret_cast<uintptr_t>(allocation.bytes), allocation);
  return allocation.bytes + (place == kPinned ? 0 : kDeviceBit);
}

bool release(void* address, bool pinned) {
  Memory& state = memory();
  const auto found = state.allocations.find(reinterpret_cast<uintptr_t>(address) ^ (pinned ? 0 : kDeviceBit));
  if (found == state.allocations.end() || (found->second.place == kPinned) != pinned) return false;
  const auto [bytes, size, place, is_mapped] = found->second;
  if (is_mapped) return false;
  state.allocations.erase(found);
  return_bytes(size, place);
  if (!has_pages(place)) return true;
  ASAN_UNPOISON_MEMORY_REGION(bytes - kMargin, kMargin);
  ASAN_UNPOISON_MEMORY_REGION(bytes + size, kMargin);
  if (size <= kMostFilled) {
    std::free(bytes - kMargin);
  } else {
    munmap(bytes - kMargin, with_margins(size));
  }
  return true;
}

size_t bytes_in_use(int place) { return memory().bytes_in_use[place]; }

bool claim_bytes(size_t nbytes, int place) {
  size_t& in_use = memory().bytes_in_use[place];
  if (nbytes > device_bytes() - in_use) return false;
  in_use += nbytes;
  return true;
}

void return_bytes(size_t nbytes, int place) { memory().bytes_in_use[place] -= nbytes; }

uintptr_t reserve_range(size_t nbytes, size_t alignment) {
  const size_t total = nbytes + alignment;
  const uintptr_t start =
      only_counts() ? take_unbacked(total) : reinterpret_cast<uintptr_t>(map_pages(total, PROT_NONE));
  return ((start + alignment - 1) / alignment * alignment) | kDeviceBit;
}

void map_range(uintptr_t address, size_t nbytes, int device) {
  // A large tensor is made of many large mappings, which stay untouched for the reason that `kMostFilled` gives.
  constexpr size_t kMostFilledMapping = size_t{16} << 20;
  unsigned char* const bytes = bytes_at(address);
  memory().allocations.emplace(address ^ kDeviceBit, Allocation{bytes, nbytes, device, true});
  if (only_counts()) return;
  if (mprotect(bytes, nbytes, PROT_READ | PROT_WRITE) != 0) fault("the host cannot map {} bytes", nbytes);
  if (nbytes <= kMostFilledMapping) std::memset(bytes, kFiller, nbytes);
}

void unmap_range(uintptr_t address) {
  const auto entry = memory().allocations.extract(address ^ kDeviceBit);
  if (entry.empty() || only_counts()) return;
  madvise(entry.mapped().bytes, entry.mapped().size, MADV_DONTNEED);
  mprotect(entry.mapped().bytes, entry.mapped().size, PROT_NONE);
}

void free_range(uintptr_t address, size_t nbytes) {
  if (!only_counts()) munmap(bytes_at(address), nbytes);
}

bool is_device_address(const void* address) { return (reinterpret_cast<uintptr_t>(address) & kDeviceBit) != 0; }

std::optional<int> place_of(const void* address) {
  const Allocation* allocation = find_around(reinterpret_cast<uintptr_t>(address) & ~kDeviceBit);
  return allocation == nullptr ? std::nullopt : std::optional(allocation->place);
}

void* resolve(const void* address, size_t nbytes, int device, const char* user) {
  if (!is_device_address(address)) fault("{} was given the host pointer {}", user, address);
  const uintptr_t real_address = reinterpret_cast<uintptr_t>(address) ^ kDeviceBit;
  const Allocation* allocation = find_around(real_address);
  if (allocation == nullptr) fault("{} was given {}, which is freed or was never allocated", user, address);
  unsigned char* const bytes = allocation->bytes;
  const int place = allocation->place;
  const size_t offset = real_address - reinterpret_cast<uintptr_t>(bytes);
  const size_t size = reach_of(*allocation, offset + nbytes);
  if (place != device) fault("{} on device {} was given memory of device {}", user, device, place);
  if (nbytes > size - offset)
    fault("{} overruns an allocation of {} bytes, with {} from byte {} on", user, size, nbytes, offset);
  return bytes + offset;
}

void check_kernel_pointer(const void* address, int device) {
  if (address != nullptr && !is_in(kPinned, reinterpret_cast<uintptr_t>(address)))
    resolve(address, 0, device, "a kernel");
}

void resolve_arguments(std::span<uint64_t> words, int device) {
  for (uint64_t& word : words) {
    if ((word & kDeviceBit) != 0) {
      if (is_in(device, word ^ kDeviceBit)) word ^= kDeviceBit;
    } else if (is_host_pointer(word) && !is_in(kPinned, word)) {
      word |= kForbiddenBit;
    }
  }
}

void check_margins(std::span<const uint64_t> words) {
  for (const uint64_t word : words) {
    const Allocation* allocation = find_around(word);
    if (allocation != nullptr && !allocation->is_mapped &&
        !(is_filler(allocation->bytes - kMargin) && is_filler(allocation->bytes + allocation->size))) {
      fault("a kernel overran an allocation of {} bytes", allocation->size);
    }
  }
}

}  // namespace wick::sim
