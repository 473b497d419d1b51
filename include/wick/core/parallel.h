#pragma once

#include <wick/core/export.h>
#include <wick/core/function_ref.h>

#include <cstdint>

namespace wick {

/// The threads that one operator may use: `WICK_NUM_THREADS`, else `OMP_NUM_THREADS`, else the CPUs that the process
/// may run on.
WICK_API int get_num_threads();
WICK_API void set_num_threads(int count);

/// Operators run one after another, so there are no threads between them to count or set.
inline int get_num_interop_threads() { return 1; }
inline void set_num_interop_threads(int /*count*/) {}

/// Inside `parallel_for`, a number below `get_num_threads()` that no other running chunk has. Elsewhere it is 0.
WICK_API int get_thread_num();

namespace internal {

/// A grain for work of a few instructions an index.
inline constexpr int64_t GRAIN_SIZE = 32768;

}  // namespace internal

namespace detail {

WICK_API void run_in_chunks(int64_t begin, int64_t end, int64_t grain, FunctionRef<void(int64_t, int64_t)> body);

}  // namespace detail

/// Calls `body(first, last)` on disjoint chunks that cover [begin, end), at most one a thread, and waits for all.
/// There are no more chunks than give each about `grain` indices, and they depend only on the arguments and the thread
/// count. A nested or contended call runs its chunks on the calling thread. An exception reaches the caller.
template <class Body>
void parallel_for(int64_t begin, int64_t end, int64_t grain, const Body& body) {
  if (begin >= end) return;
  if (end - begin <= grain) {
    body(begin, end);
  } else {
    detail::run_in_chunks(begin, end, grain, body);
  }
}

}  // namespace wick
