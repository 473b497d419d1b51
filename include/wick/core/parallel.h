#pragma once

#include <wick/core/export.h>
#include <wick/core/function_ref.h>

#include <cstdint>

namespace wick {

/// The number of threads that one operator may use. The default is `WICK_NUM_THREADS`, else `OMP_NUM_THREADS`, else the
/// number of CPUs that the process may run on.
WICK_API int get_num_threads();
WICK_API void set_num_threads(int count);

/// Wick has no inter-op thread pool, so the count is always 1 and setting it has no effect.
inline int get_num_interop_threads() { return 1; }
inline void set_num_interop_threads(int /*count*/) {}

/// Inside `parallel_for`, a number below `get_num_threads()` that no other running chunk has. Elsewhere it is 0.
WICK_API int get_thread_num();

namespace internal {

/// A grain size that suits work of a few instructions for each index.
inline constexpr int64_t GRAIN_SIZE = 32768;

}  // namespace internal

namespace detail {

WICK_API void run_in_chunks(int64_t begin, int64_t end, int64_t grain, FunctionRef<void(int64_t, int64_t)> body);

}  // namespace detail

/// Calls `body(first, last)` on disjoint chunks that cover [begin, end), and waits for all of them. Each thread gets at
/// most one chunk, of about `grain` indices or more. The chunks depend only on the arguments and the thread count. A
/// call that is nested, or that finds the pool busy, runs its chunks on the calling thread. An exception reaches the
/// caller.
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
