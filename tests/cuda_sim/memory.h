#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

// Note [Device addresses]: `cudaMalloc` returns a real address with a high bit set, which no processor maps. Host code
// that dereferences it therefore crashes, as it would with a real GPU. Work is given the real addresses when it is
// queued.
//
// A kernel's pointers may lie anywhere in its arguments, so every word is inspected. A word that points into the
// kernel's own device memory has that bit cleared, and a word that points into host memory has another bit set. Any
// memory that the kernel may not use then faults when it is accessed. Stale bytes in a struct's padding can look like
// either kind of pointer, but the bits that change are then padding too.

namespace wick::sim {

/// Denotes pinned memory where a device's number is expected.
inline constexpr int kPinned = -1;

/// Null if the place is full. New memory holds 0xFF, which is NaN in every floating type.
void* allocate(size_t nbytes, int place);
/// Says whether `address` was the start of an allocation in pinned memory, or else on a device.
bool release(void* address, bool pinned);
size_t bytes_in_use(int place);

// For virtual_memory.cpp, which has checked the arguments.

/// Counts memory as in use, unless the place is too full for it.
bool claim_bytes(size_t nbytes, int place);
void return_bytes(size_t nbytes, int place);
/// Device addresses that fault until they are mapped.
uintptr_t reserve_range(size_t nbytes, size_t alignment);
/// Memory that has no margins, and that continues in the mapping after it.
void map_range(uintptr_t address, size_t nbytes, int device);
void unmap_range(uintptr_t address);
void free_range(uintptr_t address, size_t nbytes);

bool is_device_address(const void* address);
/// Empty for an address that no allocation has.
std::optional<int> place_of(const void* address);

/// The real address of `nbytes` at a device address. Faults unless they lie in one allocation on `device`.
void* resolve(const void* address, size_t nbytes, int device, const char* user);

/// Faults unless a kernel on `device` may use the pointer.
void check_kernel_pointer(const void* address, int device);

/// See Note [Device addresses].
void resolve_arguments(std::span<uint64_t> words, int device);

/// Faults if something has written just outside an allocation that the resolved arguments point into.
void check_margins(std::span<const uint64_t> words);

}  // namespace wick::sim
