#include "src/core/read_ahead.h"

#include <wick/core/parallel.h>

#include <unistd.h>

namespace wick {
namespace {

constinit thread_local ReadAhead* own_predictor = nullptr;

/// The bytes that all threads together may have prefetched: a part of the last cache, which others share.
int64_t total_lead() {
  constexpr int64_t kLeast = int64_t{1} << 20;
  constexpr int64_t kMost = int64_t{8} << 20;
#ifdef _SC_LEVEL3_CACHE_SIZE
  static const int64_t bytes = std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE) / 4, kLeast, kMost);
  return bytes;
#else
  return std::min(kLeast, kMost);
#endif
}

}  // namespace

void note_stream(const void* data, int64_t bytes) {
  // A shorter stream is probably in cache.
  constexpr int64_t kShortest = 16 << 10;
  if (own_predictor != nullptr && bytes >= kShortest)
    own_predictor->note({reinterpret_cast<uintptr_t>(data), bytes}, total_lead() / get_num_threads());
}

void read_ahead_with(ReadAhead& predictor) { own_predictor = &predictor; }

void read_ahead() {
  constexpr int64_t kLineBytes = 64;
  // About what memory delivers while a thread pauses once. A processor drops the prefetches that it has no room for.
  constexpr int64_t kLinesAtOnce = 8;
  if (own_predictor == nullptr) return;
  const ReadAhead::Stream next = own_predictor->take(kLinesAtOnce * kLineBytes);
  for (int64_t offset = 0; offset < next.bytes; offset += kLineBytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it need not exist
    __builtin_prefetch(reinterpret_cast<const void*>(next.address + offset), 0, 2);
  }
}

}  // namespace wick
